"""Which link of a built page each link of one of its sources became. No I/O."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import cycle
from typing import NamedTuple
from urllib.parse import unquote

from mendlink import urls
from mendlink.model import Kind, Occurrence
from mendlink.sources.built_output.wording import LinkedText, destination_of, letters_in, unresolved_name, words_in


class Side(NamedTuple):
    """`leads_to` gives the built file that a link leads to, where that is known."""

    document: LinkedText
    leads_to: Mapping[Occurrence, str]
    is_source: bool


# What two links must share. One without it gives a false value.
_Key = Callable[[Side, Occurrence], Hashable]


def _text(side: Side, link: Occurrence) -> Hashable:
    return link.kind is Kind.EMBED, letters_in(link.text)


def _written(side: Side, link: Occurrence) -> Hashable:
    return unquote(link.written) if "%" in link.written else link.written


def _as_anchor(side: Side, link: Occurrence) -> Hashable:
    return link.written if side.is_source else unresolved_name(link)


def _end(side: Side, link: Occurrence) -> Hashable:
    return destination_of(link.written).end


def _file(side: Side, link: Occurrence) -> Hashable:
    return (file := side.leads_to.get(link)) and (file, destination_of(link.written).anchor)


def _asset(side: Side, link: Occurrence) -> Hashable:
    """A bundler puts a hash after the name."""
    return link.kind is Kind.EMBED and tuple(words_in(link.written.rpartition("/")[2])[:1])


def _image_name(side: Side, link: Occurrence) -> Hashable:
    return link.kind is Kind.EMBED and link.written.replace(":", "/").rpartition("/")[2]


def _before(side: Side, link: Occurrence) -> Hashable:
    words = side.document.context(link).before
    return words and (link.kind is Kind.EMBED, words)


def _after(side: Side, link: Occurrence) -> Hashable:
    return side.document.context(link).after


def _no_text(side: Side, link: Occurrence) -> Hashable:
    """The build gives such a link the title of its target."""
    return not (side.is_source and link.text)


class _Rule(NamedTuple):
    keys: tuple[_Key, ...]
    by_context: bool = False  # It pairs links whose destinations may have nothing in common.
    check_folders: bool = False


# Surest first. Each rule sees only the links that those before it left.
_RULES = [
    _Rule((_written, _text)),
    _Rule((_end, _text), check_folders=True),
    _Rule((_file, _text)),
    _Rule((_as_anchor,)),
    _Rule((_end, _before), by_context=True),
    _Rule((_text, _before), by_context=True),
    _Rule((_text, _after), by_context=True),
    _Rule((_written,)),
    _Rule((_file,)),
    _Rule((_image_name, _no_text), check_folders=True),
    _Rule((_asset, _text), by_context=True),
    _Rule((_no_text, _before), by_context=True),
]


def pair_links(
    source: Side, page: Side, free: Iterable[Occurrence], *, by_context: bool
) -> dict[Occurrence, Occurrence]:
    """`free` are the page's links that no other source has. Without `by_context`, destinations must be alike."""
    ours, theirs = dict.fromkeys(source.document.links), dict.fromkeys(free)
    pairs: dict[Occurrence, Occurrence] = {}

    for rule in _RULES:
        links = [link for link in ours if not rule.by_context or (by_context and not urls.has_web_scheme(link.written))]
        for link, copy in _pairs(source, page, links, list(theirs), rule.keys):
            if not rule.check_folders or _has_same_folders(link, copy, page):
                pairs[link] = copy
                del ours[link]
                theirs.pop(copy, None)
    return pairs


def _pairs(
    source: Side, page: Side, ours: list[Occurrence], theirs: list[Occurrence], keys: tuple[_Key, ...]
) -> Iterator[tuple[Occurrence, Occurrence]]:
    """One key at a time, so that the costly ones are worked out for few links."""
    if not ours or not theirs:
        return
    if keys:
        our_groups = _grouped(source, ours, keys[0])
        their_groups = _grouped(page, theirs, keys[0]) if our_groups else {}
        for key, links in our_groups.items():
            yield from _pairs(source, page, links, their_groups.get(key, []), keys[1:])
    elif len({link.written for link in ours}) == 1 == len({link.written for link in theirs}):
        yield from zip(ours, cycle(theirs))
    elif len(ours) == len(theirs) and all(map(_ends_alike, ours, theirs)):
        yield from zip(ours, theirs, strict=True)


def _grouped(side: Side, links: list[Occurrence], key: _Key) -> dict[Hashable, list[Occurrence]]:
    groups = defaultdict(list)
    for link in links:
        if value := key(side, link):
            groups[value].append(link)
    return groups


def _ends_alike(link: Occurrence, copy: Occurrence) -> bool:
    ours, theirs = destination_of(link.written).names, destination_of(copy.written).names
    return theirs[-len(ours) :] == ours


def _has_same_folders(link: Occurrence, copy: Occurrence, page: Side) -> bool:
    """A menu's link to `guide/install` is not what became of one to `old/install`."""
    names = destination_of(link.written).names
    if urls.has_web_scheme(link.written):
        return bool(names) and _ends_alike(link, copy)
    reached = destination_of(page.leads_to.get(copy, "")).names
    return not names or _ends_alike(link, copy) or reached[-len(names) :] == names
