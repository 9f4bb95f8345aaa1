"""Jinja, and the filters by which templates put numbers, times and strangers' text into words."""

import functools
import hashlib
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote, urlencode

import jinja2
from markupsafe import Markup, escape

from mendlink import __version__
from mendlink.report.durations import duration, period
from mendlink.report.grouping import cause_title
from mendlink.report.phrases import clipped
from mendlink.report.text import counted, printable
from mendlink.store.records import Role, datetime_of
from mendlink.urls import is_web
from mendlink.web.paging import PAGE_SIZE, last_page

STATIC = Path(__file__).parent / "static"


_ESCAPED_BEYOND_ASCII = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")


def render(template: str, **variables: object) -> str:
    return _environment.get_template(template).render(variables)


def _moment(unix: float) -> str:
    moment = datetime_of(unix)
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def _day(unix: float) -> str:
    moment = datetime_of(unix)
    return f"{moment.day} {moment:%b %Y}"


@jinja2.pass_context
def _when(variables: jinja2.runtime.Context, unix: float) -> Markup:
    """`3 hours ago` or `in 2 days`, with the exact time as a tooltip."""
    ahead = unix - variables["context"].now
    words = "just now" if abs(ahead) < 60 else f"in {duration(ahead)}" if ahead > 0 else f"{duration(-ahead)} ago"
    exact = datetime_of(unix).isoformat(timespec="seconds")
    return Markup('<time datetime="{}" title="{}">{}</time>').format(exact, _moment(unix), words)


def _shown(text: str, length: int = 20_000) -> str:
    return printable(clipped(text, length))


@jinja2.pass_context
def _address(variables: jinja2.runtime.Context, url: str, length: int) -> str:
    """For people to read: letters and not their escapes, and a file by its path from where the site was added."""
    site = variables.get("site")
    if site and site.folder and url.startswith("file:"):
        url = url.removeprefix(Path(site.folder).absolute().as_uri().rstrip("/") + "/") or url
    return _shown(_ESCAPED_BEYOND_ASCII.sub(_as_letters, url), length)


def _as_letters(escapes: re.Match[str]) -> str:
    """Spaces, punctuation and controls stay escaped: they are often the very fault, or could disguise an address."""
    text = unquote(escapes[0])
    return text if all(unicodedata.category(each)[0] in "LMN" for each in text) else escapes[0]


def _sentence(message: str) -> str:
    """Errors are worded for the command line, with no capital and no full stop."""
    word = message.partition(" ")[0]
    return printable(message[:1].upper() + message[1:] if word.isalpha() else message).rstrip(".") + "."


def _code_spans(text: str) -> Markup:
    """For our own descriptions, which mark code with backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@functools.cache
def _asset(name: str) -> str:
    """Its address changes with its content, so browsers may keep it."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters |= {
    "address": _address,
    "code_spans": _code_spans,
    "counted": counted,
    "day": _day,
    "duration": duration,
    "moment": _moment,
    "number": "{:,}".format,
    "period": period,
    "sentence": _sentence,
    "shown": _shown,
    "when": _when,
}
_environment.tests["web_url"] = is_web
_environment.globals |= {
    "asset": _asset,
    "cause": cause_title,
    "last_page": last_page,
    "query": lambda **given: "?" + urlencode({key: value for key, value in given.items() if value is not None}),
    "version": __version__,
    "ROLES": {role.value: role.value for role in Role},
    "PAGE_SIZE": PAGE_SIZE,
}
