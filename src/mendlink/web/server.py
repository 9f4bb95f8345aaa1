"""Running the application, with a worker beside it, until the process is told to stop."""

import asyncio
import signal
import socket

import uvicorn

from mendlink.model import MendlinkError
from mendlink.settings.web import WebSettings
from mendlink.watch.service import Service
from mendlink.watch.worker import work
from mendlink.web.app import create_app

_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise MendlinkError(f"cannot listen on {host} port {port}: {cause}; see --host and --port") from None
    listener.setsockopt(
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )  # asyncio would not set it on this socket's children.
    return listener


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds it."""
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


async def serve(service: Service, settings: WebSettings, listener: socket.socket, *, with_worker: bool) -> None:
    config = uvicorn.Config(
        create_app(service, settings),
        log_config=None,
        access_log=False,  # Its lines would hold one-time links.
        lifespan="off",
        ws="none",
        server_header=False,
        forwarded_allow_ips=list(settings.trusted_proxies),
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server, stop = uvicorn.Server(config), asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        # uvicorn raises the signal again when it is done, which must not end the process before the worker is.
        signal.signal(number, server.handle_exit)
    async with asyncio.TaskGroup() as tasks:
        if with_worker:
            tasks.create_task(work(service, stop))
        await server.serve([listener])
        stop.set()
