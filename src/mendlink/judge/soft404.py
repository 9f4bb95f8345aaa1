"""Finding out whether a page that says 200 is what the host shows for any missing page."""

from functools import partial
from urllib.parse import unquote

from msgspec import Struct, structs

from mendlink.judge import siblings, urls
from mendlink.judge.exchange import Once, Request, Steps
from mendlink.judge.host import Host
from mendlink.judge.likeness import Stencil, cut_stencil, likeness
from mendlink.judge.page import words_of
from mendlink.judge.redirects import Arrival, follow
from mendlink.judge.siblings import Section
from mendlink.judge.walls import bot_wall, looks_like_sign_in
from mendlink.judge.wording import is_error_path, is_titled_missing
from mendlink.model import Finding, Reason

MAX_PROBES_OF_AN_HONEST_HOST = 3

_MISSING = (404, 410)
_SIGN_IN_PAGE_WORDS = 200


class Pretence(Struct, frozen=True):
    """How a section answers for made-up addresses, where it does not admit that they are missing.

    `landing` is where they all redirect to. Without a stencil or a landing, only HEAD pretends, and GET is honest.
    """

    stencil: Stencil | None = None
    landing: str | None = None
    carries_address: bool = False


class Inquiry:
    """The probes for one link. `first_method` is GET where the host's HEAD cannot be believed."""

    def __init__(self, url: str, trusted: bool, host: Host, threshold: float, first_method: str) -> None:
        self._url, self._trusted, self._host = url, trusted, host
        self._threshold, self._first_method = threshold, first_method
        self._suspects: list[tuple[Section, Pretence]] = []

    def needs_page(self, arrival: Arrival) -> Steps[bool]:
        """Probes as far as the link gives cause. True if its own page must be seen to decide."""
        by_query = siblings.query_section(self._url)
        by_path = None if siblings.is_home(self._url) else siblings.path_section(self._url)
        for section in filter(None, (by_query, by_path)):
            if not (yield from self._is_worth_probing(section, arrival)):
                break
            pretence = yield from self._pretence(section)
            if pretence is None:
                break
            self._suspects.append((section, pretence))
        return any(pretence.landing is None or arrival.redirects for _, pretence in self._suspects)

    def decide(self, arrival: Arrival) -> Steps[Finding | None]:
        """What is wrong with the page, if anything is."""
        doubt = None
        for section, pretence in self._suspects:
            evidence = self._resemblance(arrival, pretence)
            if evidence is None:
                continue
            if "?" not in section.pattern:
                return (yield from self._weigh_path(arrival, pretence, evidence))
            if self._says_missing(arrival, pretence) or self._turns_an_id_away(arrival):
                return arrival.finding(Reason.SOFT_404, f"{evidence}.")
            if siblings.query_names_a_page(self._url):
                doubt = arrival.finding(Reason.POSSIBLE_SOFT_404, f"{evidence}, but the host may ignore the query.")
        return doubt or self._own_admission(arrival)

    def _is_worth_probing(self, section: Section, arrival: Arrival) -> Steps[bool]:
        host = self._host
        moved = bool(arrival.redirects) and _may_be_a_landing(self._url, arrival.url)
        if moved or (arrival.page and is_titled_missing(arrival.page)):
            return True
        if section.pattern in host.honest:
            return False
        if section in host.probed or host.lies:
            return True
        if len(host.probed) < MAX_PROBES_OF_AN_HONEST_HOST:
            host.probed.append(section)
            return True
        for earlier in host.probed:
            yield from self._pretence(earlier)
        return host.lies

    def _pretence(self, section: Section) -> Steps[Pretence | None]:
        pretence: Pretence | None = yield Once(section, partial(self._probe, section))
        return pretence

    def _probe(self, section: Section) -> Steps[Pretence | None]:
        (first, word), (second, other_word) = section.made_up(1), section.made_up(2)
        glance = yield from follow(Request(first, self._first_method, self._trusted, hurry=True, last=True))
        if glance.reply.status in _MISSING:
            self._host.honest.add(section.pattern)
            return None
        if glance.reply.status in (401, 403, 429):
            return None
        one = glance if glance.method == "GET" else (yield from self._get(first))
        if not one.succeeded or not one.page or bot_wall(one.reply, one.page):
            return Pretence() if glance.succeeded and one.reply.status in _MISSING else None
        two = yield from self._get(second)
        if not two.succeeded or not two.page:
            return None
        home = yield from self._home()
        stencil = cut_stencil([(one.page, word), (two.page, other_word)], home.page if home.succeeded else None)
        self._host.honest.discard(section.pattern)
        # To ignore a query that means nothing to it is no lie.
        self._host.lies |= "?" not in section.pattern or stencil.says_missing
        lands = one.redirects and siblings.same_place(one.url, two.url) and not siblings.same_place(one.url, first)
        return Pretence(stencil, one.url if lands else None, word in one.url)

    def _get(self, url: str) -> Steps[Arrival]:
        return follow(Request(url, "GET", self._trusted, hurry=True))

    def _home(self) -> Steps[Arrival]:
        url = siblings.path_section(self._url).origin + "/"
        home: Arrival = yield Once(url, partial(self._get_home, url))
        return home

    def _get_home(self, url: str) -> Steps[Arrival]:
        arrival = yield from self._get(url)
        return structs.replace(arrival, reply=structs.replace(arrival.reply, body=b""))

    def _resemblance(self, arrival: Arrival, pretence: Pretence) -> str | None:
        """The evidence that the link is answered as a made-up address is."""
        if pretence.landing:
            if not arrival.redirects or not siblings.same_place(arrival.url, pretence.landing):
                return None
            if "?" not in arrival.url or arrival.url == pretence.landing or is_error_path(urls.path_of(arrival.url)):
                tidying = siblings.same_place(self._url, arrival.url) or siblings.is_within(arrival.url, self._url)
                return None if tidying else f"It redirects to {arrival.redirects[-1].url}, as a made-up address does"
        if pretence.stencil and arrival.page:
            share = likeness(arrival.page, f"{self._url} {arrival.url}", pretence.stencil)
            if share >= self._threshold:
                return f"It says 200, but is {share:.0%} like the page that a made-up address gets"
        return None

    def _says_missing(self, arrival: Arrival, pretence: Pretence) -> bool:
        if arrival.redirects and is_error_path(urls.path_of(arrival.url)):
            return True
        return pretence.stencil is not None and pretence.stencil.says_missing

    def _turns_an_id_away(self, arrival: Arrival) -> bool:
        to_home = siblings.is_home(arrival.url) and "?" not in arrival.url and not siblings.is_home(self._url)
        return to_home and siblings.query_names_a_page(self._url)

    def _weigh_path(self, arrival: Arrival, pretence: Pretence, evidence: str) -> Steps[Finding | None]:
        """A match can also mean that the host ignores the last part of the path, or shows one application for all."""
        if is_error_path(urls.path_of(self._url)) and not arrival.redirects:
            return None
        home = yield from self._home()
        if home.redirects and any(siblings.same_place(self._url, hop.url) for hop in home.redirects):
            return None
        says_missing = self._says_missing(arrival, pretence)
        names_the_page = self._names_the_page(pretence)
        if not says_missing or names_the_page:
            if (yield from self._parent_matters(arrival)):
                if names_the_page or (arrival.redirects and not siblings.is_home(arrival.url)):
                    return None
                return arrival.finding(Reason.POSSIBLE_SOFT_404, f"{evidence}, but the host may go by the id alone.")
            if not says_missing and (excuse := self._other_explanation(arrival, pretence, home, names_the_page)):
                return arrival.finding(Reason.POSSIBLE_SOFT_404, f"{evidence}, but {excuse}.")
        return arrival.finding(Reason.SOFT_404, f"{evidence}.")

    def _parent_matters(self, arrival: Arrival) -> Steps[bool]:
        section = siblings.parent_section(self._url)
        if section is None or (arrival.redirects and siblings.is_home(arrival.url)):
            return False
        pretence = yield from self._pretence(section)
        return pretence is None or self._resemblance(arrival, pretence) is None

    def _names_the_page(self, pretence: Pretence) -> bool:
        """Whether the page that all siblings get is titled after this link's own slug."""
        slug = unquote(urls.path_of(self._url)).rstrip("/").rpartition("/")[2].partition(".")[0]
        words = {word for word in words_of(slug.replace("_", " ")) if len(word) > 3} - {"page", "found", "error"}
        title = pretence.stencil.title_words if pretence.stencil else set()
        return bool(words) and 2 * len(words & title) > len(words)

    def _other_explanation(
        self, arrival: Arrival, pretence: Pretence, home: Arrival, names_the_page: bool
    ) -> str | None:
        page, stencil = arrival.page, pretence.stencil
        if pretence.landing:
            is_gate = pretence.carries_address or looks_like_sign_in(arrival.url)
            if page and not is_gate:
                is_form = page.password_field and page.has_fewer_words_than(_SIGN_IN_PAGE_WORDS)
                is_gate = is_form or (page.script_only and not siblings.is_home(arrival.url))
            return "it may be a gate that lets readers through" if is_gate else None
        if page is None or stencil is None:
            return None
        if names_the_page:
            return "the host may ignore the end of the path"
        if page.password_field and page.has_fewer_words_than(_SIGN_IN_PAGE_WORDS):
            return "that may be a sign-in page"
        is_shell = page.script_only or (page.scripts and page.empty_app_root)
        # A generator that has drawn the home page in advance has drawn every real page.
        if is_shell and page.generated and home.page and home.page.app_root and not home.page.empty_app_root:
            return None
        if is_shell or (page.scripts and page.app_root and not stencil.telling):
            return "a script may draw the real page"
        return None

    def _own_admission(self, arrival: Arrival) -> Finding | None:
        page = arrival.page
        if page is None or not is_titled_missing(page):
            return None
        asked = urls.path_of(self._url)
        if siblings.is_home(self._url) or any(is_error_path("/" + part) for part in asked.split("/")):
            return None
        if arrival.redirects and is_error_path(urls.path_of(arrival.url)):
            return arrival.finding(Reason.SOFT_404, f"It redirects to an error page, {arrival.redirects[-1].url}.")
        if any(pretence.stencil for _, pretence in self._suspects) or not page.has_fewer_words_than(200):
            return None
        return arrival.finding(Reason.POSSIBLE_SOFT_404, f"It says 200, but is titled “{page.title[:80]}”.")


def _may_be_a_landing(asked: str, reached: str) -> bool:
    """A redirect that keeps the page's name (to https, to another host or folder) gives no cause for suspicion."""
    name = urls.path_of(asked).rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    return not siblings.same_place(asked, reached) and (not name or name not in urls.path_of(reached).lower())
