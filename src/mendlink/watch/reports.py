"""A site's links, as the report that every format can write."""

import itertools
from collections.abc import Iterable, Sequence
from typing import IO

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.engine.collector import link_of
from mendlink.model import Finding, Link, Occurrence, Problem, Reason, Report, Verdict
from mendlink.model.documents import EditScreen
from mendlink.report import csv
from mendlink.report.text import counted
from mendlink.store.queries import due, views
from mendlink.store.queries.sweeps import list_sweeps
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import CITED, OccurrenceInDocument, Site, SiteLink, State
from mendlink.watch.service import Service

_LISTED_STATES = (State.DEAD, State.FAILING, State.DRIFTED, State.UNVERIFIED)
_NOT_YET = Finding(Reason.INTERRUPTED, "It has not been checked yet.")
_LONG_BACKLOG = 100


def site_report(service: Service, site: Site, *, everything: bool = False) -> Report:
    """Without `everything`, the links that no format would list are there to be counted, and for nothing else."""
    with service.reading() as db:
        batches = views.all_links(db, site, LinkFilter(states=CITED if everything else _LISTED_STATES))
        links = [link for batch in batches for link in as_links(service, db, batch)]
        if not everything:
            links += _placeholders(service, db, site)
        screens = _edit_screens(db, site)
        documents, notes = views.document_count(db, site), _backlog_notes(service, db, site)
        sweep = next((sweep for sweep in list_sweeps(db, site, limit=3) if sweep.scanned_at or sweep.is_over), None)
    if sweep is None:
        unread = [f"{site.name} has not been swept yet; run `mendlink sweep {site.name}`."] if site.sources else []
        return Report(tuple(links), documents, (*unread, *notes))
    problems = sweep.problems
    if sweep.error and not any(problem.fatal for problem in problems):
        problems += (Problem(f"sweep {sweep.number}", sweep.error, fatal=True),)
    seconds = round((sweep.finished_at or service.clock.now()) - (sweep.started_at or sweep.queued_at), 3)
    return Report(
        tuple(links), documents, (*sweep.notes, *notes), problems, sweep.orphans, seconds, edit_screens=screens
    )


def write_csv(service: Service, site: Site, wanted: LinkFilter, file: IO[bytes]) -> None:
    with service.reading() as db:
        empty = Report((), edit_screens=_edit_screens(db, site))
        file.write("".join(csv.render(empty, everything=True)).encode("utf-8-sig"))  # Excel needs the BOM.
        for batch in views.all_links(db, site, wanted):
            rows = csv.render(
                replace(empty, links=tuple(as_links(service, db, batch, wanted.document))), everything=True
            )
            file.writelines(row.encode() for row in itertools.islice(rows, 1, None))


def as_links(
    service: Service, db: sa.Connection, links: Sequence[SiteLink], document: bytes | None = None
) -> list[Link]:
    places = views.occurrences_of(db, links, document)
    return [_as_link(service, link, places[link.id]) for link in links]


def _as_link(service: Service, link: SiteLink, places: Iterable[OccurrenceInDocument]) -> Link:
    finding = link.shown or _NOT_YET
    if link.state is State.FINE and finding.verdict is not Verdict.OK:
        note = f": {link.overruled}" if link.overruled else "."
        finding = replace(finding, reason=Reason.OK, detail=f"A person has marked it as fine{note}")
    occurrences = tuple(Occurrence(at.source, at.line, at.column, at.written, at.text, at.kind) for at in places)
    shown = link_of(link.url, finding, occurrences, link.history, service.settings.fail_on, service.clock.now())
    fails = shown.fails or (link.state is State.DRIFTED and "drifted" in service.settings.fail_on)
    return replace(shown, fails=fails, standing=link.standing, suggestions=(link.remedy,) if link.remedy else ())


def _edit_screens(db: sa.Connection, site: Site) -> dict[str, EditScreen]:
    return (
        {name: EditScreen(url, title) for name, url, title in views.edit_screens(db, site)} if site.cms_source else {}
    )


def _placeholders(service: Service, db: sa.Connection, site: Site) -> list[Link]:
    """One link of each unlisted state is repeated for all of them, so that a million need not be read to be counted."""
    links = []
    for state in CITED:
        if state not in _LISTED_STATES:
            found = views.list_links(db, site, LinkFilter(states=(state,)), limit=1)
            links += [_as_link(service, link, ()) for link in found.items] * found.total
    return links


def _backlog_notes(service: Service, db: sa.Connection, site: Site) -> list[str]:
    notes = []
    if pending := views.totals(db, site)[State.PENDING]:
        notes.append(f"Not checked yet: {counted(pending, 'link')}.")
    for host, links in due.backlog(db, site, service.clock.now()):
        if links >= _LONG_BACKLOG:
            notes.append(f"Backlog: {counted(links, 'link')} on {host} are waiting for their turn.")
    if not site.has_address:
        notes.append("The site has no address, so its own links count as links to other sites; set its base_url.")
    if not site.outbound:
        notes.append("Outbound checking is off, so links to other sites are not checked.")
    return notes
