"""Deciding whether a page that says 200 is what the host shows for any missing page."""

from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.words import count_words, words_of
from mendlink.judge.evidence import Evidence
from mendlink.judge.exchange import Steps
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404 import doubts, sections
from mendlink.judge.soft404.evidence import (
    ErrorPageForImage,
    LikeErrorPage,
    LikeMadeUpAddress,
    LikeMadeUpAddressButInDoubt,
    PageForFile,
    SaysItDoesNotExist,
    SaysItDoesNotExistAsMadeUpAddress,
    SentToErrorPage,
    TitledAsError,
)
from mendlink.judge.soft404.likeness import ErrorPageSignature, likeness, shows_its_address
from mendlink.judge.soft404.probes import Prober, ProbeResult
from mendlink.judge.url_pattern import UrlPattern
from mendlink.judge.wording import (
    is_error_path,
    is_titled_missing,
    says_for_now,
    says_it_does_not_exist,
    says_missing,
    says_no_results,
    speaks_of_a_page,
)
from mendlink.model import Reason

_ERROR_PAGE_WORDS = 200
_OPENING_BLOCKS = 3


class Soft404Detector:
    """For one link: first `needs_page`, then `decide`."""

    def __init__(self, url: str, prober: Prober) -> None:
        self._url, self._prober = url, prober
        self._probed: list[tuple[UrlPattern, ProbeResult]] = []

    def needs_page(self, response: FinalResponse) -> Steps[bool]:
        """Probes as far as the link gives cause. True if its own page must be seen to decide."""
        moved = bool(response.redirects) and _may_be_a_landing(self._url, response.url)
        gives_cause = moved or (response.page is not None and is_titled_missing(response.page))
        by_query = sections.query_section(self._url)
        by_path = None if sections.is_home(self._url) else sections.path_section(self._url)
        for section in filter(None, (by_query, by_path)):
            if not gives_cause and not (yield from self._prober.may_probe(section)):
                break
            probe = yield from self._prober.probe(section)
            if probe is None:
                break
            self._probed.append((section, probe))
        return any(probe.landing is None or response.redirects for _, probe in self._probed)

    def decide(self, response: FinalResponse) -> Steps[Evidence | None]:
        """What is wrong with the page, if anything is."""
        doubt = None
        for section, probe in self._probed:
            resemblance = self._resemblance(response, probe)
            if resemblance is None:
                continue
            if "?" not in section.pattern:
                return (yield from self._weigh_path(response, section, probe, resemblance))
            if sections.is_search(self._url):
                # A search that finds nothing has worked, but some sites name their pages with `?q=` too.
                if probe.signature and any(map(speaks_of_a_page, probe.signature.error_texts)):
                    return LikeErrorPage(Reason.SOFT_404, resemblance)
            elif _is_worded_as_error(response, probe):
                return LikeErrorPage(Reason.SOFT_404, resemblance)
            elif self._sends_an_id_home(response):
                return LikeMadeUpAddress(Reason.SOFT_404, resemblance)
            elif sections.query_names_a_page(self._url):
                doubt = _in_doubt(resemblance, "the host may ignore the query")
        if sections.is_search(self._url):
            return doubt
        return (yield from self._by_its_own_words(response)) or doubt or self._by_its_title(response)

    def _resemblance(self, response: FinalResponse, probe: ProbeResult) -> str | None:
        """In which way the link is answered as a made-up address is."""
        if probe.landing:
            if not response.redirects or not sections.same_place(response.url, probe.landing):
                return None
            if "?" not in response.url or response.url == probe.landing or is_error_path(urls.path_of(response.url)):
                tidying = sections.same_place(self._url, response.url) or sections.is_within(response.url, self._url)
                return None if tidying else f"It redirects to {response.redirects[-1].url}, as a made-up address does"
        if probe.signature and response.page:
            share = likeness(response.page, f"{self._url} {response.url}", probe.signature)
            if share >= self._prober.settings.soft_404_threshold:
                shown = response.page.heading[:60]
                how = "It says 200, but" if not response.page.rendered else f"“{shown}”" if shown else "What it shows"
                return f"{how} is {share:.0%} like the page that a made-up address gets"
        return None

    def _sends_an_id_home(self, response: FinalResponse) -> bool:
        to_home = sections.is_home(response.url) and "?" not in response.url and not sections.is_home(self._url)
        return to_home and sections.query_names_a_page(self._url)

    def _weigh_path(
        self, response: FinalResponse, section: UrlPattern, probe: ProbeResult, resemblance: str
    ) -> Steps[Evidence | None]:
        """A match can also mean that the host ignores the last part of the path, or shows one application for all."""
        name, signature = doubts.name_of(self._url), probe.signature
        assert signature is not None
        home = yield from self._prober.home(section.origin)
        is_home = any(sections.same_place(self._url, hop.url) for hop in home.redirects)
        is_the_error_page = not response.redirects and is_error_path(urls.path_of(self._url), certainly=True)
        if is_home or is_the_error_page or (doubts.is_named_as_home(self._url) and not signature.distinctive):
            return None
        page = response.page
        if page and not response.redirects and shows_its_address(page, name, signature):
            return None
        if not doubts.leads_to_a_gate(self._url, response):
            if _is_worded_as_error(response, probe):
                return LikeErrorPage(Reason.SOFT_404, resemblance)
            if (yield from self._is_shell_for_a_file(response, section, signature)):
                return PageForFile(Reason.SOFT_404)
        if (yield from self._goes_by_an_id(response)):
            if response.redirects or doubts.is_titled_after(name, signature):
                return None
            return _in_doubt(resemblance, "the host may go by the id alone")
        if not response.reply.is_html and not signature.error_texts:
            return None
        if not response.redirects and any(map(says_no_results, signature.own_texts)):
            # In one folder this is an empty listing. For any address at all, it is a search in place of a 404.
            if (yield from self._is_site_wide(response, section)):
                return LikeMadeUpAddress(Reason.SOFT_404, resemblance)
            is_listing = any(map(says_no_results, signature.distinctive))
            return None if is_listing else _in_doubt(resemblance, "it may be a search that has found nothing")
        doubt = None
        if doubts.is_told_the_way_back(self._url, response) and not any(map(says_no_results, signature.own_texts)):
            doubt = doubts.GATE
        elif probe.landing and (not signature.error_texts or doubts.leads_to_a_gate(self._url, response)):
            doubt = doubts.doubt_about_redirect(self._url, response)
        elif page and not signature.error_texts:
            doubt = doubts.doubt_about_page(self._url, page, signature, home.page)
            if not doubt and (yield from self._may_be_a_listing(response, section, probe)):
                doubt = "it may be a listing that is empty"
        return _in_doubt(resemblance, doubt) if doubt else LikeMadeUpAddress(Reason.SOFT_404, resemblance)

    def _is_shell_for_a_file(
        self, response: FinalResponse, section: UrlPattern, signature: ErrorPageSignature
    ) -> Steps[bool]:
        page = response.page
        if not page or not page.scripts or response.redirects or not sections.is_surely_a_file(self._url):
            return False
        if not signature.distinctive:
            return page.app_root or page.script_only or page.drawn_by_script
        # Where the home page differs, a shell that only some addresses get may be a viewer for shared files.
        if not (page.script_only or page.empty_app_root) or sections.id_section(self._url):
            return False
        return (yield from self._is_site_wide(response, section))

    def _may_be_a_listing(self, response: FinalResponse, section: UrlPattern, probe: ProbeResult) -> Steps[bool]:
        """For a page that only one folder gives. Its name or words may tell, or the folder's own page, which lists."""
        page, signature = response.page, probe.signature
        if not page or not signature or response.redirects or sections.is_surely_a_file(self._url):
            return False
        if is_titled_missing(page) or (yield from self._is_site_wide(response, section)):
            return False
        if sections.names_a_listing(self._url) or any(map(says_for_now, signature.own_texts)):
            return True
        folder = yield from self._prober.whole_page(section.origin + section.pattern.partition("{}")[0])
        home = (yield from self._prober.home(section.origin)).page
        if not folder.succeeded or not folder.page or (home and home.title == page.title):
            return False
        return folder.page.title == page.title and self._resemblance(folder, probe) is None

    def _is_site_wide(self, response: FinalResponse, section: UrlPattern) -> Steps[bool]:
        if section.pattern.startswith("/{}"):
            return True
        probe = yield from self._prober.probe(UrlPattern(section.origin, "/{}"))
        return probe is not None and self._resemblance(response, probe) is not None

    def _by_its_own_words(self, response: FinalResponse) -> Steps[Evidence | None]:
        """For a wiki's missing page or revision, which bears the asked name and so is unlike any other."""
        page = response.page
        host_says_so = any(probe.signature and probe.signature.error_texts for _, probe in self._probed)
        if page is None or not (host_says_so or sections.query_names_a_page(self._url)) or self._is_about_errors():
            return None
        if not any(map(says_it_does_not_exist, page.blocks)):
            return None
        home = (yield from self._prober.home(urls.origin_of(self._url))).page
        template = set(home.blocks) if home else set()
        own = [block for block in page.blocks if block not in template]
        opening = [block for block in own if count_words(block) >= 3][:_OPENING_BLOCKS]
        words = next(filter(says_it_does_not_exist, opening), None)
        if words is None or sum(map(count_words, own)) > _ERROR_PAGE_WORDS:
            return None
        if words in page.title and not host_says_so:  # It may be the subject of a thread.
            return None
        signatures = [probe.signature for _, probe in self._probed if probe.signature]
        is_a_wiki = any(each.error_texts and each.is_titled_by_name for each in signatures)
        if doubts.has_title_of_its_own(self._url, page, home, signatures):
            return SaysItDoesNotExist(Reason.POSSIBLE_SOFT_404, words)
        if is_a_wiki:
            return SaysItDoesNotExistAsMadeUpAddress(Reason.SOFT_404, words)
        is_sure = sections.query_names_a_page(self._url) or is_titled_missing(page)
        return SaysItDoesNotExist(Reason.SOFT_404 if is_sure else Reason.POSSIBLE_SOFT_404, words)

    def _is_about_errors(self) -> bool:
        return says_missing(" ".join(words_of(unquote(urls.target_of(self._url)).replace("_", " "))))

    def _goes_by_an_id(self, response: FinalResponse) -> Steps[bool]:
        """Whether another id before the slug gives another answer."""
        section = sections.id_section(self._url)
        if section is None or (response.redirects and sections.is_home(response.url)):
            return False
        probe = yield from self._prober.probe(section)
        return probe is None or self._resemblance(response, probe) is None

    def _by_its_title(self, response: FinalResponse) -> Evidence | None:
        """For a page that is titled as an error, though made-up addresses are answered in another way."""
        page = response.page
        if page is None or sections.is_home(self._url) or not is_titled_missing(page):
            return None
        if self._is_about_errors() or not page.has_fewer_words_than(_ERROR_PAGE_WORDS):
            return None
        if response.redirects and is_error_path(urls.path_of(response.url)):
            return SentToErrorPage(Reason.SOFT_404, response.redirects[-1].url)
        if sections.names_a_picture(self._url):
            return ErrorPageForImage(Reason.SOFT_404, page.title or page.heading)
        return TitledAsError(Reason.POSSIBLE_SOFT_404, page.title or page.heading)


def _in_doubt(resemblance: str, doubt: str) -> Evidence:
    return LikeMadeUpAddressButInDoubt(Reason.POSSIBLE_SOFT_404, resemblance, doubt)


def _is_worded_as_error(response: FinalResponse, probe: ProbeResult) -> bool:
    """Whether the wording is that of an error page, and not of a real one that mentions some error."""
    if response.redirects and is_error_path(urls.path_of(response.url)):
        return True
    error_texts = probe.signature.error_texts if probe.signature else ()
    titled = response.page is not None and is_titled_missing(response.page)
    return bool(error_texts) and (titled or any(map(speaks_of_a_page, error_texts)))


def _may_be_a_landing(asked: str, reached: str) -> bool:
    """A redirect that keeps the page's name (to https, to another host or folder) gives no cause for suspicion."""
    name = doubts.name_of(asked).lower()
    return not sections.same_place(asked, reached) and (not name or name not in urls.path_of(reached).lower())
