"""Counting words, and the words that are kept of a document."""

from mendlink.lazy_regex import lazy_regex

MAX_LINK_TEXT = 200
OPENING_LENGTH = 2000

# These scripts put no spaces between words; two of their characters say about as much as one word.
_WORD = lazy_regex(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{1,2}|\w+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def link_text(text: str) -> str:
    return " ".join(text[: 4 * MAX_LINK_TEXT].split())[:MAX_LINK_TEXT]


def opening(text: str) -> str:
    # Prose has little spare white space, so its start is nearly always enough.
    if len(start := " ".join(text[: OPENING_LENGTH + 200].split())) >= OPENING_LENGTH:
        return start[:OPENING_LENGTH]
    return " ".join(text.split(None, OPENING_LENGTH // 2)[: OPENING_LENGTH // 2])[:OPENING_LENGTH]
