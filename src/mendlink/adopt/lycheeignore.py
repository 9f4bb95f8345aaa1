"""`.lycheeignore`: a regular expression a line, in Rust's syntax, searched for in each URL."""

import re

from mendlink.adopt.rust_regex import translate
from mendlink.extract.decoding import decode_strictly
from mendlink.model import MendlinkError

FILE = ".lycheeignore"
MAX_BYTES = 1 << 20


def patterns() -> tuple[str, ...]:
    """The lines of the working folder's file, as Python expressions to add to `exclude`."""
    found = []
    for number, line in enumerate(_text().splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            found.append(re.compile(translate(line)).pattern)
        except (re.error, ValueError, OverflowError, RecursionError) as error:
            why = error.msg if isinstance(error, re.error) else error
            advice = "; for any text, write .* and not *" if line.startswith("*") else ""
            message = f"{FILE}:{number}: cannot use {line[:200]!r} as a regular expression: {why}{advice}"
            raise MendlinkError(message) from None
    return tuple(found)


def _text() -> str:
    try:
        with open(FILE, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise MendlinkError(f"{FILE}: it may hold at most 1 MB")
        return decode_strictly(data)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise MendlinkError(f"{FILE}: cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise MendlinkError(f"{FILE}: it is not UTF-8; save it as that") from None
