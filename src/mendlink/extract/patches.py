"""Reading a text as a preprocessor would leave it, while positions still point into the text as it is written."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.extract.positions import Lines
from mendlink.extract.splices import Splice, SplicedText
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content, Occurrence

# Private-use characters: no parser gives them a meaning, or splits a word at them.
_PLACEHOLDER = lazy_regex("\uf8f0([0-9]{1,18})\uf8f1")


class Patch(NamedTuple):
    """Read `text` in place of the characters from `start` to `end`.

    Without a `text` they are parsed as a one-word placeholder, then put back into destinations, link texts and
    headings. That is how `[a]({{< ref "b.md" >}})` becomes a link, although a destination may hold no space.
    """

    start: int
    end: int
    text: str | None = None


class Patched(SplicedText):
    """A text with patches applied. Of two that overlap, the one that starts first counts."""

    def __init__(self, original: str, patches: Iterable[Patch]) -> None:
        self._originals: dict[int, str] = {}
        # The original may itself be a patched text, whose placeholders must pass through.
        first = max(map(int, _PLACEHOLDER.findall(original)), default=-1) + 1 if "\uf8f0" in original else 0
        splices: list[Splice[str]] = []
        for start, end, text in sorted(patches, key=lambda patch: patch.start):
            if splices and start < splices[-1].end:
                continue
            if text is None:
                text = f"\uf8f0{first + len(self._originals)}\uf8f1"
                self._originals[first + len(self._originals)] = original[start:end]
            splices.append(Splice(start, end, text))
        super().__init__(original, splices)

    def restore(self, text: str) -> str:
        if not self._originals or "\uf8f0" not in text:
            return text
        return _PLACEHOLDER.sub(lambda found: self._originals.get(int(found[1]), found[0]), text)


def extract_patched(text: str, patches: Iterable[Patch], extract: Callable[[str], Content]) -> Content:
    """What `extract` finds in the patched text, at its positions in `text`."""
    if not (patches := list(patches)):
        return extract(text)
    patched = Patched(text, patches)
    content = extract(patched.text)
    before, after = Lines(text), Lines(patched.text)

    def moved(found: Occurrence) -> Occurrence:
        line, column = before.position(patched.origin(after.offset(found.line, found.column)))
        written, label = patched.restore(found.written), patched.restore(found.text)
        return Occurrence(found.source, line, column, written, label, found.kind)

    return replace(
        content,
        occurrences=[moved(found) for found in content.occurrences],
        ignored=[moved(found) for found in content.ignored],
        references=[replace(found, occurrence=moved(found.occurrence)) for found in content.references],
        headings=[replace(heading, text=patched.restore(heading.text)) for heading in content.headings],
        ids=[patched.restore(name) for name in content.ids],
        base=content.base and patched.restore(content.base),
        title=patched.restore(content.title),
        text=patched.restore(content.text),
    )
