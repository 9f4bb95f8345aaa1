"""Running the application, with a worker beside it, until the process is told to stop."""

import asyncio
import signal
import socket

import uvicorn

from mendlink.settings.web import WebSettings
from mendlink.watch.service import Service
from mendlink.watch.worker import work
from mendlink.web.app import create_app

_GRACE_SECONDS = 5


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
