"""Handing a message to the operator's own mail server, which the address guard therefore does not judge."""

import base64
import contextlib
import email.utils
import smtplib
import ssl
from urllib.parse import parse_qs, unquote, urlsplit

from mendlink.model import MendlinkError
from mendlink.urls.networks import is_loopback

TIMEOUT = 15.0
_AUTHENTICATED = 235


def send_mail(smtp_url: str | None, sender: str, recipient: str, message: bytes) -> None:
    """`smtps://` is TLS from the start. `smtp://` turns to TLS if the server offers it, but for `?tls=off`."""
    if not smtp_url:
        raise MendlinkError("no mail server is set; the setting is smtp_url")
    try:
        _send(smtp_url, email.utils.parseaddr(sender)[1], recipient, message)
    except smtplib.SMTPAuthenticationError:
        raise MendlinkError("the mail server refuses the user name or password in smtp_url") from None
    except OSError as error:
        raise MendlinkError(f"the mail server did not take the message: {error}") from None
    except ValueError:
        raise MendlinkError("smtp_url is not a valid URL; percent-encode any / ? # or @ in its password") from None


def _send(smtp_url: str, sender: str, recipient: str, message: bytes) -> None:
    url = urlsplit(smtp_url)
    host, tls = url.hostname or "localhost", ssl.create_default_context()
    wants_tls = parse_qs(url.query).get("tls") != ["off"]
    our_name = sender.rpartition("@")[2]  # Left to itself, smtplib would ask the resolver, which can take long.
    server: smtplib.SMTP
    if url.scheme == "smtps":
        server = smtplib.SMTP_SSL(host, url.port or 465, our_name, timeout=TIMEOUT, context=tls)
    else:
        server = smtplib.SMTP(host, url.port or (587 if url.username else 25), our_name, timeout=TIMEOUT)
    with contextlib.closing(server):
        server.ehlo()
        if url.scheme != "smtps" and wants_tls:
            if server.has_extn("starttls"):
                server.starttls(context=tls)
            elif url.username and not is_loopback(host):
                raise MendlinkError("the mail server offers no TLS, so the password was not sent; see smtp_url")
        if url.username:
            _log_in(server, unquote(url.username), unquote(url.password or ""))
        server.sendmail(sender, [recipient], message)
        with contextlib.suppress(OSError):  # It is delivered; a failed QUIT must not cause a second copy.
            server.quit()


def _log_in(server: smtplib.SMTP, user: str, password: str) -> None:
    """smtplib can send only ASCII, although AUTH PLAIN is UTF-8 (RFC 4616)."""
    if (user + password).isascii():
        server.login(user, password)
        return
    server.ehlo_or_helo_if_needed()
    code, reply = server.docmd("AUTH", "PLAIN " + base64.b64encode(f"\0{user}\0{password}".encode()).decode())
    if code != _AUTHENTICATED:
        raise smtplib.SMTPAuthenticationError(code, reply)
