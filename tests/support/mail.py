"""A real SMTP server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tests.support.programs import free_port


class MailServer:
    """It listens within `with`. `options` are aiosmtpd's."""

    def __init__(self, **options):
        self.port, self.messages, self._options = free_port(), [], options
        self.url = f"smtp://127.0.0.1:{self.port}"

    def __enter__(self):
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", **self._options)
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"
