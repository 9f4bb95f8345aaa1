"""How like a host's answer for made-up addresses a page is."""

import re
from collections.abc import Iterable
from urllib.parse import unquote_plus

from msgspec import Struct

from mendlink.extract.page import Page
from mendlink.extract.words import count_words, words_of
from mendlink.judge.wording import says_it_does_not_exist, says_missing
from mendlink.lazy_regex import lazy_regex

_LONGEST_ERROR_WORDS = 150
_TEASER_WORDS = 80
_LABEL_WORDS = 5
_TITLE, _MEDIA = "\0title ", "\0media "
# Clocks, counters and request ids change between any two answers, even if both probes happened to agree.
_NOISE = lazy_regex(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b\d+(?:[:.]\d+)+\b|\b[0-9a-f]{16,}\b")


class ErrorPageSignature(Struct, frozen=True):
    """What a host says for a missing page.

    `stable` holds the blocks that both probes share, and `distinctive` those that the site's template lacks.
    `address_contexts` are the texts around each place where the asked address is repeated. `changing` is the number
    of words that differ from one answer to the next. `error_texts` are the distinctive blocks that say "missing".
    `repeats_name` says that the asked name is used as a real page would use it, and not quoted as an address.
    """

    stable: frozenset[str]
    distinctive: frozenset[str]
    address_contexts: frozenset[tuple[str, str]]
    changing: int
    title_changes: bool
    error_texts: frozenset[str]
    repeats_name: bool

    @property
    def own_texts(self) -> list[str]:
        """All that it says beyond the site's template, without the address."""
        return [*self.distinctive, *map(" ".join, self.address_contexts)]

    @property
    def is_titled_by_name(self) -> bool:
        """Whether its title holds the asked name, as that of a wiki's missing page does."""
        return any(before.startswith(_TITLE) for before, _ in self.address_contexts)

    @property
    def title_words(self) -> set[str]:
        return {
            word for block in self.distinctive if block.startswith(_TITLE) for word in words_of(block[len(_TITLE) :])
        }


def signature_of(probes: list[tuple[Page, str]], home: Page | None) -> ErrorPageSignature:
    """`probes` are two answers, each with the made-up word that was asked for; `home` shows the site's template."""
    plain, address_contexts = [], []
    for page, word in probes:
        blocks = _blocks(page)
        plain.append({block for block in blocks if word not in block})
        address_contexts.append({_around(block, word) for block in blocks if word in block})
    stable, shared_address_contexts = plain[0] & plain[1], address_contexts[0] & address_contexts[1]
    changing = max(
        _weight(blocks - stable)
        + _weight(f"{before} {after} a b c d" for before, after in own - shared_address_contexts)
        for blocks, own in zip(plain, address_contexts, strict=True)
    )
    distinctive = stable - _blocks(home) if home else stable
    texts = (
        [*distinctive, *map(" ".join, shared_address_contexts)] if _weight(distinctive) < _LONGEST_ERROR_WORDS else []
    )
    page, word = probes[0]
    return ErrorPageSignature(
        frozenset(stable),
        frozenset(distinctive),
        frozenset(shared_address_contexts),
        changing,
        any(block.startswith(_TITLE) for block in plain[0] - stable),
        frozenset(filter(_is_error_text, texts)),
        any(re.search(rf"(?<![/=]){word}", block) and len(block) > len(word) + 5 for block in page.blocks),
    )


def likeness(page: Page, url: str, signature: ErrorPageSignature) -> float:
    """From 0 to 1: how much of the error page's own text is here, and how little else."""
    blocks = _blocks(page)
    address = set(name_words(f"{unquote_plus(url)} {url}"))
    others = {block for block in blocks - signature.stable if not _repeats_address(block, address, signature)}
    if not signature.title_changes and any(block.startswith(_TITLE) for block in others):
        return 0.0
    expected = signature.distinctive or signature.stable
    same_heading = not page.heading or _NOISE.sub("", page.heading.lower()).strip() in signature.stable
    if signature.error_texts and signature.error_texts <= blocks and same_heading and not signature.title_changes:
        # The title and error text match. Allow for rotating blocks, such as related posts, that both probes shared.
        allowance, expected = max(1.5 * signature.changing, _TEASER_WORDS), expected & blocks
    else:
        allowance = 1.5 * signature.changing  # Parts that change also vary in length.
    own, lacking = max(0.0, _weight(others) - allowance), _weight(expected - blocks)
    whole = min(_weight(expected), _LONGEST_ERROR_WORDS) or 1
    return max(0.0, whole - lacking) / (whole + own)


def shows_its_address(page: Page, name: str, signature: ErrorPageSignature) -> bool:
    """Whether it has a short text with its own name or date, where a made-up address gets none with the made-up name.

    The host has then understood the address, however little else differs: a calendar names the month.
    """
    wanted = {word for word in name_words(name) if len(word) > 2}
    if not wanted or signature.address_contexts:
        return False
    labels = (words_of(block.removeprefix(_TITLE)) for block in _blocks(page) - signature.stable)
    return any(len(words) <= _LABEL_WORDS and 2 * len(wanted.intersection(words)) > len(wanted) for words in labels)


def name_words(text: str) -> list[str]:
    """A wiki has underscores in an address where it has spaces in a title."""
    return words_of(text.replace("_", " "))


def _is_error_text(text: str) -> bool:
    return not text.startswith(_MEDIA) and (says_missing(text) or says_it_does_not_exist(text))


def _blocks(page: Page) -> set[str]:
    texts = (_NOISE.sub("", text).strip() for text in [_TITLE + page.title.lower(), *map(str.lower, page.blocks)])
    return {text for text in texts if text} | {_MEDIA + address.lower().partition("?")[0] for address in page.media}


def _weight(blocks: Iterable[str]) -> int:
    return sum(3 if block.startswith(_MEDIA) else count_words(block.removeprefix(_TITLE)) for block in blocks)


def _around(block: str, word: str) -> tuple[str, str]:
    """The text before and after the run of address characters that holds the word."""
    before, after = block[: block.index(word)], block[block.rindex(word) + len(word) :]
    address = "abcdefghijklmnopqrstuvwxyz0123456789/:.?=&%-_~"
    return before.rstrip(address), after.lstrip(address)


def _repeats_address(block: str, address: set[str], signature: ErrorPageSignature) -> bool:
    return any(
        block.startswith(before)
        and block.endswith(after)
        and address.issuperset(name_words(block[len(before) : len(block) - len(after)]))
        for before, after in signature.address_contexts
    )
