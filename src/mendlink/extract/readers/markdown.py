"""Markdown as GitHub reads it, with the HTML inside it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pyromark
from msgspec.structs import replace
from pyromark import Options

from mendlink.extract.bare_urls import find_urls
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.patches import extract_patched
from mendlink.extract.positions import Lines, with_line_feeds
from mendlink.extract.readers.front_matter import read_front_matter, with_front_matter
from mendlink.extract.readers.markdown_labels import CONTEXT_BYTES, is_call, is_misspelled, may_be_a_link, shows_a_link
from mendlink.extract.readers.math import math_patches
from mendlink.extract.words import OPENING_LENGTH, link_text, opening
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content, Heading, Kind, Occurrence, Reference
from mendlink.model.documents import EMPTY_LINK, UNDEFINED_LABEL

if TYPE_CHECKING:
    from pyromark.event import BrokenLink, Range

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
)
_PARSER = pyromark.Markdown(options=_OPTIONS)
# `{#id}`, `{: #id .class}` and `{.class #id}`.
_ATTRIBUTES = r"\{:?[ \t]*(?:[.\w][^\s{}]*[ \t]+){0,8}#([^\s{}]+)[^{}\n]{0,200}\}"
_ID_IN_TEXT = lazy_regex(_ATTRIBUTES)
_ID_OF_HEADING = lazy_regex(rf"[ \t]?{_ATTRIBUTES}\s*$")
_ID_ATTRIBUTE_OF_HEADING = lazy_regex(r"[ \t]?\{:?[^{}]{0,200}?(?<![\w-])id=[\"']?([^\s{}\"']+)[^{}]{0,200}\}\s*$")
_ID_IN_COMMENT = lazy_regex(r"<!--\s*#(\S+)\s*-->")
ESCAPE = lazy_regex(r"\\([!-/:-@\[-`{-~])|&#?\w{1,32};")
_ONLY_PUNCTUATION = lazy_regex(r"[.,:;!?(]*")
_REST_OF_URL = lazy_regex(rb"(?:(?:_+|~+|\$)[\w({]|\*\w+\*\w)[!#-;=?-~]*")
_INLINE_TAG = lazy_regex(r"<(/?)(a|code|kbd|samp|tt|pre|script|style)[\s>]", re.I)
# These make a browser read everything after them as text; in Markdown they never reach past their own block.
_RAW_TEXT = ("iframe", "script", "style", "textarea", "title", "xmp", "noembed", "noframes")
_END_OF_RAW_TEXT = "".join(f"</{tag}>" for tag in _RAW_TEXT)
_LIKE_A_DEFINITION = lazy_regex(r"\[([^\[\]]{1,200})\]:[ \t]*<?[\w.:#-]*[/.#]")
_BLOCKS = ("Paragraph", "HtmlBlock", "TableCell", "Item")


def extract_markdown(text: str, source: str, *, mdx: bool = False) -> Content:
    text = with_line_feeds(text)
    if mdx:
        from mendlink.extract.readers.mdx import mdx_patches

        return extract_patched(text, mdx_patches(text), lambda plain: extract_markdown(plain, source))
    front = read_front_matter(text)
    # Empty lines in place of the front matter leave every link at its line and column.
    lines = text.count("\n", 0, front.end)
    text = "\n" * lines + text[front.end :]
    content = extract_patched(text, math_patches(text, lines), lambda body: _MarkdownReader(body, source).read())
    return with_front_matter(content, front)


class _Offset(NamedTuple):
    """A place in the source: the parser's offset in UTF-8 bytes, plus characters from a search that starts there."""

    byte: int
    characters_after: int = 0


class _Link(NamedTuple):
    start: _Offset
    written: str
    words: list[str]
    kind: Kind
    label: str = ""  # Of a reference link,
    end: int = 0  # and the byte where it ends.


