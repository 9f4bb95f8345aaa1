"""Whether a redirect chooses a version, date, language or region that the link's author left open. No I/O.

A doubtful case counts as pinning, because a redirect that is not followed leaves a link that works.
"""

import re
from itertools import takewhile
from urllib.parse import parse_qsl, unquote

from mendlink import urls
from mendlink.suggest.languages import folder_of

# Persistent identifiers and short links, which are meant to be cited in place of their targets.
_RESOLVER = re.compile(
    r"(?:[\w-]+\.)*(?:doi\.org|handle\.net|purl\.org|purl\.archive\.org|w3id\.org|n2t\.net|identifiers\.org|aka\.ms)"
)
# The second group are ordinary words too (`release-notes`, `next-steps`), so they count only at the end of a name.
_ALIAS = re.compile(
    r"(?<![a-z])(?:(?:latest|newest|(?:un|old)?stable|lts|nightly|permalink)(?![a-z])"
    r"|(?:current|dev|devel|next|head|master|main|trunk|release|beta|preview|canary|edge|rolling|today|last)(?=$|\.))"
)
# Nothing in its shape tells a release's name that replaces a folder from a move, so the best known are listed.
_CODE_NAME = re.compile(
    r"jessie|stretch|buster|bullseye|bookworm|trixie|forky|trusty|xenial|bionic|focal|jammy|noble|resolute"
    r"|melodic|noetic|foxy|galactic|humble|jazzy|kilted"
)
_VERSION = re.compile(rf"(?:[a-z]+-)?(?:v|version-?|r)?\d{{1,2}}(?:\.(?:\d+|x))*|{_ALIAS.pattern}|{_CODE_NAME.pattern}")
_NUMBER = re.compile(r"(?<![a-z])([a-z]*+)(\d++(?:\.\d+|\.x\b)*)")
_ID = re.compile(r"[?&](?:p|\w*id)=\d+(?:&|$)|/(?!(?:19|20)\d\d\b)\d{3,}(?:\.\w+|/)?$")
_DATED_POST = re.compile(r"/(?:19|20)\d\d/\d\d(?:/\d\d)?(?=/[^/]*[a-z])")
_EXTENSION = re.compile(r"\.[a-z][a-z\d]{1,4}$")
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
    old, new = _UrlParts(url), _UrlParts(onward)
    return bool(
        old.aliases - new.aliases
        or _narrows(old, new)
        or _new_versions(old, new)
        or (new.aliases - old.aliases and _new_versions(new, old))  # From `/v1/` to `/latest/`.
        or any(map(_is_a_locale, new.names - old.names))
        or _changes_country(old, new)
    )


def is_another_edition(url: str, other: str) -> bool:
    """Whether two addresses name different versions or languages. A language that only the second names is not
    counted, since sites add one when they are translated."""
    (old_versions, old_locales), (new_versions, new_locales) = _editions(url), _editions(other)
    pairs = (old_locales, new_locales), (_numbers_above(url), _numbers_above(other))
    return old_versions != new_versions or any(old and new and old != new for old, new in pairs)


def _numbers_above(url: str) -> list[int]:
    """Those of the folders and the query: `/python2/`, `/conf2015/`, `?view=net-4.5`. A year stands for its date."""
    path, _, query = urls.target_of(url).partition("?")
    folders = re.sub(r"(?<=/(?:19|20)\d\d)(?:/\d\d?(?=/)){1,2}", "", path).rstrip("/").rpartition("/")[0]
    return [int(number) for number in re.findall(r"\d{1,9}", f"{folders} {re.sub(_ID, '', '?' + query)}")]


def _editions(url: str) -> tuple[set[str], set[str]]:
    parts = _UrlParts(url)
    path = _DATED_POST.sub("", parts.path)
    folders = {*parts.labels[:-2], *map(_normalised, path.split("/")[1 : -1 - path.endswith("/")])}
    return {name for name in folders if _VERSION.fullmatch(name)}, set(filter(_is_a_locale, folders))


