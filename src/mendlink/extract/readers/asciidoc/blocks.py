"""AsciiDoc line by line: which lines are prose, and the sections, attributes, conditions and includes among them."""

import re

from mendlink.extract.readers.asciidoc.elements import (
    Anchor,
    AttributeEntry,
    Comment,
    Condition,
    Element,
    Link,
    Prose,
    Section,
)
from mendlink.extract.readers.asciidoc.inline import ID, html_ids, in_attribute_list, inline_elements, named_attributes
from mendlink.model.documents import AsciiDocRole as Role

_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*+)\[(.*)\]")
_BLOCK_MACRO = re.compile(r"(include|image|video|audio)::([^\s\[][^\[]*+)(?<=\S)\[(.*)\]")
_DELIMITER = re.compile(r"--|([-.=*_+/])\1{3,}+|[|,:!]={3,}+|```(?!`)[^`]*+")
_ATTRIBUTE_ENTRY = re.compile(r":(!?\w[^:]*+):(?:[ \t]++(.*))?")
_BLOCK_ANCHOR = re.compile(rf"\[\[({ID})(?:, *(.+))?\]\]")
_BLOCK_ATTRIBUTES = re.compile(r"""\[(?:[\w.#%{,"'].*)?\]""")
_SHORTHAND = re.compile(r"\[([\w-]*+)(?:[.%][^#,\]]*+)?(?:#((?:[^.%,\]{]|\{[^{}]*+\})++))?")
_HEADING = re.compile(r"(={1,6}+|#{1,6}+)[ \t]++(.+)")
_TITLE_ANCHOR = re.compile(rf" \[\[({ID})(?:, *[^\]]{{1,500}}+)?\]\]$")
_BREAKS = ("'''", "<<<", "---", "***", "___", "toc::[]")
_UNDERLINES = "=-~^+"
_LIST_ITEM = re.compile(r"[ \t]*+(?:[-•]|\*++|\.++|\d++\.|[a-zA-Z]\.|[IVXivx]++\)|<(?:\d++|\.)>)[ \t]")
_TERM = re.compile(r"\S(?:::|;;)(?:$|[ \t])")
_CELL = re.compile(r"[\d.+*<>^]{0,12}+([a-z]?)\|[ \t]*+")
_STYLE_OF_DELIMITER = {"-": "listing", "`": "listing", ".": "literal", "+": "pass", "/": "comment"}
_VERBATIM_STYLES = {"source", "listing", "literal", "pass", "comment", "stem", "latexmath", "asciimath"}
_VERBATIM_STYLES |= {"plantuml", "ditaa", "graphviz", "mermaid"}


def elements_of(text: str, start: int = 0) -> list[Element]:
    """In the order of the text. No condition is tested, and nothing is included."""
    elements = _BlockScanner(text, start).scan()
    inline = [each for prose in elements if isinstance(prose, Prose) for each in inline_elements(text, prose)]
    return sorted([*elements, *inline], key=lambda element: element.start)


