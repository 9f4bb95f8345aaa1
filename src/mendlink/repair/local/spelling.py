"""A local destination in its parts, and the ways to write another in the same style. No I/O."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from mendlink import urls
from mendlink.extract.readers.asciidoc.attributes import REFERENCE
from mendlink.lazy_regex import lazy_regex
from mendlink.suggest.files import PAGE_ENDING

_MAX_PREFIX_FOLDERS = 9
_TAIL = r"(?P<middle>[^#]*)(?:#(?P<fragment>[^\"'\s{}]*)(?P<close>.*))?"
_FORMS = [
    re.compile(form + _TAIL, re.S)
    for form in (
        r"(?P<head>.*?\{%-?\s*(?:link|post_url)\s+[\"']?)(?P<path>[^%{}\"'#]+?)(?=[\"']?\s*-?%\})",
        r"(?P<head>/?\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?[\"`]?)(?P<path>[^\"`#\s]*)",
        r"(?P<head>\{\{-?\s*[\"'])(?P<path>[^\"'#?]*)",
        r"(?P<head>(?:\{\{[^{}]*\}\})+|(?i:https?:)?//[^/?#]*|pathname://|@(?:site)?(?=/))(?P<path>[^?#]*)",
    )
]
_PLAIN = re.compile(r"(?P<head>)(?P<path>[^?#]*)(?P<middle>[^#]*)(?:#(?P<fragment>.*)(?P<close>))?", re.S)
_NAME = re.compile(r"(?P<head>)(?P<path>[^#]*)(?P<middle>)(?:#(?P<fragment>.*)(?P<close>))?", re.S)
_HASH_ROUTE = re.compile(
    r"(?P<head>[^#]*#(?=/)|)(?P<path>[^?#]*)(?P<middle>)(?:(?P<mark>\?id=|#)(?P<fragment>[^&]*)(?P<close>.*))?", re.S
)

_DOMAINS = "com|org|net|edu|gov|int|info|biz|io|dev|co\\.[a-z]{2}|(?:org|ac|com|gov)\\.[a-z]{2}"
_COUNTRIES = "uk|de|fr|nl|jp|cn|ru|ca|au|ch|se|eu|us|be|nz|br|it|es|ly|me|tv|co"
_HOST = (
    rf"www\.(?:[a-z0-9-]+\.)+[a-z]{{2,}}(?<!\.md)(?<!\.html)(?<!\.htm)|(?:[a-z0-9-]+\.)+(?:{_DOMAINS})"
    rf"|(?:[a-z0-9-]+\.)+(?:{_COUNTRIES})(?=/.)"
)
_WITHOUT_SCHEME = lazy_regex(rf"(?i)(?:{_HOST})(?:[/?#]\S*)?")
# An Org file, not a host.
_ORG_FILE = lazy_regex(r"(?i)(?!www\.)[\w-]+\.(?:org|info|int)(?:#.*)?")
_GARBLED_SCHEME = lazy_regex(r"(?i)(https?)(?:;?//|;/)([\w-]+\.[\w.-]+\S*)")
_WRAPPED = lazy_regex(r"(?i)[\"'“‘(]+(https?://[^\s\"'“”‘’()]+)[\"'”’)]*")
_MAIL = lazy_regex(rf"(?i)[\w.+-]+@(?:[a-z0-9-]+\.)+(?:{_DOMAINS}|{_COUNTRIES})")


class Written(NamedTuple):
    """`head` and `middle` hold whatever surrounds the path: a template, a host, a query."""

    head: str
    path: str
    middle: str
    fragment: str | None
    close: str
    mark: str = "#"  # What comes before the fragment.
    is_url: bool = True  # If not, it is a name, as in a wikilink, in which nothing is escaped.
    is_bare_id: bool = False  # With no path, the fragment is written without `#`, as in AsciiDoc's `<<id>>`.

    def __str__(self) -> str:
        mark = "" if self.is_bare_id and not self.path else self.mark
        fragment = "" if self.fragment is None else mark + self.fragment
        return f"{self.head}{self.path}{self.middle}{fragment}{self.close}"

    def with_anchor(self, anchor: str) -> "Written":
        return self._replace(fragment=_escaped(anchor, self.fragment or "", ' "%<>`') if self.is_url else anchor)

    def with_path(self, path: str) -> "Written":
        is_name = "{%" in self.head or not self.is_url
        return self._replace(path=path if is_name else _escaped(path, self.path, ' "#%<>?`'))


def parse(written: str, *, is_url: bool = True, has_hash_routes: bool = False) -> Written:
    forms = [*[_HASH_ROUTE] * has_hash_routes, *_FORMS, _PLAIN] if is_url else [_NAME]
    found = next(filter(None, (form.fullmatch(written.strip()) for form in forms)))
    close, mark = found["close"] or "", found.groupdict().get("mark") or "#"
    return Written(found["head"], found["path"], found["middle"], found["fragment"], close, mark, is_url)


def with_scheme(written: str, text: str) -> tuple[str, bool] | None:
    """The web or mail address that was taken for a local path, and whether it can be nothing else."""
    written = written.strip()
    if _WITHOUT_SCHEME.fullmatch(written):
        is_named = urls.without_www(text.lower()).startswith(written.lower().partition(".")[0])
        return f"https://{written}", is_named or not _ORG_FILE.fullmatch(written)
    if garbled := _GARBLED_SCHEME.fullmatch(written):
        return f"{garbled[1]}://{garbled[2]}", True
    if wrapped := _WRAPPED.fullmatch(written):
        return wrapped[1], True
    return (f"mailto:{written}", True) if _MAIL.fullmatch(written) else None


def paths_to(old: Written, file: str, folder: str, routes: Sequence[str], here: str | None) -> Iterator[str]:
    """Paths that may lead to a file, those most like the old one first. Only resolving them tells which do.

    `folder` holds the document with the link, and `here` is its route. `routes` are those of the file.
    """
    path = unquote(old.path)
    is_rooted = path.startswith("/")
    by_name = "{%" in old.head or "ref" in old.head
    from_root = [f"/{end}" if is_rooted else end for end in _ends(file, path.strip("/").count("/") + 1)]
    by_route = [end if is_rooted else end[1:] for route in routes for end in _route_ends(route)]
    if is_rooted or (old.head and not by_name):
        of_file, of_route = from_root, by_route
    else:
        of_file = [posixpath.relpath(file, folder), *(from_root if routes else ())]
        of_route = [_relative_route(route, here) for route in routes] if here else []
        if path.startswith("./"):
            of_file, of_route = ([_dotted(each) for each in group] for group in (of_file, of_route))
    if "{%" in old.head:
        of_file = from_root
    ending = found[0] if (found := PAGE_ENDING.search(path)) else "/" if path.endswith("/") else ""
    names_source = by_name or not path or (ending and file.lower().endswith(ending.lower()) and ending[:4] != ".htm")
    styled = [_with_ending(each, ending) for each in of_file] if path and PAGE_ENDING.search(file) else []
    if names_source or not routes:
        yield from [*styled, *of_file, *of_route]
    else:
        yield from [*of_route, *of_file, *styled]
    if urls.has_web_scheme(old.head) or old.head.startswith("//"):
        # The folders of the URL's own prefix, such as `/owner/project/blob/main`, are not among the file's.
        starts = [path[: slash.start()] for slash in re.finditer("/", path)][1:_MAX_PREFIX_FOLDERS]
        yield from (start + end for start in starts for end in from_root)


def with_attributes(old: str, file: str, paths: Sequence[str]) -> list[str]:
    """Paths that keep the AsciiDoc attributes of `old`, as a folder or as an ending. `paths` are those with none."""
    references = list(REFERENCE.finditer(old))
    tail = references.pop()[0] if references and old.endswith(references[-1][0]) else ""
    if references:
        head, rest = old[: references[-1].end()], old[references[-1].end() :]
        paths = [head + "/" * rest.startswith("/") + end for end in _ends(file, rest.strip("/").count("/") + 1)]
    elif tail in ("", old):
        return []
    return [posixpath.splitext(path)[0] + tail if tail else path for path in paths]


def with_leading_attribute(written: str, url: str, new: str) -> str:
    """A new URL for AsciiDoc's `{site}/a`, which stands for `url`. It keeps the attribute if that still fits."""
    reference = REFERENCE.match(written)
    if not reference or not url.endswith(rest := written[reference.end() :]) or not rest:
        return new
    value = url.removesuffix(rest)
    is_under = new.startswith(value) and (value.endswith("/") or new[len(value) :].startswith("/"))
    return reference[0] + new.removeprefix(value) if is_under else new


