"""HTML, parsed as a browser parses it."""

import copy
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

import turbohtml
from turbohtml import Element, Link

from mendlink.extract import app_shell, controls
from mendlink.extract.dates import language_of
from mendlink.extract.decoding import HTML_DECLARATION, decode, without_garbled_links
from mendlink.extract.formats import SelectLinks
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.patches import Patch, Patched, extract_patched
from mendlink.extract.positions import Lines
from mendlink.extract.readers.css import find_css_urls
from mendlink.extract.readers.html_head import HtmlHead
from mendlink.extract.readers.html_images import MEDIA_TAGS, lazy_images, preview_images
from mendlink.extract.words import MAX_LINK_TEXT, link_text, opening
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content, Heading, Kind, Occurrence

# The attributes that are links, and the elements on which they are. Others (`action`, `cite`, `ping`, `longdesc`)
# hold URLs too, but no reader can click them and no browser loads them.
_CLICKED = {"href": {"a", "area"}, "xlink:href": {"a"}, "content": {"meta"}}
_LOADED = {
    "src": {"img", "script", "iframe", "frame", "embed", "source", "track", "audio", "video", "input"},
    "srcset": {"img", "source"},
    "imagesrcset": {"link"},
    "href": {"link", "use", "image", "feImage", "script"},
    "xlink:href": {"use", "image", "feImage", "script"},
    "poster": {"video"},
    "data": {"object"},
    "background": {"body", "table", "td", "th"},
}
_LOADED_RELATIONS = {"stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "manifest"}
_LOADED_RELATIONS |= {"preload", "modulepreload"}
# A browser, a feed reader or a search engine offers these to the reader.
_OFFERED_RELATIONS = {"alternate", "canonical", "next", "prev", "previous", "up", "home", "index", "search", "help"}
_OFFERED_RELATIONS |= {"author", "license", "copyright", "contents", "start", "first", "last", "top", "me", "amphtml"}
# XML closes an element with `/>`. To an HTML parser these stay open, and the rest of the page is their text.
_TEXT_ONLY_TAGS = ("script", "title", "style", "textarea", "iframe")
_EMPTY_IN_XHTML = lazy_regex(rf"<({'|'.join(_TEXT_ONLY_TAGS)})\b[^<>]*/>")
_NOINDEX = lazy_regex(r"(?:^|[\s,])(?:noindex|(?<!: )none)\b", re.I)
_NOFOLLOW = lazy_regex(r"(?:^|[\s,])(?:nofollow|(?<!: )none)\b", re.I)
_REFRESH = lazy_regex(r"\s*(\d{1,6})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:\"([^\"]*)|'([^']*)|(.*))", re.I | re.S)
_ROBOTS = ("robots", "googlebot", "bingbot")
_NOT_PROSE = "script, style, template, noscript, nav, aside, footer, [role=navigation], [hidden], .headerlink"


def extract_html(
    data: bytes | str,
    source: str,
    *,
    with_text: bool = False,
    in_markdown: bool = False,
    select_links: SelectLinks | None = None,
) -> Content:
    """With `in_markdown`, headings and names are anchors too.

    `select_links` is not asked where a link's meaning depends on more than its destination: under a `<base>`, beside
    an ignore comment or among controls.
    """
    if isinstance(data, str):
        return ParsedHtml(data).content(source, with_text=with_text, in_markdown=in_markdown, select_links=select_links)
    decoded = decode(data, HTML_DECLARATION)
    content = extract_html(decoded.text, source, with_text=with_text, select_links=select_links)
    return without_garbled_links(content, decoded)


class ParsedHtml:
    """The one parse of a page, on disk or fetched. Without `positions` it has no `content`."""

    def __init__(self, text: str, *, is_xml: bool = False, positions: bool = True) -> None:
        self._written = self._text = text.removeprefix("\ufeff")
        self._patches: list[Patch] = []
        parse = partial(turbohtml.parse, positions=positions, allow_declarative_shadow_roots=False)
        tree = parse(self._text)
        if (is_xml or self._text.startswith("<?xml")) and _may_have_stayed_open(tree):
            empty = _EMPTY_IN_XHTML.finditer(self._text)
            self._patches = [Patch(tag.end() - 2, tag.end(), f"></{tag[1]}>") for tag in empty]
        if self._patches:
            self._text = Patched(self._text, self._patches).text
            del tree  # So that two are never held.
            tree = parse(self._text)
        self.tree = tree
        with_id = tree.select("[id]")
        self.ids = [element.attr("id") or "" for element in with_id]
        self.ids += [element.attr("name") or "" for element in tree.select("a[name]")]
        self.head = head = HtmlHead(tree)
        self.app_roots = list(tree.iter_elements(app_shell.ROOT_TAGS))
        if tree.select_one("template") is not None:
            tree.remove("template:not([shadowrootmode])")  # Their content is inert until a script fills it in.
        self.has_empty_app_root = head.has_scripts and app_shell.has_empty_app_root(self.app_roots, with_id, self.ids)
        self.is_drawn_by_script = self.has_empty_app_root or (head.has_scripts and app_shell.is_nearly_blank(tree))

    def content(
        self,
        source: str,
        *,
        with_text: bool = False,
        with_marks: bool = False,
        in_markdown: bool = False,
        select_links: SelectLinks | None = None,
    ) -> Content:
        """`with_marks` is for a crawled page: it fills `nofollow`, `with_warning` and `images`, and keeps the tree."""
        tree, head, root = self.tree, self.head, self.tree.root
        nofollow = _destinations(tree.select("a[rel~=nofollow i]")) if with_marks else frozenset()
        ignored, has_controls = IgnoredLines(self._text, _comments(self._text)), controls.may_hold_controls(self._text)
        links = tree.links()
        if select_links and not (ignored or has_controls or head.base):
            links = _selected(links, self.ids, select_links)
        occurrences = _occurrences(links, source, Lines(self._text), has_controls)
        if images := list(_script_and_preview_images(tree, head, source)):
            occurrences = sorted(occurrences + images, key=lambda found: (found.line, found.column))
        content = Content(
            occurrences,
            ids=self.ids + cast("list[str]", tree.xpath("//*[not(self::a)]/@name")) if in_markdown else self.ids,
            headings=list(map(_heading, tree.select("h1, h2, h3, h4, h5, h6"))) if in_markdown else [],
            base=head.base,
            title=head.title,
            date=head.date(),
            language=language_of(root and (root.attr("lang") or root.attr("xml:lang")))
            or language_of(head.meta.get("content-language") or head.meta.get("og:locale")),
            dynamic=self.is_drawn_by_script or "url" in head.meta.get("refresh", "").lower(),
            redirects_to=if_immediate(refresh_of(head.meta.get("refresh", ""))),
            noindex=any(map(says_noindex, filter(None, map(head.meta.get, _ROBOTS)))),
            canonical=head.canonical,
            nofollow_page=says_nofollow(head.meta.get("robots", "")),
            nofollow=nofollow,
            always_nofollow=nofollow and nofollow - _destinations(tree.select("a[href]:not([rel~=nofollow i])")),
            with_warning=_destinations(filter(_warns, tree.select("a[href]"))) if with_marks else frozenset(),
            images=frozenset(found.written for found in images) if with_marks else frozenset(),
            text=_prose(copy.deepcopy(tree) if with_marks else tree) if with_text else "",
        )
        content = ignored.applied_to(content)
        return extract_patched(self._written, self._patches, lambda _: content)


def refresh_of(content: str) -> tuple[int, str] | None:
    """The seconds and the address in a `Refresh` header or its meta element."""
    found = _REFRESH.match(content)
    address = found and (found[2] or found[3] or found[4] or "").strip()
    return (int(found[1]), address) if found and address else None


def if_immediate(refresh: tuple[int, str] | None) -> str | None:
    """The address of a refresh that comes too soon for the page to be read, and so is a redirect."""
    return refresh[1] if refresh and refresh[0] <= 1 else None


def says_noindex(directives: str) -> bool:
    """For the content of a `robots` meta element, or an `X-Robots-Tag` header."""
    return _NOINDEX.search(directives) is not None


def says_nofollow(directives: str) -> bool:
    return _NOFOLLOW.search(directives) is not None


def _may_have_stayed_open(page: turbohtml.Document) -> bool:
    """Whether tags may have been taken for text. Asking the tree is much quicker than searching the page."""
    return any("<" in element.text for tag in _TEXT_ONLY_TAGS for element in page.select(tag))


def _attributes(element: Element) -> dict[str, str]:
    return {name: element.attr(name) or "" for name in element.attrs}


def _warns(link: Element) -> bool:
    """A control is skipped anyway, and shares its address with the plain link to the record's page."""
    attributes = _attributes(link) if len(link.attrs) > 1 else {}
    return controls.warns_before_following(attributes) and not controls.is_control(attributes)


def _destinations(links: Iterable[Element]) -> frozenset[str]:
    return frozenset((link.attr("href") or "").strip() for link in links)


def _comments(text: str) -> Iterator[tuple[int, int]]:
    for found in re.finditer(r"<!--\s*mendlink:[^<>]*>", text):
        yield found.span()


def _selected(links: list[Link], ids: list[str], select: SelectLinks) -> list[Link]:
    destinations = {
        url
        for element, attribute, url in links
        if (attribute == "href" and element.tag == "a") or (attribute and _kind(element, attribute, url))
    }
    selected = select(destinations, ids)
    return [link for link in links if link.url in selected or link.attribute is None]


def _occurrences(links: list[Link], source: str, lines: Lines, has_controls: bool) -> list[Occurrence]:
    found: list[Occurrence] = []
    seen: set[tuple[int, int]] = set()
    # This loop runs for every link of every page, so the common case is written out in it.
    for element, attribute, url in links:
        line, column = position = element.position or _position_of_merged(element, lines)
        if attribute == "href" and element.tag == "a":
            # To mend misnested tags the parser copies an <a>, position and all.
            if position not in seen:
                seen.add(position)
                text = element.text
                text = " ".join(text.split()) if len(text) <= MAX_LINK_TEXT else link_text(text)
                if has_controls and controls.is_control(_attributes(element)):
                    found.append(Occurrence(source, line, column + 1, url, text or _label(element), Kind.CONTROL))
                else:
                    found.append(Occurrence(source, line, column + 1, url, text or _label(element)))
        elif attribute is None:
            if position not in seen:
                seen.add(position)
                found += _in_style(source, lines, lines.offset(line, column + 1))
        elif kind := _kind(element, attribute, url):
            found.append(Occurrence(source, line, column + 1, url, _label(element), kind))
    return found


def _script_and_preview_images(page: turbohtml.Document, head: HtmlHead, source: str) -> Iterator[Occurrence]:
    found = [(meta, preview_images(meta)) for meta in head.image_metas]
    found += [(media, lazy_images(media)) for tag in MEDIA_TAGS for media in page.select(tag)]
    for element, addresses in found:
        if addresses and (at := element.position):
            yield from (Occurrence(source, at[0], at[1] + 1, url, _label(element), Kind.EMBED) for url in addresses)


def _position_of_merged(element: Element, lines: Lines) -> tuple[int, int]:
    """The parser has no position for a late <body> tag, whose attributes it moved to the body it had implied."""
    tag = re.search(f"<{re.escape(element.tag)}", lines.text, re.I)
    line, column = lines.position(tag.start() if tag else 0)
    return line, column - 1


def _kind(element: Element, attribute: str, url: str) -> Kind | None:
    tag = element.tag
    if attribute == "style":
        return None if url.startswith("#") else Kind.EMBED
    if tag == "link" and attribute == "href":
        relations = (element.attr("rel") or "").lower().split()
        if not _LOADED_RELATIONS.isdisjoint(relations):
            return Kind.EMBED
        # Here an e-mail address without `mailto:` is common, and harms nobody.
        is_address = "@" in url and "/" not in url
        return None if is_address or _OFFERED_RELATIONS.isdisjoint(relations) else Kind.LINK
    if tag in _LOADED.get(attribute, ()):
        # Pages keep their icons in a sprite that a script adds, so a bare `<use href="#a">` proves nothing.
        return None if url.startswith("#") else Kind.EMBED
    return Kind.LINK if tag in _CLICKED.get(attribute, ()) else None


def _label(element: Element) -> str:
    image = element.select_one("img[alt]") if element.tag == "a" else None
    label = (image or element).attr("alt") or element.attr("aria-label") or element.attr("title")
    return link_text(label) if label else ""


def _in_style(source: str, lines: Lines, tag: int) -> Iterator[Occurrence]:
    start = lines.text.find(">", tag) + 1
    end = re.compile("</style|\\Z", re.I).search(lines.text, start)
    for at, url in find_css_urls(lines.text[start : end.start() if end else None]):
        yield Occurrence(source, *lines.position(start + at), url, "", Kind.EMBED)


def _heading(element: Element) -> Heading:
    return Heading(element.text, element.attr("id"), int(element.tag[1]), html=True)


def _prose(page: turbohtml.Document) -> str:
    """This takes the tree apart."""
    page.remove(_NOT_PROSE)
    main = page.select_one("main, [role=main]") or page.select_one("article") or page.main_content()
    if main is None:
        page.remove("head, header")
    for block in (main or page).select("p, div, li, td, th, dt, dd, br, pre, h1, h2, h3, h4, h5, h6"):
        block.insert_after(turbohtml.Text(" "))
    return opening((main or page).text)
