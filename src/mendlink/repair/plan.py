"""What `fix` decides, as plain data. The values of the enumerations appear in its JSON."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from msgspec import Struct

from mendlink.model import EditScreen, Link, Occurrence, Problem
from mendlink.repair.edit.editor import Edit
from mendlink.repair.edit.rewriting import Rewritten


class Action(StrEnum):
    LOCAL = "local"
    MOVED = "moved"
    ARCHIVED = "archived"
    REDIRECTED = "redirected"
    UNLINKED = "unlinked"


class Obstacle(StrEnum):
    AMBIGUOUS = "ambiguous"
    NO_REMEDY = "no-remedy"
    UNCONFIRMED = "unconfirmed"
    ARCHIVE_UNAVAILABLE = "archive-unavailable"
    DRIFTED = "drifted"
    NOT_EDITABLE = "not-editable"
    NOT_TOUCHED = "not-touched"


class Case(Struct, frozen=True):
    """One occurrence of a link that may need a change. `path` is its file's, if it is in one that can be edited."""

    link: Link
    occurrence: Occurrence
    path: str | None = None


class Change(Struct, frozen=True):
    """Without a `destination`, the link becomes its text. `candidates` may be the live page of a snapshot."""

    case: Case
    action: Action
    destination: str | None
    reason: str
    attributes: Mapping[str, str] = {}
    candidates: tuple[str, ...] = ()

    @property
    def edit(self) -> Edit:
        return Edit(self.case.occurrence, self.destination, self.attributes)

    def by_hand(self, why: str) -> "Leftover":
        """What is left if it cannot be made."""
        return Leftover(self.case, Obstacle.NOT_EDITABLE, why, (self.destination,) if self.destination else ())


class Leftover(Struct, frozen=True):
    case: Case
    obstacle: Obstacle
    reason: str
    candidates: tuple[str, ...] = ()


Decision = Change | Leftover
LastOk = Callable[[str], float | None]  # When a link was last seen to work, as Unix time.
Watcher = Callable[[int, int], None]  # It is told how many pages are done, and of how many.


class Revision(Struct, frozen=True):
    """One file's changes. `name` is that of the real file, from the plan's folder."""

    path: str
    name: str
    old: bytes
    new: Rewritten
    changes: list[Change]


class Plan(Struct, frozen=True):
    """`written` says that the revisions are in their files. `folder` is empty for the working folder.

    `cms` is the source, if the revisions are of a CMS's entries and not of files.
    """

    revisions: list[Revision]
    leftovers: list[Leftover]
    notes: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    caveats: tuple[str, ...] = ()
    built_command: str = ""
    written: bool = False
    folder: str = ""
    cms: str = ""
    edit_screens: Mapping[str, EditScreen] = {}

    @property
    def changes(self) -> list[Change]:
        return [change for revision in self.revisions for change in revision.changes]

    @property
    def exit_code(self) -> int:
        """0 if no failing link is in the files now, 1 if one is, 2 if the job was not done in full."""
        if any(problem.fatal for problem in self.problems):
            return 2
        remaining: list[Decision] = [*self.leftovers, *(() if self.written else self.changes)]
        return int(any(decision.case.link.fails for decision in remaining))
