"""The name and the address that Hexo gives to a post."""

import datetime as dt
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from mendlink.extract.dates import first_date
from mendlink.sources.config import ConfigTable
from mendlink.sources.resolving.routes import join_route

_VARIABLE = re.compile(r":(\w*[^\W_])")
_IN_FILE_NAME = {"year": r"\d{4}", "month": r"\d\d", "day": r"\d\d", "i_month": r"\d\d?", "i_day": r"\d\d?"}
_SEPARATORS = re.compile(r"""[\s~`!@#$%^&*()_+=\[\]{}|\\;:"'<>,.?/-]+""")
_WITHOUT_DECOMPOSITION = dict(
    zip("øØłŁđĐıæÆœŒß", ["o", "O", "l", "L", "d", "D", "i", "ae", "AE", "oe", "OE", "s"], strict=True)
)
_MAX_VARIABLES = 8


class Post(NamedTuple):
    slug: str
    route: str  # `*` stands for what only the build knows.
    in_other_zones: set[str]


def slugize(text: str, case: str = "") -> str:
    """`case` is Hexo's number: 1 for lower case and 2 for upper."""
    plain = re.sub(r"[\xc0-\u024f\u1e00-\u1eff]", lambda letter: _without_accent(letter[0]), text)
    slug = _SEPARATORS.sub("-", plain).strip("-")
    return slug.lower() if case == "1" else slug.upper() if case == "2" else slug


def _without_accent(letter: str) -> str:
    return _WITHOUT_DECOMPOSITION.get(letter) or unicodedata.normalize("NFD", letter)[0]


def post(config: ConfigTable, name: str, front: ConfigTable) -> Post:
    """`name` is the file's path in `_posts`, without its extension."""
    named = _parts_of_name(config.text("new_post_name", ":title.md").rpartition(".")[0], name)
    slug = named.get("title") or slugize(name)
    if own := front.text("permalink"):
        return Post(slug, _route(own), set())
    day = "-".join(named.get(key) or named.get(f"i_{key}", "") for key in ("year", "month", "day"))
    date = first_date([front.text("date") or day])
    values = {key: table.text(key) for table in (config.table("permalink_defaults"), front) for key in table} | named
    values |= {"title": slug, "name": slug.rpartition("/")[2], "post_title": slugize(front.text("title"), "1")}
    values |= {"category": _category(config, front), "hash": ""}
    pattern = config.text("permalink", ":year/:month/:day/:title/")

    def route_on(date: dt.datetime | None) -> str:
        known = values | (_date_parts(date) if date else {})
        return _route(_VARIABLE.sub(lambda variable: known.get(variable[1]) or "*", pattern))

    others = {route_on(other) for other in _in_other_zones(config, date)} if date else set()
    return Post(slug, route_on(date), others - {route_on(date)})


def _route(path: str) -> str:
    return join_route(path, "" if path.endswith((".html", ".htm")) else "/")


def _parts_of_name(pattern: str, name: str) -> dict[str, str]:
    pieces = _VARIABLE.split(pattern)
    keys = pieces[1::2]
    if len(keys) > _MAX_VARIABLES or len(set(keys) - set(_IN_FILE_NAME)) > 2 or len(set(keys)) < len(keys):
        return {}
    groups = (f"({_IN_FILE_NAME.get(piece, '.+?')})" if n % 2 else re.escape(piece) for n, piece in enumerate(pieces))
    found = re.fullmatch("".join(groups), name)
    return dict(zip(keys, found.groups(), strict=True)) if found else {}


def _date_parts(date: dt.datetime) -> dict[str, str]:
    padded = zip(
        ("year", "month", "day", "hour", "minute", "second"), date.strftime("%Y %m %d %H %M %S").split(), strict=True
    )
    return dict(padded) | {"i_month": str(date.month), "i_day": str(date.day)}


def _in_other_zones(config: ConfigTable, date: dt.datetime) -> list[dt.datetime]:
    """Hexo writes the date as it is on the machine that builds the site: here the author's, or one in UTC."""
    from zoneinfo import ZoneInfo

    dates = [date.astimezone(dt.UTC)]
    with suppress(ValueError, LookupError, OSError):
        zone = ZoneInfo(config.text("timezone"))
        dates += [date.astimezone(zone), date.replace(tzinfo=zone).astimezone(dt.UTC)]
    return dates


def _category(config: ConfigTable, front: ConfigTable) -> str:
    items = front.items("categories") or front.items("category")
    if any(isinstance(item, list) for item in items):
        return ""
    names = (config.table("category_map").text(str(item), str(item)) for item in items)
    path = "/".join(slugize(name, config.text("filename_case")) for name in names)
    return path or config.text("default_category", "uncategorized")
