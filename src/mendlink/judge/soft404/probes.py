"""Asking a host for made-up addresses, as few as will do, to learn how it answers for a missing page."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct, structs

from mendlink.judge.exchange import Once, Pause, Request, Steps
from mendlink.judge.host import HostState
from mendlink.judge.redirects import FinalResponse, follow
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.likeness import ErrorPageSignature, signature_of
from mendlink.judge.url_pattern import UrlPattern
from mendlink.judge.walls import wall_of
from mendlink.model import Reason
from mendlink.settings.check import CheckSettings

MAX_PROBES_OF_AN_HONEST_HOST = 3

_MISSING = (404, 410)
_MAY_PASS = (429, 502, 503, 504)


class ProbeResult(Struct, frozen=True):
    """How a section answers for made-up addresses, where HEAD does not say that they are missing.

    `landing` is where they all redirect to. Without a signature, GET gives an error status where HEAD does not.
    """

    signature: ErrorPageSignature | None = None
    landing: str | None = None


class Prober(Struct, frozen=True):
    """`first_method` is GET where the host's HEAD cannot be believed. `load` may have a browser do the asking."""

    host: HostState
    trusted: bool
    settings: CheckSettings
    first_method: str
    signed_in: bool | None = None
    load: Callable[[Request], Steps[FinalResponse]] = follow

    def may_probe(self, section: UrlPattern) -> Steps[bool]:
        """Whether a section is probed although its link gives no special cause."""
        host = self.host
        if section.pattern in host.hard_404_sections:
            return False
        if section in host.probed or host.has_soft_404s:
            return True
        if len(host.probed) < MAX_PROBES_OF_AN_HONEST_HOST:
            host.probed.append(section)
            return True
        for earlier in host.probed:
            yield from self.probe(earlier)
        return host.has_soft_404s

    def probe(self, section: UrlPattern) -> Steps[ProbeResult | None]:
        probe: ProbeResult | None = yield Once((section, self.signed_in, self.load), partial(self._probe, section))
        return probe

    def home(self, origin: str) -> Steps[FinalResponse]:
        home: FinalResponse = yield Once((origin, self.signed_in, self.load), partial(self._get_home, origin + "/"))
        return home

    def whole_page(self, url: str) -> Steps[FinalResponse]:
        """Unlike `home`, this keeps the body."""
        response: FinalResponse = yield Once((url, self.signed_in, self.load), partial(self._ask, url))
        return response

    def _probe(self, section: UrlPattern) -> Steps[ProbeResult | None]:
        (first, word), (second, other_word) = section.made_up(1), section.made_up(2)
        first_answer = yield from self._ask(first, self.first_method)
        if first_answer.reply.status in _MISSING:
            self.host.hard_404_sections.add(section.pattern)
            return None
        if first_answer.reply.status in (401, 403, *_MAY_PASS):
            return None
        one = first_answer if first_answer.method == "GET" else (yield from self._ask(first))
        if not one.succeeded or not one.page or wall_of(one.reply, one.page):
            return ProbeResult() if first_answer.succeeded else None
        two = yield from self._ask(second)
        if not two.succeeded or not two.page:
            return None
        home = yield from self.home(section.origin)
        signature = signature_of([(one.page, word), (two.page, other_word)], home.page if home.succeeded else None)
        self.host.hard_404_sections.discard(section.pattern)
        # Most servers ignore unknown query parameters, so a 200 here is no sign of a soft 404.
        self.host.has_soft_404s |= "?" not in section.pattern or bool(signature.error_texts)
        is_redirected = (
            one.redirects and sections.same_place(one.url, two.url) and not sections.same_place(one.url, first)
        )
        return ProbeResult(signature, one.url if is_redirected else None)

    def _ask(self, url: str, method: str = "GET") -> Steps[FinalResponse]:
        """A whole section depends on the answer, so a passing error is tried again; a timeout would take too long."""
        request = Request(url, method, self.trusted, hurry=True, last=method == "HEAD", signed_in=self.signed_in)
        response = yield from self.load(request)
        for retry in range(self.settings.retries):
            failure = response.reply.failure
            dropped = method == "GET" and failure is not None and failure.reason is Reason.RESET
            if not dropped and (failure or response.reply.status not in _MAY_PASS):
                break
            yield Pause(self.settings.wait_before(retry))
            response = yield from self.load(request)
        return response

    def _get_home(self, url: str) -> Steps[FinalResponse]:
        response = yield from self._ask(url)
        return structs.replace(response, reply=structs.replace(response.reply, body=b""))
