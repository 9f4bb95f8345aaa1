"""Taking back the last `fix --write` to a CMS, from its journal."""

from typing import NamedTuple

from mendlink.model import MendlinkError
from mendlink.net.gateway import Gateway
from mendlink.repair.cms.journal import Journal
from mendlink.repair.cms.writing import exchange_content
from mendlink.repair.plan import Watcher
from mendlink.sources.cms.interface import CmsError, Outcome
from mendlink.sources.cms.systems import connect


class Undone(NamedTuple):
    """`restored` and the keys of `left` are the entries' URLs. `is_over` says that another try could do no more."""

    journal: Journal
    restored: list[str]
    left: dict[str, str]
    is_over: bool


async def undo(source: str | None, gateway: Gateway, watch: Watcher) -> Undone:
    """Without a source it is the last run with this password, which is thus sent to no other site than its own."""
    source = source or _last_source(gateway.settings.wordpress_auth or "")
    cms = await connect(source, gateway)
    journal = next((each for each in Journal.newest_first() if each.begun.site == cms.url and each.changes()), None)
    if journal is None:
        raise MendlinkError(f"there is nothing to undo: this machine has no journal of a run that changed {cms.url}")
    if not journal.is_finished:
        journal.finish()
    changes, restored, left, is_over = journal.changes(), dict[str, None](), dict[str, str](), True
    for done, change in enumerate(reversed(changes)):
        watch(done, len(changes))
        result = await exchange_content(cms, change.id, change.new, change.old)
        if result.outcome is Outcome.ALTERED:
            raise CmsError(f"{change.url} was altered on saving: {result.reason}; its old content is in {journal.path}")
        if result.outcome is Outcome.SAVED:
            restored[change.url] = None
            left.pop(change.url, None)  # A run that was resumed may have changed it twice.
        else:
            left[change.url] = result.reason
            is_over = is_over and result.outcome is not Outcome.REFUSED
    if is_over:
        journal.retire()
    return Undone(journal, [url for url in restored if url not in left], left, is_over)


def _last_source(login: str) -> str:
    for journal in Journal.newest_first():
        if journal.was_made_with(login):
            return journal.begun.source
    raise MendlinkError("no run with this password is left to undo; name the site, as in `fix --undo wordpress:URL`")
