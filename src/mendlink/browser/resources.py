"""What a page has asked for: what it is still waiting for, and what it did not get."""

from collections.abc import Callable

from playwright.async_api import Page, Request, Response, WebSocket

from mendlink import urls
from mendlink.judge.rendering.page_requests import Need, need_of, need_when_answered


class Resources:
    """`lacks` names the first thing of each need that did not come. `page_url` gives the page's present address."""

    def __init__(self, page: Page, page_url: Callable[[], str]) -> None:
        self._page_url = page_url
        self._pending: dict[Request | WebSocket, Need] = {}
        self.lacks: dict[Need, str] = {}
        self.data_is_missing = False
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_arrival)
        page.on("requestfailed", self._on_failure)
        page.on("websocket", self._on_websocket)

    def is_waiting(self, need: Need) -> bool:
        return need in self._pending.values()

    def give_up(self) -> None:
        for awaited in list(self._pending):
            self._on_failure(awaited)

    def _on_request(self, request: Request) -> None:
        is_frame = request.is_navigation_request() and request.frame.parent_frame is not None
        kind = "frame" if is_frame else request.resource_type
        if need := need_of(request.url, kind, request.method, self._page_url()):
            self._pending[request] = need

    def _on_response(self, response: Response) -> None:
        request = response.request
        if self._pending.get(request) is Need.NEEDED:
            self.data_is_missing |= response.status in (404, 410) and request.resource_type != "script"
            if need := need_when_answered(response.status, request.url, self._page_url()):
                self._note(need, request.url)
        if response.status >= 400 or response.status == 204:
            self._on_arrival(request)  # A script seldom reads such a body, and the request then never finishes.

    def _on_websocket(self, socket: WebSocket) -> None:
        """Its first message may be a greeting, so the page may be waiting for data as long as the socket is open."""
        self._pending[socket] = Need.PERHAPS
        socket.on("socketerror", lambda _: self._on_failure(socket))

    def _on_arrival(self, request: Request) -> None:
        self._pending.pop(request, None)

    def _on_failure(self, awaited: Request | WebSocket) -> None:
        if need := self._pending.pop(awaited, None):
            self._note(need, awaited.url)

    def _note(self, need: Need, url: str) -> None:
        self.lacks.setdefault(need, urls.without_credentials(url).partition("?")[0][:200])
