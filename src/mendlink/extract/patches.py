"""Reading a text as a preprocessor would leave it, while positions still point into the text as it is written."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.extract.positions import Lines
from mendlink.model import Content, Occurrence

# Private-use characters: no parser gives them a meaning, or splits a word at them.
_HELD = re.compile("\uf8f0([0-9]{1,18})\uf8f1")


class Patch(NamedTuple):
    """Read `text` in place of the characters from `start` to `end`.

    Without a `text` they are held: parsed as one plain word, then put back into destinations, link texts and
    headings. That is how `[a]({{< ref "b.md" >}})` becomes a link, although a destination may hold no space.
    """

    start: int
    end: int
    text: str | None = None


class Patched:
    """A text with patches applied. Of two that overlap, the one that starts first counts."""

    def __init__(self, original: str, patches: Iterable[Patch]) -> None:
        self._held: dict[int, str] = {}
        # The original may itself be a patched text, whose held words must pass through.
        first = max(map(int, _HELD.findall(original)), default=-1) + 1 if "\uf8f0" in original else 0
        self._starts = [0]  # Where each piece starts in the result. Kept and replaced pieces alternate.
        self._origins = [0]
        pieces, done = [], 0
        for start, end, text in sorted(patches, key=lambda patch: patch.start):
            if start < done:
                continue
            if text is None:
                text = f"\uf8f0{first + len(self._held)}\uf8f1"
                self._held[first + len(self._held)] = original[start:end]
            pieces += [original[done:start], text]
            kept_end = self._starts[-1] + start - done
            self._starts += [kept_end, kept_end + len(text)]
            self._origins += [start, end]
            done = end
        self.text = "".join([*pieces, original[done:]])

    def origin(self, offset: int) -> int:
        """The offset in the original. Anything inside a patch's text is at the patch's start."""
        piece = bisect_right(self._starts, offset) - 1
        return self._origins[piece] + (0 if piece % 2 else offset - self._starts[piece])

    def restore(self, text: str) -> str:
        held = self._held
        if not held or "\uf8f0" not in text:
            return text
        return _HELD.sub(lambda found: held.get(int(found[1]), found[0]), text)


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
