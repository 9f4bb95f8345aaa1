"""reStructuredText, with the roles and directives that Sphinx adds.

docutils reports no columns and drops the content of directives that it does not know, so the text is scanned here:
first its blocks, blanking what is code or comment, and then the inline markup of what is left. Nothing is included.
"""

import re
from collections.abc import Iterator

from mendlink.extract.bare_urls import find_urls
from mendlink.extract.dates import first_date, language_of
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines, with_line_feeds
from mendlink.extract.spans import Escaping, percent_encoding
from mendlink.extract.words import link_text, opening
from mendlink.model import Content, Heading, Kind, Occurrence, Reference

NOT_PROSE = {"code", "code-block", "sourcecode", "literalinclude", "math", "raw", "highlight", "productionlist"}
NOT_PROSE |= {"doctest", "testcode", "testoutput", "testsetup", "testcleanup", "ipython", "jupyter-execute", "plot"}
NOT_PROSE |= {"graphviz", "digraph", "graph", "mermaid", "uml", "prompt", "code-tab", "autosummary", "index", "meta"}
NOT_PROSE |= {"console", "command-output", "program-output", "include", "http:example"}

_BULLET = r"(?:[-*+][ \t]+|(?:\d+|#)\.[ \t]+)*"
_EXPLICIT = re.compile(rf"([ \t]*{_BULLET})(?:\.\.(?:[ \t]+|$)|(?=__ ))")
_DIRECTIVE = re.compile(r"(?:\|[^|]+\|[ \t]+)?(\w[\w:.+-]*?) ?::(?:[ \t]+|$)")
_TARGET = re.compile(r"(?:__(?= )|_(?:`([^`]+)`|((?:[^:\\]|\\.|:(?=\S))+)):)(?:[ \t]+|$)")
_OPTION = re.compile(r"[ \t]*:([\w-]+):(?:[ \t]+|$)")
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+[ \t]*")
_START = r"(?<![^\s'\"(\[{<\-/:|*\u00a0-\U0010ffff])"
_INTERPRETED = r"(?:[^`\\\n]|\\.|\n(?![ \t]*\n)){1,2000}+"
INLINE = re.compile(
    rf"(?=[`:_]){_START}(?:``(?=\S)(?:[^\n]|\n(?![ \t]*\n)){{1,2000}}?(?<=\S)``"
    rf"|(?::(?P<role>\w[\w:.+-]{{0,60}}?):|(?P<target>_))?`(?=\S)(?P<text>{_INTERPRETED})`(?P<link>__?)?)",
    re.S,
)
EMBEDDED = re.compile(r"(?:(.*?)\s)?<([^<>]+)>", re.S)
_EMAIL = re.compile(r"[\w.+-]+@[\w.-]+")
_TITLED = re.compile(r"(.*?)\s?<([^<>]+)>", re.S)  # Sphinx, unlike docutils, needs no space before the target.
_FIELD = re.compile(r"^:(date|lang|language):[ \t]+(.+)", re.I | re.M)
_MARKUP = re.compile(r":[\w:.+-]{1,60}:(?=`)|(?<!\s)\s*+<[^<>]*+>(?=`)|`_{0,2}|\*|\\")
# White space in a URI only wraps it, unless it is escaped; so do the borders of a grid table's cell.
_URI_ESCAPE = re.compile(r"\|[ \t|]*\r?\n[ \t]*\|[ \t|]*|\\(.)|\s+", re.S)
_unsafe = percent_encoding(" <>`\\")
# A final underscore would make the address the name of another link.
URI = Escaping(lambda text: re.sub(r"_$", r"\\_", _unsafe(text)), _URI_ESCAPE, lambda escape: escape[1] or "")


def extract_rst(text: str, source: str) -> Content:
    return _RstReader(text, source).read()


def destinations_in(text: str) -> dict[tuple[int, int], tuple[int, int]]:
    """For the link at each line and column: how far on its destination starts, and its length as written."""
    reader = _RstReader(text, "")
    reader.read()
    return reader.destinations


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _uri(written: str) -> str:
    return _URI_ESCAPE.sub(URI.unescape, written).strip()


def _is_alias(written: str) -> bool:
    return written.endswith("_") and not written.endswith("\\_") and "://" not in written