def from_same_folder(old: str, missing: str, file: str) -> str:
    """The path to a file from wherever `old`, which led to `missing`, starts: AsciiDoc's `imagesdir`, for one."""
    step = posixpath.relpath(file, posixpath.dirname(missing))
    path = posixpath.normpath(posixpath.join(posixpath.dirname(old), step))
    return _dotted(path) if old.startswith("./") else path


def _ends(path: str, length: int) -> list[str]:
    """The path from each of its folders on, nearest in number of names to `length` first."""
    names = path.strip("/").split("/")
    return ["/".join(names[-count:]) for count in sorted(range(1, len(names) + 1), key=lambda n: abs(n - length))]


def _route_ends(route: str) -> list[str]:
    """A template may put the site's own folders in front."""
    return [route[found.start() :] for found in re.finditer("/", route)][:3]


def _relative_route(route: str, here: str) -> str:
    path = posixpath.relpath(route, here.rpartition("/")[0] or "/")
    return path + "/" if route.endswith("/") else path


def _dotted(path: str) -> str:
    return path if path.startswith(".") else f"./{path}"


def _with_ending(path: str, ending: str) -> str:
    bare = PAGE_ENDING.sub("", path)
    if ending in ("", "/"):
        return (re.sub(r"(?i)(?:^|/)(?:_?index|readme)$", "", bare) or bare) + ending
    return bare + ending


def _escaped(text: str, like: str, unsafe: str) -> str:
    """Spaces and other scripts' letters are spelled as the old destination spelled them."""
    unsafe = unsafe.replace(" ", "") if " " in like else unsafe
    encodes_letters = re.search(r"%[89A-Fa-f][0-9A-Fa-f]", like) is not None
    return "".join(
        quote(each, safe="", errors="surrogateescape")
        if each in unsafe or not each.isprintable() or (encodes_letters and not each.isascii())
        else each
        for each in text
    )
