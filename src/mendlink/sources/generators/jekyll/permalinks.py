"""The addresses that Jekyll gives to posts, pages and the documents of collections."""

import datetime as dt
import re
from contextlib import suppress

from mendlink.extract.dates import first_date
from mendlink.sources.config import ConfigTable
from mendlink.sources.resolving.routes import join_route

POST_NAME = re.compile(r"(\d{2,4})-(\d{1,2})-(\d{1,2})-(.+)")
MARKUP = (".md", ".markdown", ".mkdown", ".mkdn", ".mkd", ".textile", ".adoc", ".asciidoc")

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "short_year": "%y", "y_day": "%j", "week": "%V"}
_DATE_PARTS |= {"hour": "%H", "minute": "%M", "second": "%S", "short_month": "%b", "long_month": "%B", "w_day": "%u"}
_DATE_PARTS |= {"short_day": "%a", "long_day": "%A", "w_year": "%G"}
_DAY_AND_ZONE = re.compile(r"(\d{4}-\d\d-\d\d) +([+-]\d\d:?\d\d)")


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text).strip("-").lower()


def split_name(name: str) -> tuple[str, str]:
    """A file's path without its extension, and the extension of what is made from it."""
    stem, dot, extension = name.rpartition(".")
    if not dot or "/" in extension:
        return name, ""
    extension = dot + extension
    compiled = {".scss": ".css", ".sass": ".css", ".coffee": ".js"}
    return stem, ".html" if extension.lower() in MARKUP else compiled.get(extension, extension)


class JekyllPermalinks:
    def __init__(self, config: ConfigTable) -> None:
        style = config.text("permalink", "date")
        self._for_posts = _STYLES.get(style, style)
        self._zone: dt.tzinfo | None = None
        if config.text("timezone"):
            from zoneinfo import ZoneInfo

            with suppress(KeyError, ValueError, OSError):
                self._zone = ZoneInfo(config.text("timezone"))

    def of_page(self, name: str, front: ConfigTable) -> str:
        stem, extension = split_name(name)
        folder, _, base = stem.rpartition("/")
        if extension != ".html":
            default = "/:path/:basename:output_ext"
        else:
            default = "/:path/" if base == "index" else "/:path/:basename" + self._ending()
        return _filled(front.text("permalink", default), {"path": folder, "basename": base, "output_ext": extension})

    def of_document(
        self, collection: str, template: str, name: str, front: ConfigTable, folders: list[str]
    ) -> list[str]:
        """Its route, and then any that it has instead if it is built in another time zone.

        `name` is its path in the collection, and `folders` are those above `_posts`, which are categories.
        """
        stem, extension = split_name(name)
        base = stem.rpartition("/")[2]
        dated = POST_NAME.fullmatch(base)
        title = front.text("slug") or (dated[4] if dated else base)
        listed = front.text("categories").split() or front.texts("categories")
        categories = list(dict.fromkeys(each.lower() for each in [*folders, *(front.texts("category") + listed)]))
        parts = {
            "collection": collection,
            "path": stem,
            "name": slug(base),
            "title": re.sub(r"[^\w.~!$&'()+,;=@]+", "-", title).strip("-"),
            "slug": slug(title),
            "categories": "/".join(categories),
            "slugified_categories": "/".join(map(slug, categories)),
            "output_ext": extension,
        }
        default = self._for_posts if collection == "posts" else "/:collection/:path" + self._ending()
        template = front.text("permalink") or _STYLES.get(template, template) or default
        routes = [_filled(template, parts | _date_parts(date)) for date in self._dates(front.text("date"), dated)]
        return list(dict.fromkeys(routes))

    def _ending(self) -> str:
        return next((ending for ending in ("/", ":output_ext") if self._for_posts.endswith(ending)), "")

    def _dates(self, written: str, dated: re.Match[str] | None) -> list[dt.datetime | None]:
        if _DAY_AND_ZONE.fullmatch(written):
            written = written[:10]  # Ruby takes no notice of a zone without a time.
        date = first_date([written, "-".join(dated.groups()[:3]) if dated else None])
        # YAML takes a time without a zone to be UTC; one that it left as text is local.
        if date is None or not re.search(r"T\d|:\d\d *(?:Z|UTC|[+-]\d+(?::\d\d)?)$", written):
            return [date]
        return [date.astimezone(self._zone)] if self._zone else [date.astimezone(dt.UTC), date]


def _date_parts(date: dt.datetime | None) -> dict[str, str]:
    if date is None:
        return {}
    parts = {key: date.strftime(shape) for key, shape in _DATE_PARTS.items()}
    return parts | {"i_month": str(date.month), "i_day": str(date.day)}


def _filled(template: str, parts: dict[str, str]) -> str:
    def value(key: re.Match[str]) -> str:
        name = key[1] if key[1] in parts else key[1].removesuffix("_")
        return parts[name] + key[1][len(name) :] if name in parts else key[0]

    return join_route(re.sub(r":([a-z_]+)", value, template))
