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
                tally["comments" if entry.is_comment else "posts"] += 1
                tally["as shown"] += bool(entry.read_only) and not entry.is_comment
            else:
                session.take(entry)
    except CmsError as error:
        message = f"was read only in part: {error}" if tally else str(error)
        session.take(Problem(source, message, fatal=True, cut_short=bool(tally)))
        return
    for note in Note(_summary(cms.url, tally)), *cms.notes:
        session.take(note)


def _summary(url: str, tally: Counter[str]) -> str:
    posts, comments = tally["posts"], tally["comments"]
    kinds = "post or page" if posts == 1 else "posts and pages"
    read = f"Read {posts:,} {kinds}, and {comments:,} comment{'s' * (comments != 1)}, from {url}."
    as_shown = f" Posts that were read as a visitor sees them, without the right to edit: {tally['as shown']:,}."
    return read + as_shown * bool(tally["as shown"])


def _take(session: Session, entry: Entry) -> None:
    """People know a post by its permalink, which a few do not have to themselves."""
    source = entry.name if entry.url in session.edit_screens else entry.url
    session.on_entry(source, entry)
    session.take(scan_entry(entry, source))