class _BlockScanner:
    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._lines = ((found.start(), found[1].rstrip(" \t")) for found in _LINE.finditer(text, start))
        self._next = next(self._lines, None)
        self._found: list[Element] = []
        self._open: dict[str, None] = {}  # The delimiters of the blocks around the line, outermost first.
        self._tables = 0
        self._verbatim = ""  # The style of the verbatim block or paragraph that the line is in.
        self._ends_at_blank_line = False
        self._is_in_paragraph = self._is_in_header = self._is_in_list = self._follows_term = False
        self._has_content = False
        self._has_macros = False  # The `subs` of the verbatim block make anchors work in it.
        self._style, self._id = "", ""  # Those given for the next block.
        self._id_at = 0  # The place of that id in `_found`.

    def scan(self) -> list[Element]:
        while self._next:
            self._read(*self._take())
        return self._found

    def _take(self) -> tuple[int, str]:
        line, self._next = self._next, next(self._lines, None)
        return line or (len(self._text), "")

    def _read(self, start: int, line: str) -> None:
        if line in self._open:
            self._close(line)
        elif self._verbatim != "comment" and "::" in line and self._read_directive(start, line):
            pass
        elif not line:
            self._is_in_paragraph = self._is_in_header = False
            self._verbatim = "" if self._ends_at_blank_line else self._verbatim
        elif self._verbatim and not (self._ends_at_blank_line and self._interrupts_literal(line)):
            if self._verbatim == "pass":
                self._found += html_ids(self._text, start, start + len(line))
            elif self._has_macros:
                inline = inline_elements(self._text, Prose(start, start + len(line)))
                self._found += (each for each in inline if isinstance(each, Anchor))
        else:
            self._verbatim = ""
            if self._tables and (cell := _CELL.match(line)):
                self._read_cell(start + cell.end(), line[cell.end() :], cell[1])
            elif not self._read_markup(start, line):
                self._read_text(start, line)

    def _read_cell(self, start: int, line: str, style: str) -> None:
        """A cell with the style `a` holds blocks. Its column may give it that style, too."""
        self._is_in_paragraph, self._style = False, ""
        may_be_a_block = style == "a" or not _DELIMITER.fullmatch(line)
        if line and not (may_be_a_block and self._read_markup(start, line)):
            self._read_text(start, line)

    def _interrupts_literal(self, line: str) -> bool:
        if self._verbatim != "indented":
            return line == "+"
        is_item = self._is_in_list and not line[0].isspace() and _LIST_ITEM.match(line)
        return bool(line == "+" or is_item or _DELIMITER.fullmatch(line) or _BLOCK_ATTRIBUTES.fullmatch(line))

    def _read_directive(self, start: int, line: str) -> bool:
        """The preprocessor's lines, which count in listings too."""
        if condition := _CONDITION.fullmatch(line):
            keyword, names, inner = condition.groups()
            self._id_at = -1  # Each branch may give the next block an id of its own.
            self._found.append(Condition(start, keyword, inner if keyword == "ifeval" else names))
            if inner and keyword in ("ifdef", "ifndef"):
                if not _CONDITION.match(inner):
                    self._read(start + condition.start(3), inner)
                self._found.append(Condition(start + len(line), "endif"))
            return True
        macro = _BLOCK_MACRO.fullmatch(line)
        if macro is None or macro[1] != "include":
            return False
        is_verbatim = bool(self._verbatim) or self._style in _VERBATIM_STYLES
        self._found.append(Link(start, Role.INCLUDE, start + macro.start(2), macro[2], macro[3], 0, is_verbatim))
        self._is_in_paragraph, self._style, self._id = False, "", ""
        return True

    def _read_markup(self, start: int, line: str) -> bool:
        """Reads a line that is not the text of a paragraph, if this is one."""
        end = start + len(line)
        if line.startswith("//") and not line.startswith("///"):
            self._found.append(Comment(start, end))
        elif _DELIMITER.fullmatch(line):
            self._begin(line[:3] if line[0] == "`" else line)
        elif anchor := _BLOCK_ANCHOR.fullmatch(line):
            self._set_id(start, anchor[1], anchor[2] or "")
        elif _BLOCK_ATTRIBUTES.fullmatch(line):
            self._read_block_attributes(start, line)
        elif line == "+":
            self._is_in_paragraph, self._follows_term, self._is_in_list = False, False, True
        elif self._is_in_paragraph:
            return False
        elif entry := _ATTRIBUTE_ENTRY.fullmatch(line):
            self._read_attribute_entry(start, entry)
        elif re.match(r"\.\.?[^ \t.]", line):
            self._found += [Prose(start + 1, end), *([Anchor(start, self._id, line[1:])] if self._id else [])]
        elif line in _BREAKS:
            self._style, self._id = "", ""
        elif macro := _BLOCK_MACRO.fullmatch(line):
            self._read_media(start, macro)
        else:
            return self._read_heading(start, line)
        return True

    def _begin(self, delimiter: str) -> None:
        if delimiter == "--":
            self._verbatim = self._style if self._style in _VERBATIM_STYLES else ""
        else:
            self._verbatim = _STYLE_OF_DELIMITER.get(delimiter[0], "")
        self._open[delimiter] = None
        self._tables += delimiter[0] in "|,:!"
        self._ends_at_blank_line = self._is_in_paragraph = self._follows_term = False
        if self._verbatim != "comment":
            self._style, self._id, self._has_content = "", "", True

    def _close(self, delimiter: str) -> None:
        """A block ends at its own delimiter, whatever is still open inside it."""
        while delimiter in self._open:
            self._tables -= self._open.popitem()[0][0] in "|,:!"
        self._verbatim, self._style, self._is_in_paragraph, self._has_macros = "", "", False, False

    def _set_id(self, start: int, name: str, text: str) -> None:
        """Of two ids for one block, the later counts."""
        if self._id not in ("", name) and self._id_at >= 0:
            self._found[self._id_at] = Comment(start, start)
        self._id_at = len(self._found)
        self._found.append(Anchor(start, name, text))
        self._id, self._is_in_paragraph = name, False

    def _read_block_attributes(self, start: int, line: str) -> None:
        named, shorthand = named_attributes(line[1:-1]), _SHORTHAND.match(line)
        style, name = shorthand.groups() if shorthand else ("", None)
        self._has_macros = re.search(r"(?<!-)macros|normal", named.get("subs", "")) is not None
        self._style = "source" if line.startswith("[,") else style or self._style
        if name := name or named.get("id") or (self._id if "reftext" in named else ""):
            self._set_id(start, name, named.get("reftext", ""))
        inner = in_attribute_list(self._text, start + 1, start + len(line) - 1, has_links=True)
        self._found += (each for each in inner if isinstance(each, Link))
        self._is_in_paragraph = False

    def _read_attribute_entry(self, start: int, entry: re.Match[str]) -> None:
        parts, end = [entry[2] or ""], start + entry.end()
        while parts[-1].endswith((" \\", " +")) and self._next and self._next[1]:
            at, line = self._take()
            parts[-1:], end = [parts[-1][:-2].rstrip(), line.strip()], at + len(line)
        name = re.sub(r"[^\w-]", "", entry[1]).lower()
        self._found.append(AttributeEntry(start, name, None if "!" in entry[1] else " ".join(parts)))
        if entry[2]:
            self._found.append(Prose(start + entry.start(2), end, name))

    def _read_media(self, start: int, macro: re.Match[str]) -> None:
        # A video without an extension is the id of one on YouTube or Vimeo.
        if macro[1] == "image" or "." in macro[2]:
            self._found.append(Link(start, Role.IMAGE, start + macro.start(2), macro[2], macro[3]))
        self._found += in_attribute_list(self._text, start + macro.start(3), start + macro.end(3), has_links=True)
        self._style, self._id, self._has_content = "", "", True

    def _read_heading(self, start: int, line: str) -> bool:
        if self._open and self._style not in ("discrete", "float"):
            return False
        below = self._next[1] if self._next else ""
        if heading := _HEADING.fullmatch(line):
            level, title = len(heading[1]) - 1, heading[2].removesuffix(f" {heading[1]}").rstrip()
        elif below and below[0] in _UNDERLINES and not below.strip(below[0]) and abs(len(below) - len(line)) < 2:
            if line[0] in ". \t" or not any(map(str.isalnum, line)) or _LIST_ITEM.match(line):
                return False
            level, title = _UNDERLINES.index(self._take()[1][0]), line
        else:
            return False
        if anchor := _TITLE_ANCHOR.search(title):
            title, self._id = title[: anchor.start()], self._id or anchor[1]
        self._found += [Section(start, title, level, self._id or None), Prose(start, start + len(line))]
        self._is_in_header = level == 0 and not self._has_content
        self._style, self._id, self._has_content = "", "", True
        self._is_in_list = self._follows_term = False
        return True

    def _read_text(self, start: int, line: str) -> None:
        is_item, term = _LIST_ITEM.match(line), _TERM.search(line)
        is_indented = line[0] in " \t" and not (is_item or term or self._follows_term or self._tables or self._style)
        end, last = start + len(line), self._found[-1] if self._found else None
        if not self._is_in_paragraph and not self._is_in_header and (is_indented or self._style in _VERBATIM_STYLES):
            self._verbatim, self._ends_at_blank_line = self._style or "indented", True
            self._found += html_ids(self._text, start, end) if self._style == "pass" else ()
        elif self._is_in_paragraph and isinstance(last, Prose) and not is_item:
            self._found[-1] = last._replace(end=end)
        else:
            self._found.append(Prose(start, end, is_in_table=bool(self._tables)))
            self._is_in_list = self._is_in_list or bool(is_item or term)
        self._follows_term = term is not None and line.endswith(("::", ";;"))
        self._is_in_paragraph = not (self._is_in_header or self._follows_term)
        self._style, self._id, self._has_content = "", "", True
