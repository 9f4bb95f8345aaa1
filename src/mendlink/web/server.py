"""Running the application, with a worker beside it, until the process is told to stop."""

import asyncio
import functools
import signal
import socket
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from mendlink.exhaustion import claim_descriptors
from mendlink.net.inbound import BACKLOG, Connection, ConnectionLimits
from mendlink.settings.web import WebSettings
from mendlink.watch.service import Service
from mendlink.watch.worker import work
from mendlink.web.app import create_app

_GRACE_SECONDS = 5


async def serve(service: Service, settings: WebSettings, listener: socket.socket, *, with_worker: bool) -> None:
    # The worker's checks may need the rest of the descriptors.
    limits = ConnectionLimits(claim_descriptors() // 5, service.clock)
    server = limited_server(create_app(service, settings), limits, list(settings.trusted_proxies))
    stop = asyncio.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        # uvicorn raises the signal again when it is done, which must not end the process before the worker is.
        signal.signal(number, server.handle_exit)
    async with asyncio.TaskGroup() as tasks:
        if with_worker:
            tasks.create_task(work(service, stop))
        enforcing = tasks.create_task(limits.enforce())
        await server.serve([listener])
        enforcing.cancel()
        stop.set()


def limited_server(app: ASGIApp, limits: ConnectionLimits, trusted_proxies: list[str]) -> uvicorn.Server:
    def accept(*, app_state: dict[str, Any], **arguments: Any) -> Connection:
        state = dict(app_state)  # uvicorn copies it into the scope of each request on this connection.
        connection = state["connection"] = Connection(H11Protocol(app_state=state, **arguments), limits)
        return connection

    config = uvicorn.Config(
        functools.partial(_serve_request, app),
        interface="asgi3",
        http=cast(type[asyncio.Protocol], accept),
        backlog=BACKLOG,
        log_config=None,
        access_log=False,  # Its lines would hold one-time links.
        lifespan="off",
        ws="none",
        server_header=False,
        forwarded_allow_ips=trusted_proxies,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


async def _serve_request(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Tells the connection's limits what the request is doing."""
    connection: Connection = scope["state"].pop("connection")
    has_more = True

    async def receiving() -> Message:
        nonlocal has_more
        if not has_more:  # The application only wants to know when the client leaves.
            return await receive()
        connection.begin_wait()
        try:
            message = await receive()
        finally:
            connection.end_wait()
        has_more = message.get("more_body", False)
        return message

    connection.begin_request()
    try:
        await app(scope, receiving, send)
    finally:
        connection.end_request()
