"""Acting on one link or on many, and the words for what came of it."""

from collections.abc import Sequence
from typing import NamedTuple

from mendlink.accounts import changes
from mendlink.accounts.changes import MAX_BULK
from mendlink.model import MendlinkError
from mendlink.report.text import counted
from mendlink.store.queries import views
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import Site
from mendlink.watch.decisions import Action
from mendlink.web.context import MemberContext
from mendlink.web.outcomes import Notice
from mendlink.web.routing import key_from_id


class _Words(NamedTuple):
    done: str
    passed_over: str  # Why a link is left as it is.


_WORDS: dict[Action, _Words] = {
    "check": _Words("Queued {} to be checked again.", "ignored and skipped links are not checked"),
    "fine": _Words("Marked {} as fine.", "a link that is ignored, skipped or marked already cannot be marked fine"),
    "not-fine": _Words("The checks decide again for {}.", "only a link that is marked fine can be unmarked"),
    "still-fine": _Words("Renewed the fingerprint of {}.", "only a drifted link has a fingerprint to renew"),
    "ignore": _Words("Added {} to the ignore list.", "a link that is ignored already gets no second rule"),
    "unignore": _Words(
        "Stopped ignoring {}.",
        "a link that a host, a pattern or a setting ignores must be dealt with in the settings",
    ),
}


def selected_keys(
    context: MemberContext, site: Site, wanted: LinkFilter, link: Sequence[str], matching: str
) -> list[bytes]:
    """Of the links that are ticked; or, with `matching`, of all that pass the filters."""
    keys = [key_from_id(id) for id in link]
    if matching:
        with context.service.reading() as db:
            found = views.list_links(db, site, wanted, limit=MAX_BULK)
        if found.total > MAX_BULK:
            raise MendlinkError(f"one action takes at most {MAX_BULK:,} links; ignore their host or a pattern instead")
        keys = [each.key for each in found.items]
    return keys


def act(context: MemberContext, site: Site, action: Action, keys: Sequence[bytes], note: str = "") -> Notice:
    """Refuses an action that changes no link."""
    if not keys:
        raise MendlinkError("no link was selected")
    decided, words = changes.decide(context.caller, site, action, keys, note), _WORDS[action]
    if not decided.links:
        raise MendlinkError(f"nothing was changed: {words.passed_over}")
    text = words.done.format(counted(decided.links, "link"))
    if left := max(0, len(set(keys)) - decided.links):
        text += f" Passed over {counted(left, 'link')}: {words.passed_over}."
    unmark = f"/sites/{site.name}/links/undo?entry={decided.fine_entry}" if decided.fine_entry else ""
    return Notice(text, is_warning=left > 0, undo=unmark or undo_path(site, decided.ignored_at))


def undo_fine(context: MemberContext, site: Site, entry: int) -> Notice:
    return Notice(_WORDS["not-fine"].done.format(counted(changes.undo_fine(context.caller, site, entry), "link")))


def undo_path(site: Site, ignored_at: float | None) -> str:
    """Where a form takes back the ignore rules that were added at that time."""
    return "" if ignored_at is None else f"/sites/{site.name}/settings/ignores/undo?added={ignored_at!r}"
