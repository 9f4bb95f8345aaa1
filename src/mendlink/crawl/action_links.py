"""The links that their page shows to be actions, although their addresses do not. No I/O."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum, auto

from msgspec import structs

from mendlink import urls
from mendlink.judge.actions import action_urls
from mendlink.judge.actions.words import AMBIGUOUS, CHANGING, DESTRUCTIVE, READING, SIGN_OUT, is_noun, words_in
from mendlink.model import Content, Finding, Kind, Occurrence, Reason, Scanned, Target
from mendlink.urls.media import may_be_a_page
from mendlink.urls.sessions import without_session_id

_BUTTON_WORDS, _COMMAND_WORDS = 3, 6  # The most in a button's text, and in one that begins with a verb.


class PageView(Enum):
    """Whose view of the page it is."""

    ANONYMOUS = auto()  # There are no credentials.
    VISITOR = auto()  # The page was read without the credentials, but its links may get them.
    MEMBER = auto()


def with_actions_skipped(
    scanned: Scanned, content: Content, view: PageView, concerns: Callable[[str], bool]
) -> Scanned:
    """Only the links that `concerns` passes are looked at. They are skipped on this page, and not for good: a page that
    is taken for an action here is still read if another links to it plainly."""
    places: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True):
        if occurrence.kind is Kind.LINK and target.finding is None:
            places[_page_of(target.url)].append(occurrence)
    page = _page_of(scanned.document.source)
    links = {url: found for url, found in places.items() if url != page and concerns(url)}
    causes = dict(_by_markup(links, content, view))
    if view is not PageView.ANONYMOUS:
        causes = dict(_by_label(links, page)) | causes
    if not causes:
        return scanned

    def skipped(target: Target) -> Target:
        cause = None if target.finding else causes.get(_page_of(target.url))
        detail = f"It was not requested, because {cause}."
        return Target(target.url, Finding(Reason.POSSIBLE_ACTION, detail)) if cause else target

    return structs.replace(scanned, targets=list(map(skipped, scanned.targets)))


def _page_of(url: str) -> str:
    return without_session_id(url.partition("#")[0], likely_too=True)


def _by_markup(links: dict[str, list[Occurrence]], content: Content, view: PageView) -> Iterator[tuple[str, str]]:
    for url, places in links.items():
        warns = any(place.written in content.with_warning for place in places)
        if warns and (view is not PageView.ANONYMOUS or _picks_a_record(url)):
            yield url, "the page warns those who click it"
        elif view is not PageView.ANONYMOUS and any(place.written in content.nofollow for place in places):  # noqa: SIM102
            # Forges and wikis mark the links that their users write, and those to missing pages, in this way too.
            if view is PageView.MEMBER or _picks_a_record(url):
                yield url, "the page marks it nofollow"


def _by_label(links: dict[str, list[Occurrence]], page: str) -> Iterator[tuple[str, str]]:
    """A record's page is linked by its title. What is done to records is linked by one short label, in any language."""
    of_the_page = action_urls.record_ids(page)
    rows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for url, places in links.items():
        labels = {place.text for place in places}
        label = max(labels, key=len)
        words, path = words_in(label), words_in(urls.path_of(url))
        if _is_command(label, url):
            yield url, f"its text, “{label}”, names an action"
        elif not _may_be_a_button(words, url):
            continue
        elif not words:
            yield url, "it is an icon with no text"
        elif of_the_page and action_urls.record_ids(url) == of_the_page and _shape(url) != _shape(page):
            if not is_noun(words[-1]):
                yield url, "it may do something to the record that the page shows"
        elif len(labels) == 1 and f"{words[-1]}s" not in path:  # "Invoice" names each of `/invoices/`.
            rows[label, _shape(url)].append(url)
    for alike in rows.values():
        if len(alike) > 1:
            yield from ((url, "it looks like a button that each row of a list has") for url in alike)


def _may_be_a_button(words: list[str], url: str) -> bool:
    is_short = len(words) <= _BUTTON_WORDS and READING.isdisjoint(words[:1])
    return is_short and _picks_a_record(url) and may_be_a_page(url)


def _is_command(label: str, url: str) -> bool:
    words = words_in(label)
    if not 0 < len(words) <= _COMMAND_WORDS or (
        len(words) > 1 and action_urls.is_titled_page(url) and _is_slug(words, url)
    ):
        return False
    if (
        SIGN_OUT.fullmatch(label)
        or words[0] in DESTRUCTIVE
        or (len(words) <= _BUTTON_WORDS and words[-1] in DESTRUCTIVE)
    ):
        return True
    if words[0] in CHANGING:
        return not action_urls.is_titled_page(url)
    return words[0] in AMBIGUOUS - READING and len(words) == 1 and _picks_a_record(url)


def _is_slug(words: list[str], url: str) -> bool:
    return words_in(urls.path_of(url).rstrip("/").rpartition("/")[2])[:1] == words[:1]


def _picks_a_record(url: str) -> bool:
    return "?" in url or bool(action_urls.record_ids(url))


def _shape(url: str) -> str:
    """The address without what picks the record."""
    ids = action_urls.record_ids(url)
    path, _, query = urls.target_of(url).partition("?")
    names = [pair.partition("=")[0] for pair in query.split("&")]
    return "/".join("" if name in ids else name for name in path.split("/")) + "?" + "&".join(names)
