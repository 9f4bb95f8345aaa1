"""Saving a plan's changes to a CMS."""

import asyncio
from collections.abc import Mapping

from msgspec.structs import replace

from mendlink.model import MendlinkError, Problem
from mendlink.net.gateway import Gateway
from mendlink.repair.cms.journal import Journal, NotSaved, Saving, Stored
from mendlink.repair.plan import Plan, Revision, Watcher
from mendlink.sources.cms.interface import Cms, Entry, Outcome, SaveResult
from mendlink.sources.cms.systems import connect


async def write_entries(
    plan: Plan, entries: Mapping[str, Entry], source: str, gateway: Gateway, watch: Watcher
) -> Plan:
    """Goes on with the site's last journal if that run did not finish, so that both are undone as one."""
    cms = await connect(source, gateway)
    journal, notes = next((each for each in Journal.newest_first() if each.begun.site == cms.url), None), plan.notes
    if journal and not journal.is_finished:
        notes += (f"This goes on with the run of {journal.begun.at:%Y-%m-%d %H:%M} UTC, which did not finish.",)
    else:
        journal = Journal.begin(source, cms.url, gateway.settings.wordpress_auth or "")
    written: list[Revision] = []
    reasons: dict[str, str] = {}
    problems = plan.problems
    for done, revision in enumerate(plan.revisions):
        watch(done, len(plan.revisions))
        try:
            result = await _save(cms, journal, entries[revision.path], revision.new.data.decode())
        except MendlinkError as error:
            problems += (_stop(revision, f"saving stopped here: {error}. Run it again to go on"),)
            break
        if result.outcome in (Outcome.SAVED, Outcome.ALTERED):
            written.append(revision)
        else:
            reasons[revision.path] = result.reason
        if result.outcome is Outcome.ALTERED:
            why = f"it was altered on saving, so saving stopped here: {result.reason}"
            problems += (_stop(revision, f"{why}. Look at it; its old content is in {journal.path}"),)
            break
    else:
        journal.finish()
    saved = {revision.path for revision in written}
    leftovers = plan.leftovers + [
        change.by_hand(reasons.get(revision.path, "saving was stopped"))
        for revision in plan.revisions
        if revision.path not in saved
        for change in revision.changes
    ]
    return replace(plan, revisions=written, leftovers=leftovers, notes=notes, problems=problems, written=True)


async def save_to_the_end(cms: Cms, entry: Entry, content: str) -> SaveResult:
    """A save takes several requests, so being cancelled waits for them."""
    saving = asyncio.ensure_future(cms.save(entry, content))
    try:
        return await asyncio.shield(saving)
    except asyncio.CancelledError:
        await asyncio.gather(saving, return_exceptions=True)
        raise


async def exchange_content(cms: Cms, id: str, expected: str, wanted: str) -> SaveResult:
    """Saves an entry if it holds what is expected.

    One that holds what is wanted already counts as saved; the result then has no `entry`.
    """
    async for entry in cms.read([id]):
        if isinstance(entry, Problem):
            return SaveResult(Outcome.REFUSED, f"it {entry.message}")
        if entry.read_only:
            return SaveResult(Outcome.REFUSED, entry.read_only)
        if entry.content == wanted:
            return SaveResult(Outcome.SAVED)
        if entry.content != expected:
            return SaveResult(Outcome.CHANGED_MEANWHILE, "it has been edited since")
        return await save_to_the_end(cms, entry, wanted)
    return SaveResult(Outcome.CHANGED_MEANWHILE, "it is no longer published")


async def _save(cms: Cms, journal: Journal, entry: Entry, content: str) -> SaveResult:
    journal.add(Saving(entry.id, entry.url, entry.content, content))
    result = await save_to_the_end(cms, entry, content)
    if result.outcome is Outcome.ALTERED and result.entry:
        journal.add(Stored(result.entry.content))
    elif result.outcome is not Outcome.SAVED:
        journal.add(NotSaved())
    return result


def _stop(revision: Revision, message: str) -> Problem:
    return Problem(revision.path, message, fatal=True, incomplete=False)
