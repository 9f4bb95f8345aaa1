"""A fetched page, reduced to what verdicts depend on."""

import re
from itertools import accumulate

import turbohtml
from msgspec import Struct
from turbohtml import TokenType

from mendlink.extract.decoding import HTML_DECLARATION, decode

MAX_BLOCKS = 5_000  # No error page is longer, and a hostile page could hold a million.

_TEXT, _START_TAG = TokenType.TEXT, TokenType.START_TAG  # Looking up an enum's member is slow, once a token.
_UNSEEN = frozenset({"script", "style", "noscript", "title", "textarea", "iframe", "noframes", "noembed"})
_INLINE = frozenset({"a", "abbr", "b", "big", "cite", "code", "em", "font", "i", "small", "span", "strong", "tt", "u"})
_MEDIA = frozenset({"img", "iframe", "frame", "video", "audio", "source", "embed", "object"})
_APP_ROOTS = frozenset({"root", "app", "__next", "__nuxt", "___gatsby", "__docusaurus", "q-app", "swagger-ui"})
_POSSIBLE_ROOTS = frozenset({"main", "content", "mount", "shell", "application", "react-root", "app-root", "svelte"})
_SPINNER, _SPINNER_LETTERS = re.compile("spin|load|logo|splash", re.IGNORECASE), 25
_EMPTY_RAW_ELEMENT = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*)/>")
_APP_TAGS = frozenset({"app-root", "redoc", "rapi-doc", "router-view"})
_TELLING = _MEDIA | _APP_TAGS | {"a", "base", "form", "input", "meta", "script", "template"}
_REFRESH = re.compile(r"\s*(\d{1,6})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:\"([^\"]*)|'([^']*)|(.*))", re.I | re.S)
# These scripts put no spaces between words; two of their characters say about as much as one word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{1,2}|\w+")


class Page(Struct, kw_only=True):
    """`blocks` are the runs of text that a reader sees, and `media` the addresses of what is shown between them."""

    title: str = ""
    heading: str = ""
    blocks: list[str] = []
    media: list[str] = []
    ids: set[str] = set()
    refresh: tuple[int, str] | None = None
    base: str | None = None
    scripts: bool = False
    password_field: bool = False
    posts: bool = False
    generated: bool = False  # It names the generator that built it.
    app_root: bool = False  # It has an element into which a script draws an application.
    empty_app_root: bool = False

    def has_fewer_words_than(self, limit: int) -> bool:
        if len(self.blocks) >= limit:
            return False
        # Counting spaces is far cheaper, and settles it for most pages.
        spaces = sum(block.count(" ") for block in self.blocks)
        return spaces < 2 * limit and all(total < limit for total in accumulate(map(count_words, self.blocks)))

    @property
    def script_only(self) -> bool:
        """Whether a reader sees next to nothing until a script has run."""
        if not self.scripts:
            return False
        if self.empty_app_root:
            return self.has_fewer_words_than(25)
        waiting = all(
            re.match(r"(?i)loading|please wait|redirecting|.{0,99}(enable|requires?|without) javascript", block)
            for block in self.blocks
        )
        return not self.media and waiting and self.has_fewer_words_than(25)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def read_page(body: bytes, charset: str | None, media_type: str) -> Page:
    """Reads tokens, not a tree, so that memory does not follow the number of tags in a stranger's page."""
    text = decode(body, HTML_DECLARATION, charset).text
    if media_type == "application/xhtml+xml":
        text = _EMPTY_RAW_ELEMENT.sub(r"<\1\2></\1>", text)
    reader = _Reader()
    for token in turbohtml.tokenize(text):
        if tag := token.tag:
            reader.on_tag(tag, token)
        elif token.type is _TEXT:
            reader.on_text(token.data or "")
    reader.end_block()
    return reader.page


def refresh_of(content: str) -> tuple[int, str] | None:
    """The seconds and the address in a `Refresh` header or its meta element."""
    found = _REFRESH.match(content)
    address = found and (found[2] or found[3] or found[4] or "").strip()
    return (int(found[1]), address) if found and address else None


class _Open(Struct):
    """An element whose end is looked for, by counting the tags of its name."""

    tag: str
    depth: int = 1

    def ends_with(self, tag: str, opens: bool) -> bool:
        if tag == self.tag:
            self.depth += 1 if opens else -1
        return self.depth == 0


class _Reader:
    def __init__(self) -> None:
        self.page = Page()
        self._pieces: list[str] = []
        self._inside = ""
        self._in_heading = False
        self._hidden: _Open | None = None
        self._root: _Open | None = None  # Until it has proved to hold more than a spinner.
        self._root_size = 0

    def on_text(self, text: str) -> None:
        if self._inside == "title":
            self.page.title = self.page.title or " ".join(text.split())
        elif not self._inside and not self._hidden:
            self._pieces.append(text)
            if self._root:
                self._fill_root(len(text.strip()))

    def on_tag(self, tag: str, token: turbohtml.Token) -> None:
        if self._pieces and tag not in _INLINE:
            self.end_block()
        opens = token.type is _START_TAG
        self._inside = tag if opens and tag in _UNSEEN and not token.self_closing else ""
        if tag == "h1":
            self._in_heading = opens
        if self._hidden and self._hidden.ends_with(tag, opens):
            self._hidden = None
        if self._root and self._root.ends_with(tag, opens):
            self.page.empty_app_root, self._root = True, None
        if opens and (tag in _TELLING or token.attr("id") or token.attr("hidden") is not None):
            self._note_attributes(tag, dict(token.attrs or ()))

    def end_block(self) -> None:
        page = self.page
        if len(page.blocks) < MAX_BLOCKS and (block := " ".join("".join(self._pieces).split())):
            page.blocks.append(block)
            page.heading = page.heading or (block if self._in_heading else "")
        self._pieces.clear()

    def _fill_root(self, size: int) -> None:
        self._root_size += size
        if self._root_size > _SPINNER_LETTERS:
            self._root = None

    def _note_attributes(self, tag: str, attributes: dict[str, str]) -> None:
        page, name = self.page, attributes.get("id")
        if name:
            page.ids.add(name)
        is_root = name in _APP_ROOTS or tag in _APP_TAGS
        page.app_root |= is_root
        if not self._root and (is_root or (name in _POSSIBLE_ROOTS and tag in ("div", "main"))):
            self._root, self._root_size = _Open(tag), 0
        if not self._hidden and (tag == "template" or ("hidden" in attributes and tag in ("div", "p", "span"))):
            self._hidden = _Open(tag)
        if tag == "a" and "name" in attributes:
            page.ids.add(attributes["name"])
        elif tag == "script":
            page.scripts |= "json" not in attributes.get("type", "")
        elif tag in _MEDIA and (address := attributes.get("src") or attributes.get("data")):
            if len(page.media) < MAX_BLOCKS:
                page.media.append(address[:300])
            self._fill_root(0 if _SPINNER.search(address[:300]) else _SPINNER_LETTERS + 1)
        elif tag == "input":
            page.password_field |= attributes.get("type", "").lower() == "password"
        elif tag == "form":
            page.posts |= attributes.get("method", "").lower() == "post"
        elif tag == "base":
            page.base = page.base or attributes.get("href")
        elif tag == "meta":
            page.generated |= attributes.get("name") == "generator"
            if attributes.get("http-equiv", "").lower() == "refresh":
                page.refresh = page.refresh or refresh_of(attributes.get("content", ""))
