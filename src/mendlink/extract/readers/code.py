"""Source code: the URLs in comments and docstrings. Those in other strings are mostly endpoints and test data."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String

from mendlink.extract.bare_urls import find_urls, is_pattern
from mendlink.extract.formats import extension_of
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines
from mendlink.model import Content, Occurrence

# Pygments gives these extensions to another language, or to none.
_READ_AS = {".r": ".R", ".m": ".mm", ".h": ".cpp", ".pl": ".perl", ".pm": ".perl", ".fs": ".fsi", ".kts": ".kt"}


def extract_comments(text: str, source: str) -> Content:
    """The extension of `source` says which language it is."""
    if "://" not in text:
        return Content()
    lines, comments = Lines(text), list(_comments(text, _lexer(extension_of(source))))
    found = [
        Occurrence(source, *lines.position(at), url)
        for start, end in comments
        for at, url in find_urls(text, start, start + len(text[start:end].rstrip().removesuffix("*/")))
        if not is_pattern(url)
    ]
    return IgnoredLines(text, comments).applied_to(Content(found))


@cache
def _lexer(extension: str) -> Lexer:
    return get_lexer_for_filename("name" + _READ_AS.get(extension, extension))


def _comments(text: str, lexer: Lexer) -> Iterator[tuple[int, int]]:
    # Lexers expect each line to end with a line feed. This gives them that, and moves nothing.
    tokens = lexer.get_tokens_unprocessed(text.replace("\r\n", " \n").replace("\r", "\n") + "\n")
    end = 0
    # Some lexers cut a comment at each slash.
    for is_comment, run in groupby(tokens, key=lambda token: _is_prose(token[1])):
        start, end = end, end + sum(len(value) for _, _, value in run)
        if is_comment:
            yield start, min(end, len(text))


@cache
def _is_prose(kind: tuple[str, ...]) -> bool:
    return kind in String.Doc or (kind in Comment and kind not in Comment.Preproc and kind not in Comment.PreprocFile)
