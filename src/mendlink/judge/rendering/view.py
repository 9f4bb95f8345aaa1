"""A browser in the place of plain requests, so that the same detectors can judge what it draws."""

from msgspec import Struct, structs

from mendlink import urls
from mendlink.extract.page import Page, read_page
from mendlink.judge.exchange import Drawing, Render, Reply, Request, Steps
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.wording import is_titled_missing
from mendlink.model import Finding, Reason, Redirect
from mendlink.urls.routes import route_prefix, with_route_as_path


class BrowserView(Struct, frozen=True):
    """Call it as `follow` is called. With a `prefix`, such as `https://example.org/app/#`, the paths of the URLs that
    it takes and gives are the routes after that prefix."""

    prefix: str = ""

    def __call__(self, request: Request) -> Steps[FinalResponse]:
        drawing: Drawing = yield Render(structs.replace(request, url=self.address_of(request.url)))
        response = self.response_of(drawing, request)
        # A made-up address that could not be drawn in full shows nothing of how the site answers for it.
        return structs.replace(response, fault=_NOT_DRAWN) if drawing.unsettled else response

    def address_of(self, url: str) -> str:
        return self.prefix + urls.target_of(url) if self.prefix else url

    def response_of(self, drawing: Drawing, request: Request) -> FinalResponse:
        reply, url = drawing.reply, self._as_judged(drawing.url)
        page = self._page_of(drawing, request) if reply.body and reply.is_html else None
        if reply.status == 404 and drawing.was_shell and page and not page.script_only and not is_titled_missing(page):
            # GitHub Pages serves every route of an application so. Made-up routes tell which of them are missing.
            reply = structs.replace(reply, status=200)
        hops: list[Redirect] = []
        for hop in drawing.redirects:
            if (onward := self._as_judged(hop.url)) != (hops[-1].url if hops else request.url) or hop.status != 200:
                hops.append(structs.replace(hop, url=onward))
        return FinalResponse(url, "GET", reply, tuple(hops), reply.latency_ms, page)

    def _as_judged(self, url: str) -> str:
        is_route = self.prefix and route_prefix(url) == self.prefix
        return with_route_as_path(url) if is_route else url.partition("#")[0]

    def _page_of(self, drawing: Drawing, request: Request) -> Page:
        reply: Reply = drawing.reply
        if not drawing.is_drawn:
            return read_page(reply.body, reply.charset, reply.media_type)
        source = self.address_of(self._as_judged(drawing.url)) if request.with_links else None
        page = read_page(reply.body, "utf-8", "text/html", source=source, with_text=request.with_text)
        # "Page not found" is as short as a spinner's label.
        return structs.replace(page, rendered=True, empty_app_root=False, drawn_by_script=False)


_NOT_DRAWN = Finding(Reason.SCRIPT_ONLY)