class _UrlParts:
    """A URL in lower case. `segments` have no file extension; `names` add its subdomains and its query's values."""

    def __init__(self, url: str) -> None:
        self.path, _, query = urls.target_of(url).lower().partition("?")
        self.site, host = urls.site_of(url), urls.host_of(url)
        self.labels = [] if re.fullmatch(r"[\d.]+|\[.*", host) else re.sub(r"^www\d*\.", "", host).split(".")
        page = re.sub(r"/(?:index|default)$", "", _EXTENSION.sub("", self.path))
        self.segments = [_normalised(unquote(segment)) for segment in re.findall("[^/]+", page)]
        self.values = {_normalised(value) for key, value in parse_qsl(query) if not key.startswith("utm_")}
        self.names = {*self.labels[:-2], *self.segments, *self.values}
        self.words = set(re.findall("[a-z]+", " ".join([*self.labels, *self.names])))
        self.aliases = {alias for name in self.names for alias in _ALIAS.findall(name)}
        self.has_id = not self.aliases and _ID.search(f"{self.path}?{query}".rstrip("?")) is not None


def _normalised(name: str) -> str:
    return re.sub(r"(?<=\d)_(?=\d)", ".", name).replace("_", "-")


def _narrows(old: _UrlParts, new: _UrlParts) -> bool:
    """Whether the new URL adds a parameter, a suffix or a segment to what the author wrote."""
    if new.values - old.names:
        return True
    added = [name for name in new.segments if name not in old.names and not _ALIAS.fullmatch(name)]
    if old.has_id and added[-1:] == new.segments[-1:]:
        added = added[:-1]  # An id names one page, so the title that follows it narrows nothing.
    replaced = set(old.segments) - new.names
    longer = [name for name in added if not old.names.issuperset(name.split("-"))]
    if any(re.match(rf"{re.escape(stem)}[^a-z]", name) for stem in replaced for name in longer):
        return True
    if old.site != new.site:
        # A site that moves to another host often moves into a folder there.
        before = takewhile(lambda name: name not in old.segments, new.segments)
        added = list(set(added).difference(before))
    return bool(added) and not replaced and old.values <= new.values


def _new_versions(old: _UrlParts, new: _UrlParts) -> set[str]:
    """The numbers and release names that only the new URL has."""
    found = {word for word in new.words - old.words if _CODE_NAME.fullmatch(word)}
    for name in new.names:
        is_new_title = name in new.segments[-1:] and not old.words.issuperset(re.findall("[a-z]{2,}", name))
        for prefix, number in _NUMBER.findall(name):
            # `v2` and `chart83` after `chart` are versions, but not `utf8`, nor the number in `10-best-knots`.
            is_text = prefix not in (*old.words, "v", "r", "rc") if prefix else is_new_title
            if not (is_text and number.isdigit() and len(number) < 4) and not (is_new_title and old.has_id):
                found.add(number)
    # `/?p=123` names one post, so the date that its permalink adds narrows nothing.
    dates = _DATED_POST.findall(new.path) if old.has_id else []
    return found - {number for name in (*old.names, *old.labels, *dates) for _, number in _NUMBER.findall(name)}


def _is_a_locale(name: str) -> bool:
    if _LANGUAGE_NAME.fullmatch(name) or _REGION.fullmatch(name):
        return True
    # Also `us-en` and `zh-hant-tw`.
    parts = re.fullmatch(r"(?:intl-)?([a-z]{2})(?:-(?:han[st]|latn|cyrl))?(?:-([a-z]{2}|\d{3}))?", name)
    return parts is not None and any(code and folder_of(f"/{code}/") for code in parts.groups())


def _changes_country(old: _UrlParts, new: _UrlParts) -> bool:
    """From `shop.com` to `shop.de` or `shop.co.uk`."""
    labels = new.labels
    if len(labels) < 2 or old.labels[-1:] == labels[-1:] or not _REGION.fullmatch(labels[-1]):
        return False
    name = labels[-3] if len(labels) > 2 and labels[-2] in ("co", "com", "org", "net") else labels[-2]
    return name in old.labels and labels[-1] not in old.names
