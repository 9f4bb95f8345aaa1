"""XML as a stream of small trees with positions, so that a file of any size can be read."""

import io
import re
import zlib
from collections.abc import Container, Iterable, Iterator
from xml.parsers import expat

MAX_XML_DEPTH = 256
MAX_ENTITIES = 100
MAX_ENTITY_LENGTH = 1000
MAX_RECORD_BYTES = 64 * 2**20
CHUNK_BYTES = 2**18

# XML forbids these, but exporters pass on whatever was pasted into a post.
_FORBIDDEN = [chr(code) for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"]
_FORBIDDEN_REFERENCE = re.compile(r"&#(?i:x0*(?:[0-8BCEF]|1[0-9A-F])|0*[0-8]);")
_STRAY_AMPERSAND = re.compile(r"&(?!(?:lt|gt|quot|amp|apos|#[0-9]+|#x[0-9a-fA-F]+);)")
# A noncharacter stands for it during the parse. Unlike `&amp;` that moves no column, and is right in CDATA too.
_AMPERSAND = "\ufdd0"
_PROLOG_LENGTH = 2000


class Element:
    """`name` has no prefix; `line` and `column` are those of the start tag."""

    __slots__ = ("attributes", "children", "column", "line", "name", "namespace", "pieces")

    def __init__(self, qualified: str, attributes: dict[str, str], line: int, column: int) -> None:
        self.namespace, _, self.name = qualified.rpartition(" ")
        self.attributes, self.line, self.column = attributes, line, column
        self.children: list[Element] = []
        self.pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def text_of(self, name: str) -> str:
        """The text of the first child of this name that has any."""
        return next((text for child in self.children if child.name == name and (text := child.text)), "")

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


class XmlReader:
    """Gives each element named in `records` once it is complete, and forgets it. All else stays under `root`.

    Raises ValueError, with the cause, after giving the records that came before the fault.
    """

    def __init__(self, records: Container[str] = ()) -> None:
        self._records = records
        self._top = Element("", {}, 1, 1)
        self._open = [self._top]
        self._complete: list[Element] = []
        self._entities = 0
        self._has_stray_ampersands = False
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._text, self._entity

    @property
    def root(self) -> Element:
        return self._top.children[0] if self._top.children else self._top

    def read(self, chunks: Iterable[bytes | str]) -> Iterator[Element]:
        pending = 0
        try:
            for chunk in chunks:
                self._parser.Parse(chunk)
                pending = 0 if self._complete else pending + len(chunk)
                if pending > MAX_RECORD_BYTES:
                    raise ValueError(f"one entry is larger than the limit of {MAX_RECORD_BYTES >> 20} MB")
                yield from self._take()
            self._parser.Parse(b"", True)
        except (expat.ExpatError, LookupError) as error:
            yield from self._take()
            raise ValueError(f"it is not well-formed XML: {error}") from None
        yield from self._take()

    def read_leniently(self, chunks: Iterable[str]) -> Iterator[Element]:
        """`read`, going on past the usual faults of XML made by templates: a stray `&` and control characters."""
        return self.read(self._mended(_with_whole_references(chunks)))

    def _mended(self, chunks: Iterable[str]) -> Iterator[str]:
        declares_entities = None
        for text in chunks:
            if declares_entities is None:
                declares_entities = re.search(r"<!DOCTYPE[^\[>]*\[", text[:_PROLOG_LENGTH]) is not None
            for character in _FORBIDDEN:  # Thirty searches for a character are ten times faster than one for a class.
                text = text.replace(character, " ")
            text = _FORBIDDEN_REFERENCE.sub(" ", text)
            if not declares_entities:
                text, count = _STRAY_AMPERSAND.subn(_AMPERSAND, text)
                self._has_stray_ampersands |= count > 0
            yield text

    def _take(self) -> list[Element]:
        complete, self._complete = self._complete, []
        return complete

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_XML_DEPTH:
            raise ValueError(f"its elements are nested deeper than the limit of {MAX_XML_DEPTH}")
        if self._has_stray_ampersands:
            attributes = {key: value.replace(_AMPERSAND, "&") for key, value in attributes.items()}
        element = Element(name, attributes, self._parser.CurrentLineNumber, self._parser.CurrentColumnNumber + 1)
        if element.name not in self._records:
            self._open[-1].children.append(element)
        self._open.append(element)

    def _end(self, name: str) -> None:
        element = self._open.pop()
        if element.name in self._records:
            self._complete.append(element)
            self._open[-1].pieces.clear()

    def _text(self, text: str) -> None:
        self._open[-1].pieces.append(text.replace(_AMPERSAND, "&") if self._has_stray_ampersands else text)

    def _entity(self, name: str, is_parameter: int, value: str | None, *_: object) -> None:
        # Drawing programs name their namespaces with a few short entities. Entity expansion attacks need more.
        self._entities += 1
        if value is None or "&" in value or len(value) > MAX_ENTITY_LENGTH or self._entities > MAX_ENTITIES:
            raise ValueError(f"it declares the entity {name!r}, and nested, external or very long entities are refused")


def _with_whole_references(chunks: Iterable[str]) -> Iterator[str]:
    """The same text, in chunks that do not end in the middle of a character reference."""
    carried = ""
    for chunk in chunks:
        text = carried + chunk
        cut = text.rfind("&", max(0, len(text) - 12))
        text, carried = (text[:cut], text[cut:]) if cut >= 0 else (text, "")
        yield text
    yield carried


def is_well_formed(text: str) -> bool:
    """A quick check that builds no tree. It expands entities, so it is for a text that declares none."""
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError:
        return False
    return True


def in_chunks(text: str) -> Iterator[str]:
    return without_leading_space(text[start : start + CHUNK_BYTES] for start in range(0, len(text), CHUNK_BYTES))


def without_leading_space(chunks: Iterator[str]) -> Iterator[str]:
    """Servers often send white space before the declaration, which XML forbids; so that is blanked, moving nothing."""
    first = next(chunks, "")
    yield re.sub(r"\A\s+<\?xml\s[^>]*>", lambda found: re.sub(r"\S", " ", found[0]), first)
    yield from chunks


def gunzip(data: bytes, limit: int) -> bytes:
    """The data unpacked if it is gzip, else as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip

    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except EOFError:
        raise ValueError("its gzip data is cut short") from None
    except (OSError, zlib.error) as error:
        raise ValueError(f"its gzip data is damaged ({error})") from None
    if len(data) > limit:
        raise ValueError(f"it unpacks to more than the limit of {limit >> 20} MB")
    return data
