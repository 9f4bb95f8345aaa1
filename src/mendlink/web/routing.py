"""How a route says who may use it, which is enforced before the route sees the request's body."""

import contextlib
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Depends, Form, HTTPException, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.exceptions import HTTPException as StarletteHTTPException
from starlette.types import Message

from mendlink.accounts.callers import Forbidden
from mendlink.accounts.sessions import caller_of_session
from mendlink.accounts.tokens import caller_of_token
from mendlink.model import MendlinkError
from mendlink.store.records import Role, Site
from mendlink.watch.service import NotFound
from mendlink.watch.sites import get_site
from mendlink.web.context import MemberContext, RequestContext

API_PREFIX = "/api/v1"
MAX_BODY = 1 << 20
MAX_PUBLIC_BODY = 64 << 10
BODY_LIMIT = "x-max-body-bytes"  # A route that needs more gives it under this key of its `openapi_extra`.

_READING = ("GET", "HEAD")


@dataclass(frozen=True)
class _RequiredRole:
    role: Role | None


async def _context(request: Request) -> Any:
    return request.state.context


Anyone = Annotated[RequestContext, _RequiredRole(None), Depends(_context)]
Viewer = Annotated[MemberContext, _RequiredRole(Role.VIEWER), Depends(_context)]
Editor = Annotated[MemberContext, _RequiredRole(Role.EDITOR), Depends(_context)]
Admin = Annotated[MemberContext, _RequiredRole(Role.ADMIN), Depends(_context)]


def _site(context: Viewer, name: Annotated[str, Path(description="The site's name.", examples=["docs"])]) -> Site:
    return get_site(context.service, context.caller.organisation, name)


SiteInPath = Annotated[Site, Depends(_site)]
Field = Annotated[str, Form()]


def key_from_id(id: str) -> bytes:
    """Links, documents and ignore rules are named by their keys, in hex."""
    try:
        return bytes.fromhex(id)
    except ValueError:
        raise NotFound(f"there is nothing with the id {id[:40]!r}") from None


class Refusal(BaseModel):
    detail: str


class AuthorisedRoute(APIRoute):
    """`role` is the least that may use it, or None if it is public. A route that does not say cannot be made."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints = get_type_hints(endpoint, include_extras=True).values()
        needs = [
            mark for hint in hints for mark in getattr(hint, "__metadata__", ()) if isinstance(mark, _RequiredRole)
        ]
        if len(needs) != 1:
            raise TypeError(f"{path} must have one parameter of the type Anyone, Viewer, Editor or Admin")
        self.role = needs[0].role
        extra = options["openapi_extra"] = dict(options.get("openapi_extra") or {})
        if self.role:
            extra |= {"security": [{"token": []}], "x-role": self.role.value}
        self.max_body: int = extra.get(BODY_LIMIT, MAX_BODY if self.role else MAX_PUBLIC_BODY)
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def authorised(request: Request) -> Response:
            request = _limited(request, self.max_body)
            request.state.context = RequestContext(request)
            return await self.authorise(request, handler)

        return authorised

    async def authorise(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        raise NotImplementedError


class PageRoute(AuthorisedRoute):
    """For browsers: a session's cookie says who is asking, and whatever changes anything is a form.

    Every form is answered with a redirect. If its route raises an error, `errors` leads back to the form.
    """

    async def authorise(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        context: RequestContext = request.state.context
        secret, is_form = context.cookie("session"), request.method not in _READING
        try:
            if secret and (caller := await run_in_threadpool(caller_of_session, context.service, secret)):
                context = request.state.context = MemberContext(request, caller)
                caller.require(self.role or Role.VIEWER)
        except MendlinkError:
            await _read_refused_form(context)
            raise
        if self.role and not context.caller:
            await _read_refused_form(context)
            return context.redirect("/sign-in") if self.path == "/sign-out" else context.ask_to_sign_in()
        if is_form:
            context.form = await request.form(max_files=0)
            # A public form may be sent again by a double click, after its first answer has signed the user in.
            if not (context.has_csrf_token_of("session") or (not self.role and context.has_csrf_token_of("form"))):
                raise Forbidden("the form had expired or came from another site, so nothing was changed")
        return await handler(request)


class JsonRoute(AuthorisedRoute):
    """For programs: only a token says who is asking, so no other site can use a browser's cookie."""

    async def authorise(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_given = scheme.lower() == "bearer"
        service = request.state.context.service
        if is_given and (caller := await run_in_threadpool(caller_of_token, service, secret.strip())):
            request.state.context = MemberContext(request, caller)
            caller.require(self.role or Role.VIEWER)
        elif is_given or self.role:
            why = "the token is unknown or revoked" if is_given else "send a token as Authorization: Bearer TOKEN"
            raise HTTPException(401, f"{why}; `mendlink token create NAME` makes one", {"WWW-Authenticate": "Bearer"})
        return await handler(request)


class AssetRoute(AuthorisedRoute):
    """For files that are the same for everyone. It needs no database, so an outage leaves pages their style."""

    async def authorise(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        return await handler(request)


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=PageRoute, include_in_schema=False)


def api_router(tag: str, prefix: str = API_PREFIX) -> APIRouter:
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=JsonRoute,
        responses={
            "4XX": {"model": Refusal, "description": "Refused"},
            503: {"model": Refusal, "description": "The database cannot be used just now"},
        },
        generate_unique_id_function=lambda route: route.name,
    )


async def _read_refused_form(context: RequestContext) -> None:
    """Only so that it can be filled in again; no more is read than of a stranger's request."""
    if context.request.method not in _READING:
        with contextlib.suppress(StarletteHTTPException):
            context.form = await _limited(context.request, MAX_PUBLIC_BODY).form(max_files=0)


def _limited(request: Request, limit: int) -> Request:
    """A body that does not state its length is counted as it comes."""
    stated = request.headers.get("content-length", "")
    length = 0

    def check(size: float) -> None:
        if size > limit:
            raise HTTPException(413, f"the request's body is over the limit of {limit >> 10:,} KB")

    async def receive() -> Message:
        nonlocal length
        check(float(stated) if stated.isdecimal() else 0)
        message = await request.receive()
        length += len(message.get("body", b""))
        check(length)
        return message

    return Request(request.scope, receive)
