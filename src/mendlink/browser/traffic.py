"""The requests of one page: letting through those that may go, and keeping track of where they led."""

import asyncio
import base64
from collections.abc import Callable

from msgspec import structs

from mendlink import urls
from mendlink.browser.admission import Admission, Admitted
from mendlink.browser.chromium import Event
from mendlink.browser.errors import finding_of_error
from mendlink.browser.pool import SiteContext
from mendlink.extract.page import read_page
from mendlink.judge.exchange import PAGE_BYTES, Drawing, Reply, Request
from mendlink.judge.redirects import REDIRECT_STATUSES
from mendlink.judge.rendering import page_requests
from mendlink.model import MAX_REDIRECTS, Finding, Reason, Redirect

MAX_REQUESTS = 1_000


class Traffic:
    """`document` tells of the last navigation. `ended` is set if that gave no page whose scripts may run.

    `on_wait` is called with True when a navigation begins to wait for its host's turn, and with False afterwards.
    """

    def __init__(
        self, site: SiteContext, admission: Admission, first: Request, on_wait: Callable[[bool], None]
    ) -> None:
        self._site, self._chromium, self._admission = site, site.chromium, admission
        self._first, self._trusted, self._on_wait = first, first.trusted, on_wait
        self._requests = self._navigations = 0
        self._status = 200  # Of the next hop; a script's counts as a meta refresh does.
        self.document = Drawing(url=first.url)
        self.ended = asyncio.Event()

    async def on_paused(self, event: Event) -> None:
        if self.ended.is_set():
            await self._chromium.refuse(event)
        elif "responseStatusCode" in event or "responseErrorReason" in event:
            await self._on_document(event)
        else:
            await self._on_request(event)

    def on_navigation_failed(self, error: str) -> None:
        url = self.document.url
        if finding := finding_of_error(error, url):
            self._end(Reply(failure=finding))
        elif "ERR_ABORTED" not in error:
            self._end(Reply(), f"the browser could not load it ({error.removeprefix('net::')})")

    @property
    def has_connected(self) -> bool:
        return _endpoint(self.document.url) in self._site.proxy.reached

    async def _on_request(self, event: Event) -> None:
        asked, kind = event["request"], event["resourceType"]
        url, is_document = urls.serialise(asked["url"]), kind == "Document"
        self._requests += 1
        if not url or not urls.is_web(url) or self._requests > MAX_REQUESTS:
            return await self._chromium.refuse(event)
        if not page_requests.may_be_sent(url, kind, asked["method"], asked.get("postData", "")):
            if is_document:
                self._end(Reply(), "it submits a form, which mendlink never does")
            return await self._chromium.refuse(event)
        if is_document and not self._navigate(url + asked.get("urlFragment", "")):
            return await self._chromium.refuse(event)
        came_from = "" if is_document and self._navigations == 1 else self._first.url
        request = structs.replace(self._first, url=url, trusted=self._trusted, redirected_from=came_from)
        admitted = await (self._admit_document if is_document else self._admit_resource)(request)
        if isinstance(admitted, Finding):
            return await self._chromium.refuse(event)
        self._site.proxy.allowed.setdefault(_endpoint(url), admitted.destination)
        headers = _with_headers(asked["headers"], admitted.headers) if admitted.headers else {}
        await self._chromium.send("Fetch.continueRequest", requestId=event["requestId"], **headers)
        return None

    async def _admit_document(self, request: Request) -> Admitted | Finding:
        self._on_wait(True)
        admitted = await self._admission.admit(request, takes_turn=True)
        self._on_wait(False)
        if isinstance(admitted, Finding):
            self._end(Reply(failure=admitted))
        else:  # A public page's scripts must not reach what the user's own link may.
            self._trusted &= admitted.destination.is_private
        return admitted

    async def _admit_resource(self, request: Request) -> Admitted | Finding:
        """One site's script must not be able to use the credentials for another."""
        signed_in = request.signed_in and urls.origin_of(request.url) == urls.origin_of(self.document.url)
        return await self._admission.admit(structs.replace(request, signed_in=signed_in), takes_turn=False)

    def _navigate(self, url: str) -> bool:
        self._navigations += 1
        hops = self.document.redirects
        if self._navigations > 1 and (url != self.document.url or self._status != 200):  # Not for a reload.
            hops += (Redirect(self._status, urls.without_credentials(url)),)
        self.document, self._status = Drawing(url=url, redirects=hops), 200
        if self._navigations > MAX_REDIRECTS + 1:
            detail = f"It still redirects after {MAX_REDIRECTS} hops."
            self._end(Reply(failure=Finding(Reason.TOO_MANY_REDIRECTS, detail)))
        return not self.ended.is_set()

    async def _on_document(self, event: Event) -> None:
        chromium, request_id, headers = self._chromium, event["requestId"], event.get("responseHeaders", [])
        head = "".join(f"\n{each['name']}: {each['value']}" for each in headers)
        reply = Reply(event.get("responseStatusCode", 0), head, private=self._trusted)
        if not reply.status or (reply.status in REDIRECT_STATUSES and reply.header("location")):
            self._status = reply.status
            await chromium.send("Fetch.continueRequest", requestId=request_id)
            return
        reply = await self._admission.heed(self.document.url, reply)
        page = None
        # For an empty body, Chromium would show an error page of its own.
        if reply.is_html and (body := await self._body(request_id)):
            reply = structs.replace(reply, body=body)
            page = read_page(reply.body, reply.charset, reply.media_type)
        if page is None or not page_requests.may_run_scripts(reply, page):
            self._end(reply)
            await chromium.refuse(event)
            return
        self.document = structs.replace(self.document, reply=reply, was_shell=page.script_only)
        encoded = base64.b64encode(reply.body).decode()
        await chromium.send(
            "Fetch.fulfillRequest",
            requestId=request_id,
            responseCode=reply.status,
            responseHeaders=headers,
            body=encoded,
        )

    async def _body(self, request_id: str) -> bytes:
        stream = (await self._chromium.send("Fetch.takeResponseBodyAsStream", requestId=request_id))["stream"]
        body = bytearray()
        while len(body) < PAGE_BYTES:
            part = await self._chromium.send("IO.read", handle=stream, size=1 << 20)
            body += base64.b64decode(part["data"]) if part.get("base64Encoded") else part["data"].encode()
            if part["eof"]:
                break
        await self._chromium.send("IO.close", handle=stream)
        return bytes(body)

    def _end(self, reply: Reply, unsettled: str = "") -> None:
        if not self.ended.is_set():
            self.document = structs.replace(self.document, reply=reply, unsettled=unsettled)
            self.ended.set()


def _endpoint(url: str) -> tuple[str, int]:
    return urls.host_of(url).strip("[]"), urls.port_of(url)


def _with_headers(own: dict[str, str], lines: tuple[str, ...]) -> dict[str, object]:
    """They hold for this request alone, and not for where it is redirected to."""
    headers = {name.lower(): value for name, value in own.items()}
    for line in lines:
        name, _, value = line.partition(":")
        name, value = name.lower(), value.strip()
        headers[name] = f"{headers[name]}; {value}" if name == "cookie" and name in headers else value
    headers.pop("host", None)  # Chromium refuses the request otherwise.
    return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}
