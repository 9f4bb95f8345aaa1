"""A fetched page, parsed once, as the judge, the crawler and repair all see it."""

from collections.abc import Set
from itertools import accumulate, islice
from typing import cast

import turbohtml
from msgspec import Struct
from turbohtml import Element

from mendlink.extract import app_shell
from mendlink.extract.decoding import HTML_DECLARATION, decode, without_garbled_links
from mendlink.extract.main_content import MainContent, main_content_of
from mendlink.extract.readers.html import ParsedHtml, refresh_of
from mendlink.extract.words import count_words
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content

MAX_BLOCKS = 5_000  # No error page is longer, and a hostile page could hold a million.
MAX_TAGS = 600_000  # A tree of this many takes about 100 MB.

_UNSEEN = "script, style, title, textarea, iframe, noframes, noembed, template"
_UNSEEN += ", div[hidden], p[hidden], span[hidden]"
_CHOICE = (
    "form[method=post i], input[type=password i], form:not(:has(input:not([type]), [type=text i], [type=search i]))"
)
_CHOICE += ", button:not(form *, nav *, header *)"
_INLINE = "a, abbr, b, big, cite, code, em, font, i, small, span, strong, tt, u"
_UP_TO_MAX_TAGS = lazy_regex(f"(?:[^<]*+<){{{MAX_TAGS}}}+")
_WAITING = lazy_regex(r"(?i)loading|please wait|redirecting|.{0,99}(enable|requires?|without) javascript")


class Page(Struct, kw_only=True):
    """`blocks` are the runs of text that a reader sees, and `media` the addresses of what is shown between them.

    `content` holds the links, the date and all else that is kept of a document, and `main` what the page is
    about, each if it was asked for.
    """

    title: str = ""
    heading: str = ""
    blocks: list[str] = []
    media: list[str] = []
    ids: Set[str] = frozenset()
    refresh: tuple[int, str] | None = None
    base: str | None = None
    scripts: bool = False
    password_field: bool = False
    has_choice: bool = False  # It has a form or a button, other than to search.
    links: int = 0
    generated: bool = False  # It names the generator that built it.
    app_root: bool = False  # It has an element into which a script draws an application.
    empty_app_root: bool = False
    drawn_by_script: bool = False  # So a reader may see anchors that `ids` lacks.
    rendered: bool = False  # This is the page as a browser drew it.
    is_docsify: bool = False
    cut_off: bool = False  # It has more than `MAX_TAGS`.
    encoding: str = "utf-8"
    content: Content | None = None
    main: MainContent | None = None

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
        is_waiting = self.empty_app_root or (not self.media and all(map(_WAITING.match, self.blocks)))
        return is_waiting and self.has_fewer_words_than(25)

    @property
    def is_blank(self) -> bool:
        """Whether a reader without scripts sees nothing of use."""
        return self.script_only or not (self.blocks or self.media)


def read_page(
    body: bytes,
    charset: str | None,
    media_type: str,
    *,
    source: str | None = None,
    with_text: bool = False,
    with_main: bool = False,
) -> Page:
    """With a `source`, which is the page's address, its `content` is read too."""
    decoded = decode(body, HTML_DECLARATION, charset)
    too_long = _UP_TO_MAX_TAGS.match(decoded.text) if decoded.text.count("<") > MAX_TAGS else None
    text = too_long[0] if too_long else decoded.text
    html = ParsedHtml(text, is_xml=media_type == "application/xhtml+xml", positions=source is not None)
    tree, head = html.tree, html.head
    content = html.content(source, with_text=with_text, with_marks=True) if source is not None else None
    main = main_content_of(tree, head.title) if with_main else None
    tree.remove("noscript")
    media = (element.attr("src") or element.attr("data") for element in tree.select(app_shell.MEDIA))
    page = Page(
        title=head.title,
        media=[address[:300] for address in islice(filter(None, media), MAX_BLOCKS)],
        ids=set(html.ids),
        refresh=refresh_of(head.meta.get("refresh", "")),
        base=head.base,
        scripts=head.has_scripts,
        password_field=tree.select_one("input[type=password i]") is not None,
        has_choice=tree.select_one(_CHOICE) is not None,
        links=int(cast("float", tree.xpath("count(//a[@href])"))),
        generated="generator" in head.meta,
        app_root=app_shell.has_app_root(html.app_roots, html.ids),
        empty_app_root=html.has_empty_app_root,
        drawn_by_script=html.is_drawn_by_script,
        is_docsify=head.has_scripts and "$docsify" in text,
        cut_off=too_long is not None,
        main=main,
        encoding=decoded.encoding,
        content=content and without_garbled_links(content, decoded),
    )
    if tree.root:
        _keep_visible_text(tree.root)
        heading = tree.select_one("h1")
        page.blocks, page.heading = _blocks(tree.root), "".join(_blocks(heading)[:1]) if heading else ""
    return page


def _keep_visible_text(root: Element) -> None:
    """Leaves one text node for each run of text."""
    root.remove(_UNSEEN)
    for comment in root.xpath_iter("//comment()"):
        if isinstance(comment, turbohtml.Comment):
            comment.decompose()
    root.strip_tags(_INLINE)
    root.normalize()


def _blocks(element: Element) -> list[str]:
    return [" ".join(text.split()) for text in islice(element.stripped_strings, MAX_BLOCKS)]
