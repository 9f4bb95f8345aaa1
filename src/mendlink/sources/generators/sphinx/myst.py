"""MyST: Markdown with Sphinx's roles, directives and labels."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.extract.formats import MARKDOWN, RST
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.patches import Patch, extract_patched
from mendlink.extract.positions import Lines
from mendlink.extract.readers.rst import NOT_PROSE
from mendlink.model import Content, Kind, Occurrence, Reference

_FENCE = re.compile(
    r"^[ \t>]*+(?:[-*+:] ++|\d+\. ++)?(`{3,}+(?![^`\n]*`)|~{3,}+|:{3,}+)[ \t]*+(?:\{([\w:.-]+)\})?(.*)", re.M
)
_OPTIONS = re.compile(r"\n(?:[ \t]*---.*\n(?:.*\n){0,50}?[ \t]*---.*\n|(?:[ \t]*:[\w-]+:(?!`).*\n)*)")
_OPTION = re.compile(r"^[ \t]*:?([\w-]+):[ \t]*(.*?)\s*$", re.M)
_LABEL = re.compile(r"^[ \t>]*(?:[-*+] +)?\(([^()\n]+)\)=[ \t\r]*$", re.M)
_ROLE = re.compile(r"\{([\w:.+-]+)\}(`+)([^`]{1,1000})\2|(`+)(?:(?!\n\n)[^`]|(?!\4)`){1,1000}?\4")
_TITLED = re.compile(r"(.*?)\s*<([^<>]+)>", re.S)
_COMMENT = re.compile(r"^[ \t]*%.*", re.M)


class _Block(NamedTuple):
    directive: str  # Empty for code.
    opening: re.Match[str]
    body_end: int
    end: int


def _blocks(text: str) -> Iterator[_Block]:
    opened: list[re.Match[str]] = []
    for fence in _FENCE.finditer(text):
        if opened and fence[1].startswith(opened[-1][1]) and not fence[2] and not fence[3].strip():
            opening = opened.pop()
            yield _Block(_directive(opening), opening, fence.start(1), fence.end())
        elif not opened or _is_prose(_directive(opened[-1])):
            opened.append(fence)
    for opening in opened:
        yield _Block(_directive(opening), opening, len(text), len(text))


def _directive(fence: re.Match[str]) -> str:
    return fence[2] or ("div" if fence[1][0] == ":" else "")


def _is_prose(directive: str) -> bool:
    return directive not in NOT_PROSE and directive not in ("", "toctree", "eval-rst", "code-cell", "myst-example")


def extract_myst(text: str, source: str) -> Content:
    return _MystReader(text, source).read()


class _MystReader:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._source, self._lines = text, source, Lines(text)
        self._patches: list[Patch] = []
        self._rst: list[Patch] = []  # What to leave out so that only `eval-rst` is left.
        self._occurrences: list[Occurrence] = []
        self._references: list[Reference] = []
        self._labels: list[str] = []

    def read(self) -> Content:
        for block in sorted(_blocks(self._text), key=lambda block: block.end):
            self._read_block(block)
        content = extract_patched(self._text, self._patches, self._read_prose)
        own = Content(self._occurrences, references=self._references, labels=self._labels)
        parts = [content, own]
        if self._rst:
            rest = Patch(self._rst[-1].start, len(self._text), "")
            parts += [extract_patched(self._text, [*self._rst[:-1], rest], partial(RST.extract, source=self._source))]
        labels = [label for part in parts for label in part.labels]
        occurrences = (found for part in parts for found in part.occurrences)
        merged = replace(
            content,
            occurrences=sorted(occurrences, key=lambda found: (found.line, found.column)),
            references=[found for part in parts for found in part.references],
            labels=labels + content.ids + [heading.id for heading in content.headings if heading.id],
            ids=content.ids + labels,
        )
        comments = (found.span() for found in re.finditer(r"(?m)(?:<!--|^%)\s*mendlink:.*", self._text))
        return IgnoredLines(self._text, comments).applied_to(merged)

    def _read_block(self, block: _Block) -> None:
        start, name, argument = block.opening.start(1), block.directive, block.opening[3].strip()
        head = _OPTIONS.match(self._text, block.opening.end(), block.body_end) if name else None
        body = head.end() if head else block.opening.end()
        options = dict(_OPTION.findall(head[0])) if head else {}
        self._labels += [options[key].strip("\"'") for key in ("name", "label") if options.get(key)]
        if name in ("image", "figure") and argument:
            self._occurrences.append(self._at(start, argument, options.get("alt", ""), Kind.EMBED))
        elif name in ("include", "literalinclude") and argument:
            self._references.append(Reference(name, self._at(start, argument)))
        elif name == "toctree":
            self._read_toctree(body, block.body_end, "toctree-glob" if "glob" in options else "toctree")
        elif name == "eval-rst":
            done = self._rst.pop().start if self._rst else 0
            self._rst += [Patch(done, block.opening.end(), "\n\n"), Patch(block.body_end, block.body_end, "")]
        if _is_prose(name):
            # What follows the name may be prose too, as in an admonition.
            has_words = name not in ("image", "figure")
            self._patches.append(Patch(start, block.opening.start(3) if has_words else block.opening.end(), ""))
            self._patches += [Patch(block.opening.end(), body, "\n\n"), Patch(block.body_end, block.end, "")]
        else:
            self._patches.append(Patch(start, block.end, "***"))

    def _read_toctree(self, start: int, end: int, role: str) -> None:
        for line in re.compile(r"\S.*").finditer(self._text, start, end):
            titled = _TITLED.fullmatch(line[0].strip())
            title, written = titled.groups() if titled else ("", line[0].strip())
            found = self._at(line.start(), written, title)
            if "://" in found.written:
                self._occurrences.append(found)
            elif not found.written.startswith(":"):
                self._references.append(Reference(role, found))

    def _at(self, offset: int, written: str, text: str = "", kind: Kind = Kind.LINK) -> Occurrence:
        return Occurrence(self._source, *self._lines.position(offset), written, text, kind)

    def _read_prose(self, text: str) -> Content:
        text = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
        lines, references, patches = Lines(text), [], []
        for role in _ROLE.finditer(text):
            if role[1]:
                titled = _TITLED.fullmatch(role[3])
                title, written = titled.groups() if titled else ("", role[3])
                found = Occurrence(self._source, *lines.position(role.start()), " ".join(written.split()), title)
                references.append(Reference(role[1], found))
                patches.append(Patch(*role.span(), f"`{title or written}`"))
        labels = list(_LABEL.finditer(text))
        patches += [Patch(label.start(1) - 1, label.end(), "") for label in labels]
        content = extract_patched(text, patches, lambda plain: MARKDOWN.extract(plain, self._source))
        return replace(content, references=references, labels=[label[1] for label in labels])