class _RstReader:
    def __init__(self, text: str, source: str) -> None:
        self._source = source
        self._text = with_line_feeds(text)
        self._lines = [line.removesuffix("\r") for line in self._text.split("\n")]
        self._prose = self._lines.copy()  # The same lines, emptied where they are not prose.
        self._occurrences: list[Occurrence] = []
        self._references: list[Reference] = []
        self._labels: list[str] = []
        self._ids: list[str] = []
        self._headings: list[Heading] = []
        self._comments: list[int] = []
        self.destinations: dict[tuple[int, int], tuple[int, int]] = {}

    def read(self) -> Content:
        number = 0
        while number < len(self._lines):
            number = self._read_block(number)
        prose = "\n".join(self._prose)
        self._read_inline(prose)
        fields = {name.lower(): value for name, value in _FIELD.findall(prose[:2000])}
        content = Content(
            sorted(self._occurrences, key=lambda found: (found.line, found.column)),
            ids=self._ids + self._labels,
            headings=self._headings,
            title=self._headings[0].text if self._headings else "",
            date=first_date([fields.get("date")]),
            language=language_of(fields.get("lang") or fields.get("language")),
            references=sorted(self._references, key=lambda found: found.occurrence.line),
            labels=self._labels,
            text=opening(re.sub(r"(?m)^\W+$", "", _MARKUP.sub("", prose[:20_000]))),
        )
        lines = Lines(self._text)
        starts = [lines.offset(number + 1, 1) for number in self._comments]
        spans = [
            (start, start + len(self._lines[number])) for start, number in zip(starts, self._comments, strict=True)
        ]
        return IgnoredLines(self._text, spans).applied_to(content)

    def _block_end(self, number: int, indent: int) -> int:
        """The first line from `number` on that is neither empty nor indented further than `indent`."""
        lines = self._lines
        while number < len(lines) and (not lines[number].strip() or _indent(lines[number]) > indent):
            number += 1
        return number

    def _paragraph_end(self, number: int, indent: int = -1) -> int:
        lines = self._lines
        while number < len(lines) and lines[number].strip() and _indent(lines[number]) > indent:
            number += 1
        return number

    def _blank(self, start: int, end: int) -> int:
        self._prose[start:end] = [""] * (end - start)
        return end

    def _read_block(self, number: int) -> int:
        """Reads the block that starts on this line, and returns the number of the line after it."""
        line = self._lines[number]
        stripped = line.strip()
        if not stripped:
            return number + 1
        if explicit := _EXPLICIT.match(line):
            return self._read_explicit(number, len(explicit[1].expandtabs()), explicit)
        following = self._lines[number + 1].strip() if number + 1 < len(self._lines) else ""
        if stripped.startswith(">>> ") and (number == 0 or not self._lines[number - 1].strip()):
            return self._blank(number, self._paragraph_end(number))
        if stripped.endswith("::") and not following and not (len(stripped) > 3 and _ADORNMENT.fullmatch(stripped)):
            return self._blank(number + 1, self._literal_end(number))
        is_underlined = _ADORNMENT.fullmatch(following) and len(following) >= min(len(stripped), 4)
        if is_underlined and not _ADORNMENT.fullmatch(stripped):
            self._headings.append(Heading(_MARKUP.sub("", stripped)))
            return self._blank(number + 1, number + 2)
        return number + 1

    def _literal_end(self, number: int) -> int:
        line = self._lines[number]
        bullet = re.match(rf"[ \t]*{_BULLET}", line)
        indent = len(bullet[0].expandtabs()) if bullet else 0
        end = self._block_end(number + 1, indent)
        # A literal block may also be flush with its paragraph, if every line starts with the same punctuation.
        is_empty = not any(skipped.strip() for skipped in self._lines[number + 1 : end])
        if is_empty and end < len(self._lines) and self._lines[end].lstrip().startswith(("$", ">", "%")):
            return self._paragraph_end(end)
        return end

    def _read_explicit(self, number: int, indent: int, mark: re.Match[str]) -> int:
        line, at = self._lines[number], mark.end()
        if directive := _DIRECTIVE.match(line, at):
            return self._read_directive(number, indent, mark, directive)
        if target := _TARGET.match(line, at):
            end = self._paragraph_end(number + 1, indent)
            written = self._destination(number, mark.end(1), target.end(), end)
            name = (target[1] or target[2] or "").replace("\\", "").removeprefix("_" if target[2] == "_" else "")
            if written and not _is_alias(written):
                self._add(number + 1, mark.end(1) + 1, _uri(written), name)
            elif name:
                self._labels.append(name)
            return self._blank(number, end)
        if footnote := re.compile(r"\[([^\]\s]+)\]").match(line, at):
            self._ids.append(footnote[1])
            return number + 1
        self._comments.append(number)
        is_empty = at >= len(line) and self._paragraph_end(number + 1) == number + 1
        return self._blank(number, number + 1 if is_empty else self._block_end(number + 1, indent))

    def _read_directive(self, number: int, indent: int, mark: re.Match[str], directive: re.Match[str]) -> int:
        name, line = directive[1].lower(), self._lines[number]
        head_end = self._paragraph_end(number + 1, indent)
        first_option = next((n for n in range(number + 1, head_end) if _OPTION.match(self._lines[n])), head_end)
        argument = self._destination(number, mark.end(1), directive.end(), first_option)
        options = {
            option[1]: (n, option) for n in range(first_option, head_end) if (option := _OPTION.match(self._lines[n]))
        }
        values = {key: self._lines[n][option.end() :].strip() for key, (n, option) in options.items()}
        self._labels += [values[key] for key in ("name", "label") if values.get(key)]
        position = (number + 1, mark.end(1) + 1)
        if name in ("image", "figure") and argument:
            self._add(*position, _uri(argument), values.get("alt", ""), Kind.EMBED)
            if values.get("target"):
                at, option = options["target"]
                end = min(head_end, self._paragraph_end(at + 1, _indent(self._lines[at])))
                if not _is_alias(written := self._destination(at, option.start(1) - 1, option.end(), end)):
                    self._add(at + 1, option.start(1), _uri(written))
            return self._blank(number, head_end)
        if name in ("include", "literalinclude") and argument and not argument.startswith("<"):
            self._references.append(Reference(name, Occurrence(self._source, *position, argument)))
        if name == "toctree":
            end = self._block_end(number + 1, indent)
            self._read_toctree(number + 1, end, "toctree-glob" if "glob" in options else "toctree")
            return self._blank(number, end)
        if name in NOT_PROSE:
            return self._blank(number, self._block_end(number + 1, indent))
        self._prose[number] = " " * directive.end() + line[directive.end() :]
        return number + 1

    def _destination(self, number: int, link_start: int, start: int, end_line: int) -> str:
        """Reads the rest of a line from `start`, and the lines up to `end_line`, and records where they are."""
        written = "\n".join([self._lines[number][start:], *self._lines[number + 1 : end_line]]).rstrip()
        self.destinations[number + 1, link_start + 1] = start - link_start, len(written)
        return written.lstrip()

    def _read_toctree(self, start: int, end: int, role: str) -> None:
        for number in range(start, end):
            entry = self._lines[number].strip()
            if entry and not _OPTION.match(entry) and not entry.startswith(".. "):
                titled = _TITLED.fullmatch(entry)
                written, title = (titled[2], titled[1] or "") if titled else (entry, "")
                position = (number + 1, self._lines[number].index(entry) + 1)
                self.destinations[position] = titled.start(2) if titled else 0, len(written)
                if "://" in written:
                    self._add(*position, written, title)
                else:
                    self._references.append(Reference(role, Occurrence(self._source, *position, written, title)))

    def _add(self, line: int, column: int, written: str, text: str = "", kind: Kind = Kind.LINK) -> None:
        if kind is Kind.LINK and _EMAIL.fullmatch(written):
            written = f"mailto:{written}"
        self._occurrences.append(Occurrence(self._source, line, column, written, link_text(text), kind))

    def _read_inline(self, prose: str) -> None:
        lines, done = Lines(prose), 0
        for found in INLINE.finditer(prose):
            self._occurrences += self._bare(lines, done, found.start())
            done = found.end()
            if not found["text"]:
                continue
            position = lines.position(found.start())
            embedded = (_TITLED if found["role"] else EMBEDDED).fullmatch(found["text"])
            title, written = (embedded[1] or "", embedded[2]) if embedded else ("", found["text"])
            offset = found.start("text") - found.start() + (embedded.start(2) if embedded else 0)
            self.destinations[position] = offset, len(written)
            if found["role"]:
                occurrence = Occurrence(self._source, *position, " ".join(written.split()), link_text(title))
                self._references.append(Reference(found["role"], occurrence))
            elif found["target"]:
                self._ids.append(found["text"])
            elif found["link"] and embedded and not _is_alias(written):
                self._add(*position, _uri(written), title)
        self._occurrences += self._bare(lines, done, len(prose))

    def _bare(self, lines: Lines, start: int, end: int) -> Iterator[Occurrence]:
        for at, url in find_urls(lines.text, start, end):
            # A backslash before it is how an author says that this is no link.
            if lines.text[at - 1 : at] != "\\":
                position = lines.position(at)
                self.destinations[position] = 0, len(url)
                yield Occurrence(self._source, *position, _uri(url))
