"""What an address says about how a link may be mended."""

import re
from collections.abc import Iterable, Mapping

from mendlink import urls
from mendlink.judge.soft404.sections import is_home
from mendlink.judge.wording import is_error_path
from mendlink.model import Redirect
from mendlink.repair.pinning import pins
from mendlink.repair.same_page import is_same_page
from mendlink.urls.sessions import has_session_id
from mendlink.urls.sign_in import looks_like_sign_in

PERMANENT = (301, 308)

_ARCHIVE_HOST = re.compile(
    r"(?:www\.)?(?:(?:web|wayback)\.archive\.org|archive\.(?:today|is|ph|li|vn|md|fo)|perma\.cc|webcitation\.org"
    r"|wayback\.archive-it\.org|ghostarchive\.org|webarchive\.(?:org\.uk|loc\.gov|nationalarchives\.gov\.uk))"
)
_REPLAY_PATH = re.compile(r"/\d{8,14}(?:[a-z]{2}_|\*)?/https?:/")
_SECRET = re.compile(
    r"(?i)[?&;](?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|api[_-]?key|access[_-]?key)"
    r"|key|sig|pwd|pass|auth|jwt)=[^&]"
)
_LANGUAGE_HOME = re.compile(
    r"(?i)/(?:[a-z]{2}[-_][a-z]{2}|en|de|fr|es|it|pt|nl|ja|zh|ko|ru|us|uk|home)(?:/(?:home/?)?)?"
)


def is_archived(url: str, archive_url: str) -> bool:
    """Whether a link already points into an archive."""
    return (
        _without_scheme(url).startswith(_without_scheme(archive_url).rstrip("/") + "/")
        or _ARCHIVE_HOST.fullmatch(urls.host_of(url)) is not None
        or _REPLAY_PATH.search(urls.path_of(url)) is not None
    )


def carries_credentials(url: str) -> bool:
    return "@" in url.split("/", 3)[2] or _SECRET.search(url.partition("#")[0]) is not None


def by_rule(url: str, rules: Mapping[str, str]) -> str | None:
    """Where the longest prefix that matches sends a link. A prefix ends where a name does, and fits either scheme."""
    bare = _without_scheme(url)
    for old, new in sorted(rules.items(), key=lambda rule: -len(_without_scheme(rule[0]))):
        prefix = _without_scheme(urls.serialise(old) or old)
        if not bare.startswith(prefix):
            continue
        rest = bare[len(prefix) :]
        if prefix.endswith("/"):
            return urls.serialise(new + rest if new.endswith(("/", "=")) or not rest else f"{new}/{rest}")
        if not prefix[-1].isalnum() or rest[:1] in ("", "/", "?", "#", "&"):
            return urls.serialise(new.rstrip("/") + rest if rest.startswith("/") else new + rest)
    return None


def is_fallback_page(old: str, new: str) -> bool:
    """Whether `new` is a home, section, error or sign-in page, to which a site redirects a missing page."""
    if _is_home_page(new):
        return not _is_home_page(old)
    old_path, new_path = _folder_or_page(old), _folder_or_page(new)
    lost_its_query = old_path == new_path and "?" not in new and _query_matters(old)
    is_error_or_sign_in = any(test(new) and not test(old) for test in (looks_like_sign_in, _is_error))
    return old_path.startswith(new_path + "/") or lost_its_query or is_error_or_sign_in


def is_home_or_error(old: str, new: str) -> bool:
    """Whether a redirect shows that the page is gone, which one to a sign-in page or a section does not."""
    if looks_like_sign_in(new):
        return False
    # `example.org/tides` may have moved to a host of its own, `tides.org`.
    name = _folder_or_page(old).rpartition("/")[2].lower()
    has_own_host = urls.host_of(old) != urls.host_of(new) and name in urls.host_of(new).split(".")
    return (_is_home_page(new) and not _is_home_page(old) and not has_own_host) or (
        _is_error(new) and not _is_error(old)
    )


def permanent_end(url: str, redirects: Iterable[Redirect]) -> str | None:
    """Where a link's permanent redirects lead, if the link can be replaced by that."""
    end = url
    for hop in redirects:
        starts_a_session = has_session_id(hop.url) and not has_session_id(url)
        # Many sites send `Vary` with every reply, also with one that only adds https or a final slash.
        is_negotiated = hop.negotiated and not is_same_page(end, hop.url)
        if hop.status not in PERMANENT or starts_a_session or is_negotiated or pins(end, hop.url):
            break
        end = hop.url
    downgraded = urls.is_https(url) and not urls.is_https(end)
    if end == url or downgraded or carries_credentials(url) or carries_credentials(end) or is_fallback_page(url, end):
        return None
    return with_fragment_of(url, end)


def with_fragment_of(old: str, new: str) -> str:
    """A redirect keeps the link's fragment unless it has its own."""
    return new if "#" in new else new + "".join(old.partition("#")[1:])


def _is_home_page(url: str) -> bool:
    return (is_home(url) or _LANGUAGE_HOME.fullmatch(urls.path_of(url)) is not None) and not _query_matters(url)


def _query_matters(url: str) -> bool:
    pairs = urls.target_of(url).partition("?")[2].split("&")
    return any(pair and not re.match(r"(?i)utm_|(?:ref|from|source|src|lang|hl|redirect\w*)=", pair) for pair in pairs)


def _is_error(url: str) -> bool:
    return is_error_path(urls.path_of(url))


def _folder_or_page(url: str) -> str:
    return re.sub(r"(?i)/(?:(?:index|default)\.\w+)?$", "", urls.path_of(url))


def _without_scheme(url: str) -> str:
    return url.partition("://")[2]
