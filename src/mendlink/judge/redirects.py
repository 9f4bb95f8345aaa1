"""Following a link to where a browser would end up."""

from collections.abc import Callable
from urllib.parse import quote

from msgspec import Struct, structs

from mendlink import urls
from mendlink.extract.page import Page, read_page
from mendlink.extract.readers.html import if_immediate, refresh_of
from mendlink.judge.exchange import Reply, Request, Steps
from mendlink.judge.walls import wall_of
from mendlink.model import MAX_REDIRECTS, Finding, Reason, Redirect
from mendlink.urls.schemes import opens_an_application

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
_PRINTABLE_ASCII = "".join(map(chr, range(0x20, 0x7F)))


class FinalResponse(Struct, frozen=True, gc=False):
    """The end of a chain. `url` is the last one asked for; `fault` says why the chain could not go on from there.

    `page` is there if a body was read and is HTML. `own_fragment` says that a redirect chose its own anchor.
    """

    url: str
    method: str
    reply: Reply
    redirects: tuple[Redirect, ...] = ()
    latency_ms: int = 0
    page: Page | None = None
    fault: Finding | None = None
    own_fragment: bool = False

    @property
    def succeeded(self) -> bool:
        return 200 <= self.reply.status < 300 and self.fault is None

    def finding(self, reason: Reason, detail: str = "") -> Finding:
        return Finding(reason, detail, self.reply.status or None, self.redirects, self.latency_ms)


def follow(request: Request, known: Callable[[str], Reply | None] | None = None) -> Steps[FinalResponse]:
    """Follows redirects and immediate meta refreshes. `known` may stand in for a hop that was fetched before."""
    reply: Reply = yield request
    if reply.status == 200 and request.method == "HEAD" and "efresh:" not in reply.head:
        return FinalResponse(request.url, "HEAD", reply, (), reply.latency_ms)
    first, jar, cookies = request, None, ""
    hops: list[Redirect] = []
    seen: set[tuple[str, str]] = set()
    latency, own_fragment, fault = 0, False, None
    while True:
        url, method = request.url, request.method
        seen.add((url, cookies))
        latency += reply.latency_ms
        has_page = (
            method == "GET" and reply.status not in REDIRECT_STATUSES and not reply.failure and reply.reads_as_page
        )
        page = _read(reply, request) if has_page else None
        onward = _onward(url, reply, page)
        if onward is None or isinstance(onward, Finding):
            fault = onward
            break
        onward, _, fragment = onward.partition("#")
        own_fragment = own_fragment or bool(fragment)
        if lines := reply.headers("set-cookie"):
            from mendlink.judge.cookies import ChainCookies

            jar = jar or ChainCookies()
            jar.keep(url, lines)
        cookies = jar.header_for(onward) if jar else ""
        if onward == url and (onward, cookies) in seen and reply.status == 200:
            break  # A page that reloads itself is still there to be read.
        hops.append(Redirect(reply.status, urls.without_credentials(onward), _is_negotiated(reply)))
        if (onward, cookies) in seen:
            fault = Finding(Reason.REDIRECT_LOOP, f"It redirects in a circle, back to {hops[-1].url}.")
            break
        if len(hops) > MAX_REDIRECTS:
            fault = Finding(Reason.TOO_MANY_REDIRECTS, f"It still redirects after {MAX_REDIRECTS} hops.")
            break
        headers = first.headers if urls.origin_of(onward) == urls.origin_of(first.url) else ()
        request = structs.replace(
            request,
            url=onward,
            redirected_from=first.url,
            trusted=request.trusted and reply.private,
            headers=(*headers, f"Cookie: {cookies}") if cookies else headers,
        )
        if known and (earlier := known(onward)):
            request, reply = structs.replace(request, method="HEAD"), earlier
        else:
            reply = yield request
    return FinalResponse(url, method, reply, tuple(hops), latency, page, fault, own_fragment)


def _read(reply: Reply, request: Request) -> Page:
    source = request.url if request.with_links and reply.is_html else None
    return read_page(
        reply.body,
        reply.charset,
        reply.media_type,
        source=source,
        with_text=request.with_text,
        with_main=request.with_main,
    )


def _is_negotiated(reply: Reply) -> bool:
    names = {name.strip() for line in reply.headers("vary") for name in line.lower().split(",")}
    return not names.isdisjoint(("accept-language", "cookie", "*"))


def _refresh(reply: Reply, page: Page | None) -> str | None:
    return if_immediate(refresh_of(reply.header("refresh") or "") or (page.refresh if page else None))


def _onward(url: str, reply: Reply, page: Page | None) -> str | Finding | None:
    """Where the reply sends a reader, or why it cannot be followed; None if they stay."""
    base = url
    if reply.status in REDIRECT_STATUSES:
        location = quote(reply.header("location") or "", _PRINTABLE_ASCII, "latin-1")
        if not location and reply.cut_off:
            return None  # libcurl gave up on a malformed header before it came to this one.
        if not location:
            return Finding(Reason.BAD_REDIRECT, f"The server answers {reply.status} but names no new address.")
    elif reply.status == 200 and (refresh := _refresh(reply, page)) and not wall_of(reply, page):
        location = refresh
        base = urls.join(url, (page and page.base) or "") or url
    else:
        return None
    onward = urls.join(base, location) if len(location) <= urls.MAX_URL_LENGTH else None
    if onward and urls.has_web_scheme(onward):
        return onward
    if onward and page and not page.has_fewer_words_than(5):
        return None  # It opens an application, and the reader stays on this page.
    if onward and opens_an_application(onward):
        detail = f"It redirects to {urls.without_credentials(onward)[:200]}, which opens an application."
        return Finding(Reason.OTHER_SCHEME, detail)
    what = "is not a web address" if onward else "is not a valid URL"
    return Finding(Reason.BAD_REDIRECT, f"It redirects to {urls.without_credentials(location)[:200]}, which {what}.")
