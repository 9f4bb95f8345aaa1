"""The links that their page shows to be actions, although their addresses do not. No I/O."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import structs

from mendlink import urls
from mendlink.judge.actions import addresses
from mendlink.judge.actions.words import CHANGING, DESTRUCTIVE, READING, words_in
from mendlink.model import Content, Finding, Kind, Occurrence, Reason, Scanned, Target

_LABEL_WORDS = 3
_SIGNS_OUT = re.compile(
    r"(?i)(?:log|sign) ?(?:out|off)|abmelden|(?:se )?d[ée]conne\w+|cerrar sesión|выйти|ログアウト|退出"
)


def with_actions_skipped(
    scanned: Scanned, content: Content, *, signed_in: bool, concerns: Callable[[str], bool]
) -> Scanned:
    """Only the links that `concerns` passes are looked at. They are skipped on this page, and not for good: a page that
    is taken for an action here is still read if another links to it plainly."""
    places: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True):
        if occurrence.kind is Kind.LINK and target.finding is None:
            places[target.url.partition("#")[0]].append(occurrence)
    page = scanned.document.source
    links = {url: found for url, found in places.items() if url != page and concerns(url)}
    causes = dict(_by_markup(links, content, signed_in))
    if signed_in:
        causes = dict(_by_label(links, page)) | causes
    if not causes:
        return scanned

    def skipped(target: Target) -> Target:
        cause = None if target.finding else causes.get(target.url.partition("#")[0])
        detail = f"It was not requested, because {cause}."
        return Target(target.url, Finding(Reason.POSSIBLE_ACTION, detail)) if cause else target

    return structs.replace(scanned, targets=list(map(skipped, scanned.targets)))


def _by_markup(links: dict[str, list[Occurrence]], content: Content, signed_in: bool) -> Iterator[tuple[str, str]]:
    for url, places in links.items():
        warns = any(place.written in content.with_warning for place in places)
        if warns and (signed_in or "?" in url or addresses.record_ids(url)):
            yield url, "the page warns those who click it"
        elif signed_in and any(place.written in content.nofollow for place in places):
            yield url, "the page marks it nofollow"


def _by_label(links: dict[str, list[Occurrence]], page: str) -> Iterator[tuple[str, str]]:
    """A record's page is linked by its title. What is done to records is linked by one short label, in any language."""
    of_the_page = addresses.record_ids(page)
    rows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for url, places in links.items():
        labels = {place.text for place in places}
        label, ids = max(labels, key=len), addresses.record_ids(url)
        words = words_in(label)
        if _SIGNS_OUT.fullmatch(label):
            yield url, "it would end the session"
        elif len(words) > _LABEL_WORDS or not READING.isdisjoint(words) or not (ids or "?" in url):
            continue
        elif not DESTRUCTIVE.isdisjoint(words) or (len(words) == 1 and words[0] in CHANGING):
            yield url, "its text names an action"
        elif ids and ids == of_the_page and _shape(url) != _shape(page):
            yield url, "it may do something to the record that the page shows"
        elif len(labels) == 1:
            rows[label, _shape(url)].append(url)
    for alike in rows.values():
        if len(alike) > 1:
            yield from ((url, "it looks like a button that each row of a list has") for url in alike)


def _shape(url: str) -> str:
    """The address without what picks the record."""
    ids = addresses.record_ids(url)
    path, _, query = urls.target_of(url).partition("?")
    names = [pair.partition("=")[0] for pair in query.split("&")]
    return "/".join("" if name in ids else name for name in path.split("/")) + "?" + "&".join(names)
