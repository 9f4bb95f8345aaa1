"""Whether a redirect chooses a version, date, language or region that the link's author left open. No I/O.

In doubt it does: a redirect that is not followed leaves a link that works.
"""

import re
from itertools import pairwise
from urllib.parse import parse_qsl, unquote

from mendlink import urls
from mendlink.suggest.languages import folder_of

# These exist in order to redirect.
_RESOLVER = re.compile(
    r"(?:[\w-]+\.)*(?:doi\.org|handle\.net|purl\.org|purl\.archive\.org|w3id\.org|n2t\.net|identifiers\.org|aka\.ms)"
)
# The second group are ordinary words too (`release-notes`, `next-steps`), so they count only at the end of a name.
_ALIAS = re.compile(
    r"(?<![a-z])(?:(?:latest|newest|(?:un|old)?stable|lts|nightly|permalink)(?![a-z])"
    r"|(?:current|dev|devel|next|head|master|main|trunk|release|beta|preview|canary|edge|rolling|today)(?=$|\.))"
)
_VERSION_NAME = re.compile(r"v|ver|versions?|rel|releases?|r|rev|revision|build|tags?|edition|oldid|date|year|rc|beta")
_CODE_NAME = re.compile(
    r"jessie|stretch|buster|bullseye|bookworm|trixie|forky|trusty|xenial|bionic|focal|jammy|noble|resolute"
)
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(rf"{_YEAR}(?:(?:0[1-9]|1[0-2])(?:[0-3]\d(?:\d{{4}}|\d{{6}})?)?)?")
_NUMBER = re.compile(r"(?<![a-z])([a-z]*+)(\d++(?:[._]\d+|\.x\b)*)")
_HASH = re.compile(r"(?:^|[.@])((?=[a-f]*\d)[\da-f]{7,64})(?=$|\.)")
_ID = re.compile(r"(?:[?&](?:p|\w*id)=\d+(?:&|$))|/\d{3,}(?:\.\w+|/)?$")
_DATED_POST = re.compile(rf"/{_YEAR}/\d\d(?:/\d\d)?(?=/[^/]*[a-z])")
_EXTENSION = re.compile(r"\.[a-z][a-z\d]{1,4}$")

_LOCALE_KEY = re.compile(r"(?:set|ui)?[_-]?(?:lang(?:uage)?|locale|culture)|hl|gl|lr|lng|mkt|market|region|country|cc")
_LOCALE_SUFFIX = re.compile(r"(.+?)[._-]([a-z]{2}(?:[_-][a-z]{2,4})?)")
_LANGUAGE_NAME = re.compile(
    r"eng?|english|deu|german|deutsch|fra|french|francais|spanish|espanol|italian|portuguese|russian|japanese|jpn"
    r"|chinese|korean|emea|apac|latam"
)
# Without the codes that are mostly used as ordinary names, such as `io`, `co`, `ai`, `me` and `tv`.
_REGION = re.compile(
    r"ae|ar|at|au|be|br|ca|ch|cl|cn|cz|de|dk|es|eu|fi|fr|gb|gr|hk|hu|ie|il|in|it|jp|kr|mx|nl|no|nz|ph|pl|pt|ro|ru|se|sg"
    r"|tr|tw|ua|uk|us|vn|za"
)


def pins(url: str, onward: str) -> bool:
    """Whether `onward`, which `url` redirects to, is only one of the things that `url` can stand for."""
    if _RESOLVER.fullmatch(urls.host_of(url)):
        return True
    old, new = _UrlWords(url), _UrlWords(onward)
    return bool(
        old.aliases - new.aliases
        or _adds_a_version(old, new)
        or _adds_a_locale(old, new)
        or _changes_country(url, onward)
        or (new.aliases - old.aliases and _versions(old, new) - _versions(new, old))  # From `/v1/` to `/latest/`.
    )


class _UrlWords:
    """A URL in lower case. `names` are its subdomains, its path's segments and its query's values."""

    def __init__(self, url: str) -> None:
        path, _, query = urls.target_of(url).lower().partition("?")
        self.labels = _labels(url)
        self.segments = [unquote(segment) for segment in path.split("/") if segment]
        self.parameters = [(key, value) for key, value in parse_qsl(query) if not key.startswith("utm_")]
        self.names = [*self.labels[:-2], *self.segments, *(value for _, value in self.parameters)]
        self.words = set(re.findall("[a-z]+", " ".join([*self.labels, *self.names])))
        self.wordings = set(map(_wording, self.names))
        self.aliases = {alias for name in self.names for alias in _ALIAS.findall(name)}
        self.path, self.has_id = path, _ID.search(f"{path}?{query}".rstrip("?")) is not None


