"""Deciding whether a page that says 200 is what the host shows for any missing page."""

from msgspec import structs

from mendlink.judge import excuses, siblings, urls
from mendlink.judge.exchange import Steps
from mendlink.judge.likeness import likeness
from mendlink.judge.page import words_of
from mendlink.judge.probes import Pretence, Prober
from mendlink.judge.redirects import Arrival
from mendlink.judge.siblings import Section
from mendlink.judge.wording import is_error_path, is_titled_missing, says_missing, speaks_of_a_page
from mendlink.model import Finding, Reason

_ERROR_PAGE_WORDS = 200
_WORDED_AS_AN_ERROR = "It is worded as an error page."
_UNLIKE_HOME = "The host gives this page for a made-up address at its root, and its home page can be told from it."


class Inquiry:
    """The case of one link: first `needs_page`, then `decide`."""

    def __init__(self, url: str, prober: Prober) -> None:
        self._url, self._prober = url, prober
        self._suspects: list[tuple[Section, Pretence]] = []

    def needs_page(self, arrival: Arrival) -> Steps[bool]:
        """Probes as far as the link gives cause. True if its own page must be seen to decide."""
        moved = bool(arrival.redirects) and _may_be_a_landing(self._url, arrival.url)
        gives_cause = moved or (arrival.page is not None and is_titled_missing(arrival.page))
        by_query = siblings.query_section(self._url)
        by_path = None if siblings.is_home(self._url) else siblings.path_section(self._url)
        for section in filter(None, (by_query, by_path)):
            if not gives_cause and not (yield from self._prober.may_probe(section)):
                break
            pretence = yield from self._prober.pretence(section)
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
                return (yield from self._weigh_path(arrival, section, pretence, evidence))
            if _admits_plainly(arrival, pretence):
                return _soft_404(arrival, evidence, _WORDED_AS_AN_ERROR)
            if self._turns_an_id_away(arrival):
                return arrival.finding(Reason.SOFT_404, f"{evidence}.")
            if siblings.query_names_a_page(self._url):
                doubt = _in_doubt(arrival, evidence, "the host may ignore the query")
        return doubt or self._own_admission(arrival)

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
            if share >= self._prober.settings.soft_404_threshold:
                return f"It says 200, but is {share:.0%} like the page that a made-up address gets"
        return None

    def _turns_an_id_away(self, arrival: Arrival) -> bool:
        to_home = siblings.is_home(arrival.url) and "?" not in arrival.url and not siblings.is_home(self._url)
        return to_home and siblings.query_names_a_page(self._url)

    def _weigh_path(
        self, arrival: Arrival, section: Section, pretence: Pretence, evidence: str
    ) -> Steps[Finding | None]:
        """A match can also mean that the host ignores the last part of the path, or shows one application for all."""
        name, stencil = excuses.name_of(self._url), pretence.stencil
        assert stencil is not None
        home = yield from self._prober.home(section.origin)
        is_home = any(siblings.same_place(self._url, hop.url) for hop in home.redirects)
        is_the_error_page = not arrival.redirects and is_error_path(urls.path_of(self._url), certainly=True)
        if is_home or is_the_error_page or (excuses.is_named_as_home(self._url) and not stencil.telling):
            return None
        if _admits_plainly(arrival, pretence):
            return _soft_404(arrival, evidence, _WORDED_AS_AN_ERROR)
        if (yield from self._goes_by_an_id(arrival)):
            if arrival.redirects or excuses.is_titled_after(name, stencil):
                return None
            return _in_doubt(arrival, evidence, "the host may go by the id alone")
        if not arrival.reply.is_html and not stencil.admissions:
            return None
        excuse = None
        if pretence.landing and not stencil.admissions:
            excuse = excuses.excuse_for_landing(arrival)
        elif arrival.page and not stencil.admissions:
            excuse = excuses.excuse_in_place(self._url, arrival.page, stencil, home.page)
        if excuse:
            return _in_doubt(arrival, evidence, excuse)
        is_unlike_home = home.succeeded and not pretence.landing and (yield from self._is_site_wide(arrival, section))
        return _soft_404(arrival, evidence, _UNLIKE_HOME if is_unlike_home else "")

    def _is_site_wide(self, arrival: Arrival, section: Section) -> Steps[bool]:
        """A section's pages may be alike by design, as a calendar's are; the site's error page is the same anywhere."""
        at_the_root = section if section.pattern.startswith("/{}") else Section(section.origin, "/{}")
        other = yield from self._prober.pretence(at_the_root)
        return bool(other and other.stencil and other.stencil.telling and self._resemblance(arrival, other))

    def _goes_by_an_id(self, arrival: Arrival) -> Steps[bool]:
        """Whether another id before the slug gives another answer."""
        section = siblings.id_section(self._url)
        if section is None or (arrival.redirects and siblings.is_home(arrival.url)):
            return False
        pretence = yield from self._prober.pretence(section)
        return pretence is None or self._resemblance(arrival, pretence) is None

    def _own_admission(self, arrival: Arrival) -> Finding | None:
        """For a page that is titled as an error, though made-up addresses are answered in another way."""
        page = arrival.page
        if page is None or siblings.is_home(self._url) or not is_titled_missing(page):
            return None
        is_about_the_error = says_missing(" ".join(words_of(urls.path_of(self._url).replace("_", " "))))
        if is_about_the_error or not page.has_fewer_words_than(_ERROR_PAGE_WORDS):
            return None
        if arrival.redirects and is_error_path(urls.path_of(arrival.url)):
            evidence = f"It redirects to an error page, {arrival.redirects[-1].url}"
            return _soft_404(arrival, evidence, _WORDED_AS_AN_ERROR)
        title = (page.title or page.heading)[:80]
        if siblings.names_a_picture(self._url):
            return _soft_404(arrival, f"Instead of the image comes a page titled “{title}”", _WORDED_AS_AN_ERROR)
        return arrival.finding(Reason.POSSIBLE_SOFT_404, f"It says 200, but is titled “{title}”.")


def _soft_404(arrival: Arrival, evidence: str, second_sign: str) -> Finding:
    return structs.replace(arrival.finding(Reason.SOFT_404, f"{evidence}."), second_sign=second_sign)


def _in_doubt(arrival: Arrival, evidence: str, excuse: str) -> Finding:
    return arrival.finding(Reason.POSSIBLE_SOFT_404, f"{evidence}; but {excuse}.")


def _admits_plainly(arrival: Arrival, pretence: Pretence) -> bool:
    """Whether the wording is that of an error page, and not of a real one that mentions some error."""
    if arrival.redirects and is_error_path(urls.path_of(arrival.url)):
        return True
    admissions = pretence.stencil.admissions if pretence.stencil else ()
    titled = arrival.page is not None and is_titled_missing(arrival.page)
    return bool(admissions) and (titled or any(map(speaks_of_a_page, admissions)))


def _may_be_a_landing(asked: str, reached: str) -> bool:
    """A redirect that keeps the page's name (to https, to another host or folder) gives no cause for suspicion."""
    name = excuses.name_of(asked).lower()
    return not siblings.same_place(asked, reached) and (not name or name not in urls.path_of(reached).lower())
