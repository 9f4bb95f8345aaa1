"""Looking at what extractors and the scanner give."""

from pathlib import Path

from mendlink.extract.positions import Lines
from mendlink.model import Note, Problem, Scanned, Verdict
from mendlink.settings.check import CheckSettings
from mendlink.sources.scan import scan


def written(content):
    return [found.written for found in content.occurrences]


def pointed_at(text, content, length=1):
    """The characters of the text at each occurrence's position."""
    offsets = [Lines(text).offset(found.line, found.column) for found in content.occurrences]
    return [text[offset : offset + length] for offset in offsets]


def make_checkout(folder="."):
    Path(folder, ".git").mkdir(parents=True)


class Scan:
    """Everything that one scan gives, sorted out."""

    def __init__(self, *inputs, with_text=False, **settings):
        found = list(scan(inputs or ["."], CheckSettings(**settings), with_text=with_text))
        self.scanned = [item for item in found if isinstance(item, Scanned)]
        self.documents = {item.document.source: item.document for item in self.scanned}
        self.problems = [item for item in found if isinstance(item, Problem)]
        self.notes = " ".join(item.message for item in found if isinstance(item, Note))
        self.links = [pair for item in self.scanned for pair in zip(item.occurrences, item.targets, strict=True)]
        self.targets = {occurrence.written: target for occurrence, target in self.links}
        self.web = [target.url for _, target in self.links if target.finding is None]
        self.broken, self.unverified = self._with(Verdict.BROKEN), self._with(Verdict.UNVERIFIED)
        self.ok, self.skipped = self._with(Verdict.OK), self._with(Verdict.SKIPPED)

    def _with(self, verdict):
        return [found.written for found, target in self.links if target.finding and target.finding.verdict is verdict]


def links(*destinations):
    """Markdown with a link to each, or an image for one that starts with `!`."""
    return "\n\n".join(f"![x](<{each[1:]}>)" if each[0] == "!" else f"[x](<{each}>)" for each in destinations) + "\n"


def verdicts(write, page, ok=(), broken=(), unverified=(), start=""):
    """Writes these links into a page, and asserts that each gets the verdict that it is listed under."""
    write({page: start + links(*ok, *broken, *unverified)})
    own = [(found.written, target.finding.verdict.value) for found, target in Scan().links if found.source == page]
    wanted = {"ok": ok, "broken": broken, "unverified": unverified}
    assert own == [(link.removeprefix("!"), verdict) for verdict, each in wanted.items() for link in each], own