def _adds_a_version(old: _UrlWords, new: _UrlWords) -> bool:
    known = {_dotted(number) for name in (*old.labels, *old.names) for _, number in _NUMBER.findall(name)}
    known |= {*old.names, *old.words}
    if old.has_id and not old.aliases:
        # `/?p=123` names one post, so the date and title that its permalink adds narrow nothing.
        known |= {number for date in _DATED_POST.findall(new.path) for number in date.split("/")}
        title = new.segments[-1] if new.segments else ""
        known |= {_dotted(number) for _, number in _NUMBER.findall(title) if _is_a_new_title(title, old)}
    return bool(_versions(new, old) - known)


def _versions(address: _UrlWords, other: _UrlWords) -> set[str]:
    """What looks like a version, release or date in an address, beside the other end of the redirect."""
    found = {value for key, value in address.parameters if _VERSION_NAME.fullmatch(key)}
    found |= {
        name for folder, name in pairwise(address.segments[:-1]) if re.fullmatch("(?:release|version)s?|dists", folder)
    }
    for name in address.names:
        found.update(_HASH.findall(name), filter(_CODE_NAME.fullmatch, re.findall("[a-z]+", name)))
        is_title = _is_a_new_title(name, other)
        for prefix, number in _NUMBER.findall(_EXTENSION.sub("", name)):
            is_certain = not number.isdigit() or _DATE.fullmatch(number) or _VERSION_NAME.fullmatch(prefix)
            # `chart83` after `chart` is a version, but `utf8` is a word, and a long number by itself is an id.
            extends_a_word = len(prefix) > 1 and prefix in other.words
            if is_certain or extends_a_word or (not prefix and len(number) < 4 and not is_title):
                found.add(_dotted(number))
    return {_dotted(version) for version in found if not _ALIAS.fullmatch(version)}


def _is_a_new_title(name: str, other: _UrlWords) -> bool:
    """Such as `10-best-knots`, whose number is a part of its text."""
    wording = _wording(name)
    return len(wording) > 1 and wording not in other.wordings and not other.words.issuperset(wording)


def _wording(name: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z]+", _EXTENSION.sub("", name)))


def _dotted(version: str) -> str:
    return re.sub(r"^v(?=\d)", "", version).replace("_", ".")


def _adds_a_locale(old: _UrlWords, new: _UrlWords) -> bool:
    known = {name.replace("_", "-") for name in (*old.labels, *old.names)}
    return bool(_locales(new, old) - _locales(old, new) - known)


def _locales(address: _UrlWords, other: _UrlWords) -> set[str]:
    found = {value for key, value in address.parameters if _LOCALE_KEY.fullmatch(key)}
    found.update(filter(_is_a_locale, address.names))
    stems = {*other.words, *other.names, *(_EXTENSION.sub("", name) for name in other.names), "index"}
    for name in address.names:
        # `guide.de.html`, `guide.html.de` and `guide-de`, but not `how-to-do-it`.
        for spelling in name, _EXTENSION.sub("", name):
            if (parts := _LOCALE_SUFFIX.fullmatch(spelling)) and parts[1] in stems and _is_a_locale(parts[2]):
                found.add(parts[2])
    return {locale.replace("_", "-") for locale in found}


def _is_a_locale(name: str) -> bool:
    if _LANGUAGE_NAME.fullmatch(name) or _REGION.fullmatch(name):
        return True
    # Also `us-en` and `zh-hant-tw`.
    parts = re.fullmatch(r"(?:intl[_-])?([a-z]{2})(?:[_-](?:han[st]|latn|cyrl))?(?:[_-]([a-z]{2}|\d{3}))?", name)
    return parts is not None and any(code and folder_of(f"/{code}/") for code in parts.groups())


def _changes_country(url: str, onward: str) -> bool:
    """From `shop.com` to `shop.de` or `shop.co.uk`."""
    old, new = _labels(url), _labels(onward)
    if len(new) < 2 or old[-1:] == new[-1:] or not _REGION.fullmatch(new[-1]):
        return False
    name = new[-3] if len(new) > 2 and new[-2] in ("co", "com", "org", "net") else new[-2]
    return name in old and new[-1] not in _UrlWords(url).names


def _labels(url: str) -> list[str]:
    """Those of the host's name, without `www`; an IP address has none."""
    host = urls.host_of(url)
    return [] if re.fullmatch(r"[\d.]+|\[.*", host) else re.sub(r"^www\d*\.", "", host).split(".")
