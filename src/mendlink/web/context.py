"""One request as a route sees it: who sent it, and the ways of answering with a page."""

import secrets
from functools import cached_property
from typing import Literal
from urllib.parse import quote, unquote, urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from msgspec.structs import replace
from starlette.datastructures import FormData

from mendlink.accounts.callers import Caller, digest, new_secret
from mendlink.accounts.sessions import SESSION_SECONDS
from mendlink.settings.web import WebSettings
from mendlink.store.columns import storable
from mendlink.store.records import Role
from mendlink.watch.service import Service
from mendlink.web import outcomes, templating
from mendlink.web.outcomes import NewSecret, Notice, Outcome, Refusal
from mendlink.web.path_prefix import add_prefix

Cookie = Literal["session", "form", "notice", "outcome", "unsent"]

_MAX_NOTICE = 300
_MAX_PAGE = 800
_REFUSAL_SECONDS = 15 * 60  # Time enough to sign in again.


class RequestContext:
    """Templates have it as `context`. `caller` is None for an anonymous visitor; see `MemberContext` for the others."""

    def __init__(self, request: Request, caller: Caller | None = None) -> None:
        self.request, self.caller = request, caller
        self.service: Service = request.app.state.service
        self.settings: WebSettings = request.app.state.settings
        self.now = self.service.clock.now()
        self.form = FormData()
        self.is_error_shown = False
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
        return _csrf_token(secret)

    def has_csrf_token_of(self, which: Cookie) -> bool:
        """Whether the form came from a page that was shown to the holder of that cookie."""
        sent, secret = str(self.form.get("csrf", "")).encode(errors="replace"), self.cookie(which)
        is_foreign = self.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return bool(secret) and not is_foreign and secrets.compare_digest(sent, _csrf_token(secret).encode())

    @property
    def form_page(self) -> str:
        """The page that the form was sent from: as the form says, or else the nearest page above its address."""
        stated = str(self.form.get("form_page", ""))
        if _is_ours(stated) and len(stated) <= _MAX_PAGE:
            return stated
        path, pattern = self.request.scope["path"], self.request.scope["route"].path
        pages = {route.path for route in self.request.app.routes if "GET" in route.methods}
        while pattern and pattern not in pages:
            path, pattern = path.rpartition("/")[0], pattern.rpartition("/")[0]
        return quote(path[:_MAX_PAGE] or "/")

    @property
    def refusal(self) -> Refusal | None:
        """That of the form which was last sent from this page."""
        return next((each for each in self._outcomes.values() if isinstance(each, Refusal)), None)

    @property
    def new_secret(self) -> NewSecret | None:
        return next((each for each in self._outcomes.values() if isinstance(each, NewSecret)), None)

    def show_error(self) -> str:
        """The refusal's message. If no form has asked for it, it stands at the top of the page."""
        self.is_error_shown = True
        return self.refusal.message if self.refusal else ""

    def may(self, role: str) -> bool:
        return self.caller is not None and self.caller.role.covers(Role(role))

    def submitted(self, field: str, otherwise: object = "") -> object:
        """What a field is to show: after an error, what was sent in it."""
        return self.refusal.typed.get(field, otherwise) if self.refusal else otherwise

    def query(self, **changes: object) -> str:
        """This page's query with some parameters changed; None takes one out."""
        kept = [(key, value) for key, value in self.request.query_params.multi_items() if key not in changes]
        return "?" + urlencode(kept + [(key, value) for key, value in changes.items() if value is not None])

    def page(self, template: str, **variables: object) -> Response:
        notice = self._notice
        html = templating.render(template, context=self, notice=notice, **variables)
        response = HTMLResponse(add_prefix(html, self.settings.path_prefix))
        if notice:
            self.set_cookie(response, "notice", "", 0)
        for which in self._outcomes:
            self.set_cookie(response, which, "", 0)
        if self.refusal:
            response.status_code = self.refusal.status
            if self.refusal.retry_after is not None:
                response.headers["Retry-After"] = str(self.refusal.retry_after)
        if self._new_form_secret:
            self.set_cookie(response, "form", self._new_form_secret, None)
        return response

    def redirect(self, path: str, notice: Notice | str = "") -> Response:
        """To a page of the dashboard, which shows the notice once. Any other address means the overview."""
        response = RedirectResponse(path if _is_ours(path) else "/", 303)
        if notice:
            notice = Notice(notice) if isinstance(notice, str) else notice
            shortened = replace(notice, text=storable(notice.text[:_MAX_NOTICE]))
            self.set_cookie(response, "notice", outcomes.pack(shortened), 60)
        return response

    def show_once(self, path: str, secret: str, owner: str = "") -> Response:
        """To a page that has the secret as `context.new_secret`. Reloading it repeats nothing."""
        response = self.redirect(path)
        self.set_cookie(response, "outcome", outcomes.pack(NewSecret(_path_of(path), secret, owner)), 60)
        return response

    def refuse(self, status: int, message: str, retry_after: int | None = None) -> Response:
        """Back to the form, which shows the message and all that was typed."""
        response = self.redirect(self.form_page)
        self._keep_refusal(response, "outcome", status, message, retry_after)
        return response

    def ask_to_sign_in(self) -> Response:
        """Afterwards the user is back at the page, and any form that they had sent is filled in again."""
        is_form = self.request.method == "POST"
        page = self.form_page if is_form else self.here
        notice = "Your session has ended, so nothing was changed. Sign in to go back to the form." if is_form else ""
        response = self.redirect("/sign-in" + (f"?{urlencode({'next': page})}" if page != "/" else ""), notice)
        if is_form:
            self._keep_refusal(response, "unsent", 200, "this was not done, as your session had ended; send it again")
        return response

    def keep_outcome(self) -> None:
        """For a later visit, because this one cannot show the form."""
        self._outcomes.clear()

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
    def _notice(self) -> Notice | None:
        found = outcomes.unpack(self.cookie("notice"))
        return found if isinstance(found, Notice) and _is_ours(found.undo or "/") else None

    @cached_property
    def _outcomes(self) -> dict[Cookie, Outcome]:
        """Those that are meant for this page, by their cookies."""
        names: list[Cookie] = ["outcome", "unsent"] if self.caller else ["outcome"]
        found = {which: outcomes.unpack(self.cookie(which)) for which in names if self.cookie(which)}
        path = self.request.scope["path"]
        return {which: each for which, each in found.items() if isinstance(each, Outcome) and each.page == path}

    def _keep_refusal(
        self, response: Response, which: Cookie, status: int, message: str, retry_after: int | None = None
    ) -> None:
        # Another site must not fill a form in for the user to send.
        is_own = self.request.headers.get("sec-fetch-site") == "same-origin"
        is_own = is_own or self.has_csrf_token_of("session") or self.has_csrf_token_of("form")
        typed = outcomes.worth_keeping(self.form) if is_own else {}
        page, action = _path_of(self.form_page), self.request.scope["path"][:_MAX_PAGE]
        refusal = Refusal(page, action, status, storable(message[: outcomes.MAX_MESSAGE]), typed, retry_after)
        self.set_cookie(response, which, outcomes.pack(refusal), _REFUSAL_SECONDS)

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


def _csrf_token(secret: str) -> str:
    return digest(f"csrf {secret}").hex()


def _is_ours(path: str) -> bool:
    return path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()


def _path_of(address: str) -> str:
    return unquote(urlsplit(address).path)
