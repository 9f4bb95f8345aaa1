"""Hugo's permalink patterns, and what it does to a path."""

import datetime as dt
import re
import unicodedata

from mendlink.extract.dates import first_date
from mendlink.sources.config import ConfigTable

_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)[-_ ]?(.*)")
_DATE_KEYS = ("date", "publishdate", "pubdate", "published", "lastmod", "modified")
_DATE_TOKENS = {"year": "%Y", "month": "%m", "monthname": "%B", "day": "%d", "weekday": "%w", "weekdayname": "%A"}
_GO_DATE_PARTS = {"2006": "%Y", "January": "%B", "Jan": "%b", "01": "%m", "02": "%d", "06": "%y"}


class HugoPermalinks:
    """`name` is that of a page's file or bundle, without its extension."""

    def __init__(self, config: ConfigTable) -> None:
        self._config = config
        self._date_keys = config.table("frontmatter").texts("date") or [":default"]

    def slug(self, name: str, front: ConfigTable) -> str:
        dated = _DATED_NAME.fullmatch(name) if ":filename" in self._date_keys else None
        return front.text("slug") or (dated[2] if dated else "")

    def filled(self, pattern: str, name: str, sections: list[str], front: ConfigTable) -> str:
        date, slug, title = self._date(name, front), self.slug(name, front), front.text("title")
        tokens = {token: date.strftime(shape) for token, shape in _DATE_TOKENS.items()}
        tokens |= {"yearday": str(date.timetuple().tm_yday), "1": str(date.month), "2": str(date.day)}
        tokens |= {"title": title, "slug": slug or title}
        tokens |= dict.fromkeys(("section", "sectionslug"), sections[0] if sections else "")
        tokens |= dict.fromkeys(("filename", "contentbasename"), name)
        tokens |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name)

        def value(token: re.Match[str]) -> str:
            if token[1] in ("sections", "sectionslugs"):
                return "/".join(_sliced(sections, token[2] or ":"))
            if token[1] in tokens:
                return tokens[token[1]]
            return re.sub("|".join(_GO_DATE_PARTS), lambda part: date.strftime(_GO_DATE_PARTS[part[0]]), token[1])

        return re.sub(r":([A-Za-z0-9]+)(?:\[([\w:]{1,12})\])?", value, pattern)

    def tidy(self, path: str) -> str:
        """Hugo keeps letters, digits and a few marks, and makes one hyphen of white space."""
        if self._config.flag("removePathAccents"):
            path = "".join(each for each in unicodedata.normalize("NFD", path) if not unicodedata.combining(each))
        path = re.sub(r"[^\w\s./\\#+~@-]", lambda odd: odd[0] if unicodedata.category(odd[0])[0] == "M" else "", path)
        path = "/".join(re.sub(r"-?\s[\s-]*", "-", part.strip()) for part in path.split("/"))
        return path if self._config.flag("disablePathToLower") else path.lower()

    def _date(self, name: str, front: ConfigTable) -> dt.datetime:
        values: list[object] = []
        for key in self._date_keys:
            values += [name[:10]] if key == ":filename" else map(front.get, _DATE_KEYS if key == ":default" else [key])
        return first_date(values) or dt.datetime.min


def _sliced(names: list[str], written: str) -> list[str]:
    first, colon, last = written.partition(":")
    return names[_index(first) : _index(last)] if colon else names[_index(first) :][:1]


def _index(written: str) -> int | None:
    return int(written) if written.isdecimal() else -1 if written == "last" else None
