"""Link texts and a document's opening words, with white space collapsed and length limited."""

MAX_LINK_TEXT = 200
OPENING_LENGTH = 2000


def link_text(text: str) -> str:
    return " ".join(text[: 4 * MAX_LINK_TEXT].split())[:MAX_LINK_TEXT]


def opening(text: str) -> str:
    return " ".join(text.split(None, OPENING_LENGTH // 2)[: OPENING_LENGTH // 2])[:OPENING_LENGTH]