class _MarkdownReader:
    """One pass over the parser's events."""

    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._bytes = text.encode()
        self.links: list[_Link] = []
        self._open_links: list[_Link] = []
        self._ids: list[str] = []
        self._headings: list[Heading] = []
        self._heading: int | None = None  # Where the open heading starts in `_prose`.
        self._heading_id: str | None = None
        self._prose: list[str] = []
        self._in_code_block = False
        self._searched = 0  # The byte up to which bare URLs have been found.
        self._inside_tag: str | None = None  # An inline <a> or <code>, in which a URL is only text.
        self._html: list[str] = []  # All the HTML, to be parsed as the one page that it becomes,
        self._html_bytes: list[int] = []  # and where each piece of it starts.
        self._comments: list[tuple[int, int]] = []
        self._undefined: list[BrokenLink] = []
        self._literal: list[range] = []  # The bytes of text in which brackets are not meant as a link.
        self._empty: list[_Link] = []
        self._has_full_references = False

    def read(self) -> Content:
        parser = pyromark.Markdown(options=_OPTIONS, broken_link_callback=self._undefined.append)
        events: Iterable[tuple[Any, Any]] = parser.events_with_range(self._text, merge_text=True)
        for event, span in events:
            # The most frequent come first: a page has hundreds of events for a few links.
            if type(event) is str:
                self._add_words("\n")
            elif "Text" in event:
                if self._in_code_block:
                    continue
                words = event["Text"]
                if self._open_links or self._inside_tag or "#" in words or (":" in words and "://" in words):
                    self._on_text(words, span)
                else:
                    self._prose.append(words)
            elif "Start" in event:
                if type(tag := event["Start"]) is dict:
                    self._on_start(tag, span)
            elif "End" in event:
                if (tag := event["End"]) in _BLOCKS:
                    self._end_block(span)
                else:
                    self._on_end(tag, span)
            elif (words := event.get("Code", event.get("InlineMath"))) is not None:
                self._add_words(words)
            elif html := event.get("Html") or event.get("InlineHtml"):
                self._on_html(html, span["start"], span["end"], inline="InlineHtml" in event)
        return self._content()

    def _add_words(self, words: str) -> None:
        if not self._open_links and not self._inside_tag:
            self._prose.append(words)
            return
        in_image = False
        for link in self._open_links[-3:]:
            link.words.append(words)
            in_image |= link.kind is Kind.EMBED
        if in_image:
            return
        if self._inside_tag == "a":
            self._add_html(words.replace("&", "&amp;").replace("<", "&lt;"), 0)
        self._prose.append(words)

    def _add_html(self, html: str, start: int) -> None:
        self._html.append(html)
        self._html_bytes.append(start)

    def _on_text(self, words: str, span: "Range") -> None:
        self._add_words(words)
        if "#" in words and self._heading is None:
            self._ids += _ID_IN_TEXT.findall(words)
        if "[" in words and (self._inside_tag or self._open_links):
            self._literal.append(range(span["start"], span["end"]))
        if "://" in words and not self._open_links and not self._inside_tag:
            self._find_bare_urls(max(span["start"], self._searched), span["end"])

    def _find_bare_urls(self, start: int, end: int) -> None:
        text = self._bytes[start:end].decode()
        for at, url in find_urls(text):
            # The parser ends the text at `/__init__.py`, seeing emphasis there. GitHub does not.
            if _ONLY_PUNCTUATION.fullmatch(text, at + len(url)) and (rest := _REST_OF_URL.match(self._bytes, end)):
                url = next(find_urls(text[at:] + rest[0].decode()), (0, url))[1]
                self._searched = rest.end()
            self.links.append(_Link(_Offset(start, at), ESCAPE.sub(unescape, url), [], Kind.LINK))

    def _on_start(self, tag: dict[str, Any], span: "Range") -> None:
        ((name, value),) = tag.items()
        if name in ("Link", "Image"):
            shape, start, end = value["link_type"], span["start"], span["end"]
            written = "mailto:" + value["dest_url"] if shape == "Email" else value["dest_url"]
            if len(written) > 2 and written[0] == written[-1] and written[0] in "%?":
                written = f"<{written}>"  # The brackets of `<%= url %>` are a template's, and not Markdown's.
            label = value["id"] if shape in ("Reference", "Collapsed", "Shortcut") else ""
            self._has_full_references |= shape == "Reference"
            if shape == "Collapsed" and self._bytes.startswith(b"[]", end):
                end += 2  # The parser's range for `[label][]` stops short of the empty brackets.
            link = _Link(_Offset(start), written, [], Kind.LINK if name == "Link" else Kind.EMBED, label, end)
            # An image's description is plain text: a link in it cannot be clicked.
            if not (self._open_links and self._open_links[-1].kind is Kind.EMBED):
                (self.links if written else self._empty).append(link)
            self._open_links.append(link)
        elif name == "Heading":
            self._heading, self._heading_id = len(self._prose), None
        elif name == "CodeBlock":
            self._in_code_block = True
        elif name == "FootnoteDefinition":
            self._ids += [f"{prefix}{value}" for prefix in ("fn-", "fn:", "fnref-", "fnref:")]

    def _on_end(self, tag: Any, span: "Range") -> None:
        if type(tag) is dict:
            if "Heading" in tag:
                self._end_heading(int(tag["Heading"][1]))
                self._end_block(span)
        elif tag == "CodeBlock":
            self._in_code_block = False
        elif tag in ("Link", "Image"):
            self._open_links.pop()

    def _end_heading(self, level: int) -> None:
        words = "".join(self._prose[self._heading :])
        if "{" in words and (explicit := _ID_OF_HEADING.search(words) or _ID_ATTRIBUTE_OF_HEADING.search(words)):
            words, self._heading_id = words[: explicit.start()], explicit[1]
        self._headings.append(Heading(words, self._heading_id, level))
        self._heading = None

    def _end_block(self, span: "Range") -> None:
        self._inside_tag = None
        self._prose.append(" ")
        if self._html and self._html[-1] is not _END_OF_RAW_TEXT:
            self._add_html(_END_OF_RAW_TEXT, span["start"])

    def _on_html(self, html: str, start: int, end: int, *, inline: bool) -> None:
        if "mendlink:" in html:
            self._comments.append((start, end))
        if inline and self._heading is not None and (explicit := _ID_IN_COMMENT.fullmatch(html)):
            self._heading_id = explicit[1]
        if inline and (tag := _INLINE_TAG.match(html)):
            if not tag[1] and not html.endswith("/>"):
                self._inside_tag = self._inside_tag or tag[2].lower()
            elif tag[2].lower() == self._inside_tag:
                self._inside_tag = None
        if not html.lower().startswith("<plaintext"):
            self._add_html(html, start)

    def _read_html(self) -> None:
        html = "".join(self._html)
        if "=" not in html and not re.search(r"<h[1-6]|<style", html, re.I):
            return
        from mendlink.extract.readers.html import extract_html

        content = extract_html(html, self._source, in_markdown=True)
        starts = [0]
        for piece in self._html:
            starts.append(starts[-1] + len(piece))
        lines = Lines(html)
        for found in (*content.occurrences, *content.ignored):
            offset = lines.offset(found.line, found.column)
            number = bisect_right(starts, offset) - 1
            start = _Offset(self._html_bytes[number], offset - starts[number])
            self.links.append(_Link(start, found.written, [found.text], found.kind))
        self._ids += content.ids
        self._headings += content.headings

    def _content(self) -> Content:
        self._read_html()
        content = Content(
            ids=self._ids,
            headings=self._headings,
            title=next((link_text(heading.text) for heading in self._headings if heading.level == 1), ""),
            text=opening("".join(self._prose[:OPENING_LENGTH])),
        )
        return self._with_links(content) if self.links or self._empty or self._undefined else content

    def _with_links(self, content: Content) -> Content:
        definitions = self._definitions()
        wanted = [link.start.byte for link in self.links] + [edge for span in self._comments for edge in span]
        offsets = _character_offsets(self._bytes, [*wanted, *definitions.values()])
        ignored_lines = IgnoredLines(self._text, [(offsets[start], offsets[end]) for start, end in self._comments])
        lines = Lines(self._text)
        starts = [offsets[link.start.byte] + link.start.characters_after for link in self.links]
        positions = lines.positions([*starts, *map(offsets.__getitem__, definitions.values())])
        # A definition is one occurrence however often it is used, and is ignored only if all its uses are.
        found: dict[tuple[int, int, str], Occurrence] = {}
        checked: set[tuple[int, int, str]] = set()
        has_ignored = bool(ignored_lines)
        for link, start in zip(self.links, starts, strict=True):
            used = position = positions[start]
            if link.label and (definition := definitions.get(label_key(link.label))) is not None:
                position = positions[offsets[definition]]
            key = (*position, link.written)
            # What an image shares with a link must be loadable as an image.
            if key not in found or (link.kind is Kind.EMBED and found[key].kind is not Kind.EMBED):
                found[key] = Occurrence(self._source, *key, link_text("".join(link.words)), link.kind)
            if not has_ignored or (used[0] not in ignored_lines and position[0] not in ignored_lines):
                checked.add(key)
        order = sorted(found, key=lambda key: key[:2])
        dead_ends = self._dead_ends(lines)
        return replace(
            content,
            occurrences=[found[key] for key in order if key in checked],
            ignored=[found[key] for key in order if key not in checked],
            references=[each for each in dead_ends if each.occurrence.line not in ignored_lines],
        )

    def _dead_ends(self, lines: Lines) -> list[Reference]:
        """The links without a destination. Whether a generator gives them one is for the site's model to say."""
        if not self._empty and not self._undefined:
            return []
        found = [(link, EMPTY_LINK) for link in self._empty if self._is_unfinished(link)]
        found += [(link, UNDEFINED_LABEL) for link in self._undefined_links()]
        offsets = _character_offsets(self._bytes, [link.start.byte for link, _ in found])
        references = []
        for link, role in sorted(found, key=lambda pair: pair[0].start):
            text = link_text("".join(link.words))
            position = lines.position(offsets[link.start.byte])
            references.append(Reference(role, Occurrence(self._source, *position, link.written, text, link.kind)))
        return references

    def _is_unfinished(self, link: _Link) -> bool:
        """`[![badge](a.svg)]()` keeps an image from linking to itself; `[]()` and `[a](){#id}` are only anchors."""
        is_badge = self._bytes.startswith((b"[![", b"[<img"), link.start.byte)
        words = "".join(link.words).strip()
        has_words = bool(words) and not is_call(self._bytes[max(0, link.start.byte - 1) : link.start.byte], words)
        return has_words and not is_badge and not link.label and not self._bytes.startswith(b"{", link.end)

    def _undefined_links(self) -> Iterator[_Link]:
        if not self._undefined:
            return
        defined = _PARSER.reference_definitions(self._text) if "]:" in self._text else {}
        unused = set(map(label_key, defined)) - {label_key(link.label) for link in self.links if link.label}
        # Pandoc, kramdown and MultiMarkdown make a label of each heading.
        headings = {label_key(heading.text) for heading in self._headings}
        mentioned = {label_key(label) for label in _LIKE_A_DEFINITION.findall(self._text)}
        done = 0
        for broken in sorted(self._undefined, key=lambda broken: broken["span"]["start"]):
            start, end, label = broken["span"]["start"], broken["span"]["end"], broken["reference"]
            literal = bisect_right(self._literal, start, key=lambda span: span.start)
            if start < done or (literal and start in self._literal[literal - 1]):
                continue
            shape, key = broken["link_type"], label_key(label)
            markup = self._bytes[start:end].decode()
            done = end = end + 2 * (shape == "Collapsed")
            words = markup.removeprefix("!")[1 : markup.removeprefix("!").rfind("][") if shape == "Reference" else -1]
            before, after = self._bytes[max(0, start - 1) : start], self._bytes[end : end + 1]
            if shape == "Shortcut":
                is_link = is_misspelled(key, unused) and may_be_a_link(before, words, "", after)
            else:
                is_link = key not in headings and may_be_a_link(before, words, label * (shape == "Reference"), after)
            if is_link and shape == "Reference" and markup[0] != "!" and key not in mentioned:
                context = self._bytes[max(0, start - CONTEXT_BYTES) : start]
                has_sign = shows_a_link(context, words, label, among_links=self._has_full_references)
                is_link = has_sign or is_misspelled(key, unused)
            if is_link:
                written = (
                    f"[{link_text(words)}]" * (shape == "Reference") + f"[{label}]" + "[]" * (shape == "Collapsed")
                )
                kind = Kind.EMBED if markup[0] == "!" else Kind.LINK
                yield _Link(_Offset(start), "!" * (kind is Kind.EMBED) + written, [words], kind)

    def _definitions(self) -> dict[str, int]:
        if not any(link.label for link in self.links):
            return {}
        definitions = _PARSER.reference_definitions(self._text)
        return {label_key(label): definition["span"]["start"] for label, definition in definitions.items()}


def label_key(label: str) -> str:
    return " ".join(label.split()).casefold()


def unescape(escape: re.Match[str]) -> str:
    if escape[1]:
        return escape[1]
    from mendlink.extract.readers.html_tags import read_entity

    return read_entity(escape)


def reference_links(text: str) -> dict[str, list[tuple[int, int, Kind]]]:
    """The start, end and kind of each reference link, by the `label_key` of its label."""
    reader = _MarkdownReader(with_line_feeds(text), "")
    reader.read()
    uses = [link for link in reader.links if link.label]
    offsets = _character_offsets(text.encode(), [edge for link in uses for edge in (link.start.byte, link.end)])
    found: dict[str, list[tuple[int, int, Kind]]] = {}
    for link in uses:
        found.setdefault(label_key(link.label), []).append((offsets[link.start.byte], offsets[link.end], link.kind))
    return found


def _character_offsets(data: bytes, byte_offsets: Iterable[int]) -> dict[int, int]:
    offsets, done, characters = {}, 0, 0
    for byte in sorted(byte_offsets):
        characters += len(data[done:byte].decode())
        offsets[byte], done = characters, byte
    return offsets
