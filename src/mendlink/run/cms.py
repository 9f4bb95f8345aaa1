"""Reading a run's CMS sources."""

from collections import Counter

from mendlink import urls
from mendlink.model import Note, Problem
from mendlink.net.gateway import Gateway
from mendlink.run.session import Session
from mendlink.sources.cms.documents import scan_entry
from mendlink.sources.cms.interface import CmsError, Entry
from mendlink.sources.cms.systems import connect


async def read_cms(session: Session, source: str, gateway: Gateway) -> None:
    """A failure becomes a problem of the run, and what was read before it is kept."""
    tally = Counter[str]()
    try:
        cms = await connect(source, gateway)
        session.own_sites.add(urls.site_of(cms.url))
        session.collector.url_filter.real_hosts.add(urls.host_of(cms.url))
        session.side_effects.append(cms.side_effects)
        async for entry in cms.entries():
            if isinstance(entry, Entry):
                _take(session, entry)
                tally.update(["comments" if entry.is_comment else "posts", *["as shown"] * bool(entry.read_only)])
            else:
                session.take(entry)
    except CmsError as error:
        message = f"was read only in part: {error}" if tally else str(error)
        session.take(Problem(source, message, fatal=True, cut_short=bool(tally)))
        return
    read = f"Read {cms.url} over its API: posts and pages {tally['posts']:,}, comments {tally['comments']:,}."
    if tally["as shown"]:
        read += (
            f" Of these, {tally['as shown']:,} were read as a visitor sees them, for lack of the right to edit them."
        )
    for note in read, *cms.notes:
        session.take(Note(note))


def _take(session: Session, entry: Entry) -> None:
    """People know a post by its permalink, which a few do not have to themselves."""
    source = entry.name if entry.url in session.edit_screens else entry.url
    session.on_entry(source, entry)
    session.take(scan_entry(entry, source))
