"""When a document was written, and in which language."""

import datetime as dt
import re
from collections.abc import Iterable

from mendlink.lazy_regex import lazy_regex

# Exporters write zeros, or the start of the Unix epoch, for "no date"; the web is younger than both.
_FIRST_YEAR = 1980
_NUMERIC = lazy_regex(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)")
_IN_NAME = lazy_regex(r"(?:^|/)((?:19|20)\d\d)(?:[-/](\d\d)[-/](\d\d)(?!\d)|/(\d\d)(?=/.))")
_IN_WORDS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_LANGUAGE = lazy_regex(r"([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{2,8})*)")


def first_date(values: Iterable[object]) -> dt.datetime | None:
    """The first value that is a date, in UTC unless it has a zone. `01/02/2024` could be two days, so it is none."""
    for value in values:
        date = _parse(value.strip()) if isinstance(value, str) and 0 < len(value) < 100 else None
        if date and _FIRST_YEAR <= date.year < dt.MAXYEAR:
            return date if date.tzinfo else date.replace(tzinfo=dt.UTC)
    return None


def date_in_name(path: str) -> dt.datetime | None:
    """The date of `2008-05-01-tides.md`, `2008-05-01-tides/index.md` or `2008/05/01/tides.html`. That of
    `2008/05/tides.html` is the first of the month."""
    found = reversed(_IN_NAME.findall(path))
    return first_date(f"{year}-{month or only_month}-{day or '01'}" for year, month, day, only_month in found)


def language_of(value: object) -> str | None:
    """A language tag such as `pt-BR`, however its case and separator were written."""
    found = _LANGUAGE.fullmatch(value.strip()) if isinstance(value, str) else None
    return found[1].lower() + found[2].replace("_", "-") if found else None


def _parse(text: str) -> dt.datetime | None:
    try:
        return dt.datetime.fromisoformat(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text))
    except ValueError:
        pass
    try:
        if found := _NUMERIC.match(text):
            return dt.datetime(int(found[1]), int(found[2]), int(found[3]))
        # The parser of RFC 822 dates would make 2000 of the junk year -0001.
        if ":" in text and " -000" not in text[:-5]:
            from email.utils import parsedate_to_datetime

            return parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    for shape in _IN_WORDS:
        try:
            return dt.datetime.strptime(text.replace(",", ""), shape)
        except ValueError:
            continue
    return None
