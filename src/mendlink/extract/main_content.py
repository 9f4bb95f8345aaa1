"""What a page is about, without its site's template, so that it can be compared with itself years later."""

import re
from itertools import islice

import turbohtml
from msgspec import Struct
from turbohtml import Element

from mendlink.extract.words import count_words
from mendlink.lazy_regex import lazy_regex

MAX_TEXT_LENGTH = 3_000

_TITLE_SEPARATOR = lazy_regex(r" (?:[|·•»«›–—-]|::) |: ")
_TEMPLATE = frozenset({"nav", "aside", "footer", "script", "style", "noscript", "template", "button", "svg", "select"})
_TEMPLATE_NAME = lazy_regex(
    r"(?i)(?:^|[ _-])(?:cookies?|consent|comments?|breadcrumbs?|share|toc|sidebar|footer)(?:$| )"
)
_BLOCKS = frozenset({"p", "div", "li", "td", "th", "dd", "dt", "pre", "section", "blockquote", "h2", "h3", "h4", "h5"})
_HOME_LINK = lazy_regex(r"(?:https?://[^/]+)?/?|(?:\.\./)*index\.\w+")
_ENOUGH_WORDS = 25
_MOST_NODES, _MOST_DEPTH = 5_000, 60
_TEASERS_OF_A_LISTING = 4


class MainContent(Struct, frozen=True, omit_defaults=True):
    """`title` is without the site's name. A listing mostly teases other pages."""

    title: str = ""
    text: str = ""
    is_listing: bool = False


def main_content_of(tree: turbohtml.Document, page_title: str) -> MainContent:
    """The tree is left as it is."""
    page_title = " ".join(page_title[:300].split())
    heading, title = _own_heading(tree, page_title)
    text = _text_around(heading) if heading else None
    if text is None:
        main = tree.select_one("main, [role=main]") or tree.main_content() or tree.select_one("body")
        text = _prose(main, heading) if main else ""
    teasers = tree.select(":is(article, .post, .hentry):not(aside *, footer *) :is(h1, h2, h3) a:not([href*='#'])")
    is_in_an_article = heading is not None and heading.closest("article, .post, .hentry") is not None
    return MainContent(title, text, len(teasers) >= _TEASERS_OF_A_LISTING and not is_in_an_article)


def _own_heading(tree: turbohtml.Document, page_title: str) -> tuple[Element | None, str]:
    """Templates put the site's name into a heading too: outside the main element, and before the page's own."""
    headings: dict[str, Element] = {}
    for each in islice(tree.select("h1, h2, h3"), 30):
        if (text := _words(each)) and not _leads_home(each):
            headings.setdefault(text, each)
    parts = [part.casefold() for part in _TITLE_SEPARATOR.split(page_title)]
    first_level = [text for text, each in headings.items() if each.tag == "h1"]
    in_main = [text for text in first_level if headings[text].closest("main, [role=main]")]
    in_title = [text for text in headings if text.casefold() in parts]
    if len(in_title) < 2 and len(first_level) == 1 and first_level[0].casefold() not in parts:
        in_title = []  # The page's own title has a separator in it.
    title = next(iter(in_main[:1] + in_title[-1:] + first_level), None)
    if title is None:
        return None, re.split(" [|–—-] ", page_title)[0]
    return headings[title], title


def _words(heading: Element) -> str:
    return " ".join(heading.text[:300].split()).strip(" ¶#\u200b")


def _leads_home(heading: Element) -> bool:
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    return link is not None and _HOME_LINK.fullmatch(link.attr("href") or "") is not None


def _text_around(heading: Element) -> str | None:
    """That of the smallest element which holds the heading and some prose; None if only the whole page does."""
    container, text = heading.parent, None
    while isinstance(container, Element) and container.tag not in ("body", "html"):
        text = _prose(container, heading)
        if count_words(text) >= _ENOUGH_WORDS or container.tag in ("main", "article", "td"):
            return text
        container = container.parent
    return text if text or (text is not None and heading.next_sibling) else None


def _prose(container: Element, heading: Element | None) -> str:
    """Blocks that are mostly links are menus."""
    blocks: list[str] = []
    run, linked, size, nodes = "", 0, 0, 0

    def end_block() -> None:
        nonlocal run, linked, size
        if 2 * linked < len(run.strip()):
            blocks.append(" ".join(run.split()))
            size += len(blocks[-1])
        run, linked = "", 0

    def walk(element: Element, depth: int, is_link: bool) -> None:
        nonlocal run, linked, nodes
        for node in element.children:
            nodes += 1
            if size > MAX_TEXT_LENGTH or nodes > _MOST_NODES:
                return
            if isinstance(node, turbohtml.Text):
                run += node.text[:MAX_TEXT_LENGTH]
                linked += len(node.text.strip()) * is_link
            elif isinstance(node, Element) and node != heading and depth < _MOST_DEPTH and not _is_template(node):
                if node.tag in _BLOCKS or node.tag == "br":
                    end_block()
                walk(node, depth + 1, is_link or node.tag == "a")
                if node.tag in _BLOCKS:
                    end_block()

    walk(container, 0, False)
    end_block()
    return " ".join(blocks)[:MAX_TEXT_LENGTH]


def _is_template(element: Element) -> bool:
    if element.tag == "form":  # ASP.NET puts the whole page into one.
        return element.select_one("h1, h2, p") is None
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    return element.tag in _TEMPLATE or (_TEMPLATE_NAME.search(names) is not None and element.select_one("h1") is None)
