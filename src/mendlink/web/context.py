"""One request as a route sees it: who sent it, and the ways of answering with a page."""

from collections.abc import Callable, Mapping
from typing import Literal
from urllib.parse import quote, unquote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from mendlink.accounts.callers import Caller, digest, new_secret
from mendlink.accounts.sessions import SESSION_SECONDS
from mendlink.settings.web import WebSettings
from mendlink.store.records import Role
from mendlink.watch.service import Service
from mendlink.web import templating
from mendlink.web.path_prefix import add_prefix

Cookie = Literal["session", "form", "notice"]

_MAX_NOTICE = 300


class RequestContext:
    """Templates have it as `context`. `caller` is None for an anonymous visitor; see `MemberContext` for the others."""

    def __init__(self, request: Request, caller: Caller | None = None) -> None:
        self.request, self.caller = request, caller
        self.service: Service = request.app.state.service
        self.settings: WebSettings = request.app.state.settings
        self.now = self.service.clock.now()
        self.form: Mapping[str, object] = {}
        self.error: str | None = None
        # If a form's route sets this, an error shows that page again, with its message and all that was typed.
        self.form_page: Callable[[], Response] | None = None
        self._new_form_secret: str | None = None

    @property
    def address(self) -> str:
        """The client's, as a trusted proxy gives it."""
        return self.request.client.host if self.request.client else ""

    @property
    def origin(self) -> str:
        """The dashboard's full address, with its path prefix, to which a route's path can be added."""
        return (self.settings.public_url or str(self.request.base_url)).rstrip("/")

    @property
    def here(self) -> str:
        query = self.request.scope["query_string"].decode("latin-1")
        return quote(self.request.scope["path"]) + (f"?{query}" if query else "")

    @property
    def csrf_token(self) -> str:
        """What a form must send back. It stems from a cookie, which no other site can read."""
        secret = self.cookie("session" if self.caller else "form")
        if not secret:
            secret = self._new_form_secret = self._new_form_secret or new_secret()
        return digest(f"csrf {secret}").hex()

    def may(self, role: str) -> bool:
        return self.caller is not None and self.caller.role.covers(Role(role))

    def submitted(self, field: str, otherwise: object = "") -> object:
        """What a field is to show: after an error, what was sent in it."""
        return self.form.get(field, otherwise) if self.error else otherwise

    def query(self, **changes: object) -> str:
        """This page's query with some parameters changed; None takes one out."""
        kept = [(key, value) for key, value in self.request.query_params.multi_items() if key not in changes]
        return "?" + urlencode(kept + [(key, value) for key, value in changes.items() if value is not None])

    def page(self, template: str, **variables: object) -> Response:
        notice = unquote(self.cookie("notice"))
        html = templating.render(template, context=self, notice=notice, **variables)
        response = HTMLResponse(add_prefix(html, self.settings.path_prefix))
        if notice:
            self.set_cookie(response, "notice", "", 0)
        if self._new_form_secret:
            self.set_cookie(response, "form", self._new_form_secret, None)
        return response

    def redirect(self, path: str, notice: str = "") -> Response:
        """To a page of the dashboard, which shows the notice once. Any other address means the overview."""
        is_ours = path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()
        response = RedirectResponse(path if is_ours else "/", 303)
        if notice:
            self.set_cookie(response, "notice", quote(notice[:_MAX_NOTICE], safe="", errors="replace"), 60)
        return response

    def signed_in(self, secret: str, path: str, notice: str = "") -> Response:
        response = self.redirect(path, notice)
        self.set_cookie(response, "session", secret, SESSION_SECONDS)
        return response

    def cookie(self, which: Cookie) -> str:
        return self.request.cookies.get(self._cookie_name(which), "")

    def set_cookie(self, response: Response, which: Cookie, value: str, seconds: int | None) -> None:
        path = self.settings.path_prefix or "/"
        response.set_cookie(self._cookie_name(which), value, seconds, path=path, secure=self._is_secure, httponly=True)

    @property
    def _is_secure(self) -> bool:
        return self.request.scope["scheme"] == "https" or (self.settings.public_url or "").startswith("https:")

    def _cookie_name(self, which: Cookie) -> str:
        """Browsers let no sibling host set a cookie named `__Host-`, but take one only for the path `/`."""
        protection = "__Secure-" if self.settings.path_prefix else "__Host-"
        return f"{protection if self._is_secure else ''}mendlink_{which}"


class MemberContext(RequestContext):
    """A request from somebody who has the role that the route asks for."""

    caller: Caller
