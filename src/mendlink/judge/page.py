"""A fetched page, reduced to what verdicts depend on."""

import re

import turbohtml
from msgspec import Struct
from turbohtml import TokenType

from mendlink.extract.decoding import HTML_DECLARATION, decode
from mendlink.judge.exchange import Reply

MAX_BLOCKS = 5_000  # No error page is longer, and a hostile page could hold a million.

_UNSEEN = frozenset({"script", "style", "noscript", "title", "textarea", "iframe", "noframes", "noembed"})
_INLINE = frozenset({"a", "abbr", "b", "big", "cite", "code", "em", "font", "i", "small", "span", "strong", "tt", "u"})
_MEDIA = frozenset({"img", "iframe", "frame", "video", "audio", "source", "embed"})
_APP_ROOTS = frozenset({"root", "app", "__next", "__nuxt", "___gatsby", "__docusaurus", "q-app", "swagger-ui"})
_APP_TAGS = frozenset({"app-root", "redoc", "rapi-doc", "router-view"})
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
    refresh: str | None = None
    base: str | None = None
    scripts: bool = False
    password_field: bool = False
    generated: bool = False  # It names the generator that built it.
    app_root: bool = False  # It has an element into which a script draws an application.
    empty_app_root: bool = False

    def has_fewer_words_than(self, limit: int) -> bool:
        return len(self.blocks) < limit and sum(map(count_words, self.blocks)) < limit

    @property
    def script_only(self) -> bool:
        """Whether a reader sees next to nothing until a script has run."""
        if not self.scripts:
            return False
        if self.empty_app_root:
            return self.has_fewer_words_than(25)
        waiting = all(re.match(r"(?i)loading|please wait|redirecting|.*javascript", block) for block in self.blocks)
        return not self.media and waiting and self.has_fewer_words_than(25)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def read_page(reply: Reply) -> Page:
    """Reads tokens, not a tree, so that memory does not follow the number of tags in a stranger's page."""
    page = Page()
    pieces: list[str] = []
    inside = ""
    in_heading = root_just_opened = False
    for token in turbohtml.tokenize(decode(reply.body, HTML_DECLARATION, reply.charset).text):
        kind = token.type
        if kind is TokenType.TEXT:
            text = token.data or ""
            if inside == "title":
                page.title = page.title or " ".join(text.split())
            elif not inside:
                pieces.append(text)
                root_just_opened = root_just_opened and text.isspace()
        elif tag := token.tag:
            if pieces and tag not in _INLINE:
                if len(page.blocks) < MAX_BLOCKS and (block := " ".join("".join(pieces).split())):
                    page.blocks.append(block)
                    page.heading = page.heading or (block if in_heading else "")
                pieces.clear()
            opens = kind is TokenType.START_TAG
            inside = tag if opens and tag in _UNSEEN and not token.self_closing else ""
            in_heading = opens if tag == "h1" else in_heading
            page.empty_app_root |= root_just_opened and not opens
            root_just_opened = opens and _note_element(page, tag, token)
    if last := " ".join("".join(pieces).split()):
        page.blocks.append(last)
    return page


def _note_element(page: Page, tag: str, token: turbohtml.Token) -> bool:
    """Notes what a start tag tells. True if it opens an application's root."""
    if name := token.attr("id"):
        page.ids.add(name)
    if tag == "a":
        if old_name := token.attr("name"):
            page.ids.add(old_name)
    elif tag == "script":
        page.scripts = page.scripts or "json" not in (token.attr("type") or "")
    elif tag in _MEDIA:
        if len(page.media) < MAX_BLOCKS and (address := token.attr("src")):
            page.media.append(address[:300])
    elif tag == "input":
        page.password_field |= (token.attr("type") or "").lower() == "password"
    elif tag == "base":
        page.base = page.base or token.attr("href")
    elif tag == "meta" and token.attr("name") == "generator":
        page.generated = True
    elif tag == "meta" and (token.attr("http-equiv") or "").lower() == "refresh":
        found = _REFRESH.match(token.attr("content") or "")
        if found and int(found[1]) <= 1:
            page.refresh = page.refresh or (found[2] or found[3] or found[4] or "").strip() or None
    is_root = name in _APP_ROOTS or tag in _APP_TAGS
    page.app_root |= is_root
    return is_root
