"""A sweep's scan: reads every source, reconciles what is stored with it, and makes due the links to be checked."""

import asyncio
import contextlib
import math
from collections.abc import Iterator

from msgspec.structs import replace

from mendlink.judge.standing import NO_CONNECTION
from mendlink.model import Finding, MendlinkError, Problem, Scanned
from mendlink.report.text import counted
from mendlink.sources.scan import scan
from mendlink.store.columns import storable
from mendlink.store.database import batches
from mendlink.store.queries import due, sweeps
from mendlink.store.queries.links import links_by_key, save_links
from mendlink.store.records import NOTHING_TO_READ, Sweep
from mendlink.store.tables.cache import key_of
from mendlink.urls.sessions import without_session_id
from mendlink.watch.gateways import Gateways
from mendlink.watch.ingest.coverage import Unread
from mendlink.watch.ingest.crawling import SiteCrawl
from mendlink.watch.ingest.documents import BATCH
from mendlink.watch.ingest.entries import EntryScan
from mendlink.watch.ingest.lease import Lease, LeaseLost
from mendlink.watch.ingest.reconciling import Reconciled, reconcile
from mendlink.watch.ingest.scan_record import MAX_KEPT, ScanRecord
from mendlink.watch.logs import log_failure
from mendlink.watch.policy import Policy
from mendlink.watch.scheduling import recording
from mendlink.watch.service import NotFound, Service, StoreError
from mendlink.watch.sweeps import end_sweep


async def scan_site(service: Service, gateways: Gateways, sweep: Sweep) -> None:
    """For a sweep that `claim_scan` gave. If it is cancelled or the database fails, the sweep is left to be resumed."""
    lease = Lease(service, sweep)
    renewing = asyncio.create_task(lease.keep())
    try:
        await _scan(lease, gateways)
    except (LeaseLost, NotFound):
        pass
    except (asyncio.CancelledError, StoreError):
        with contextlib.suppress(LeaseLost, MendlinkError):
            await service.call(lease.release)
        raise
    except Exception as error:  # One site's odd source must not end the service.
        log_failure("scan.failed", error, site_id=sweep.site_id, sweep=sweep.number)
        why = str(error) if isinstance(error, MendlinkError) else f"mendlink failed with {type(error).__name__}"
        await service.call(end_sweep, service, sweep, storable(why))
    finally:
        renewing.cancel()


async def _scan(lease: Lease, gateways: Gateways) -> None:
    service = lease.service
    record = await service.call(ScanRecord, lease)
    policy = record.policy
    for path in policy.site.folders:
        await service.call(_scan_files, record, path)
    if policy.site.cms_source:
        await EntryScan(record, policy.site.cms_source).run(gateways)
    crawl = SiteCrawl(record, gateways)
    if policy.seeds and not policy.settings.offline:
        await crawl.run()
    for seed in policy.seeds if policy.settings.offline else ():
        record.add(Problem(seed, "cannot be crawled while `offline` is set", fatal=True))
        record.coverage.add_failed_seed(seed)
    reconciled = await service.call(reconcile, record)
    await service.call(_record_own_links, lease, crawl.findings)
    await service.call(_bring_checks_forward, lease, policy)
    # After that, or a check by itself would take the notice for the page.
    await service.call(_postpone, lease, crawl.showing_notices)
    await service.call(_conclude, record, reconciled)


def _scan_files(record: ScanRecord, path: str) -> None:
    has_content = False

    def documents() -> Iterator[Scanned]:
        nonlocal has_content
        for item in scan([path], record.policy.settings, with_text=True):
            if isinstance(item, Scanned):
                if _is_empty(item):
                    record.coverage.add(record.name_of(item.document.source), Unread.EMPTY)
                else:
                    has_content = True
                yield item
                continue
            record.add(item)
            if isinstance(item, Problem) and (item.incomplete or item.fatal):
                record.coverage.add(record.name_of(item.source), Unread.FAILED)
                # An export's posts are not named after its file.
                record.coverage.files_failed |= item.fatal or (item.cut_short and _is_export(item.source))

    record.store(documents())
    if not has_content:
        record.add(Problem(record.name_of(path), NOTHING_TO_READ, fatal=True))
        record.coverage.add(record.name_of(path), Unread.DOUBTED)
        record.coverage.files_failed |= _is_export(path)


def _is_export(path: str) -> bool:
    return path.lower().endswith((".xml", ".gz"))


def _is_empty(scanned: Scanned) -> bool:
    """A feed that has lost all of its entries still has its title."""
    document = scanned.document
    is_feed = document.source.lower().endswith((".xml", ".rss", ".atom"))
    return not scanned.occurrences and (is_feed or not (document.text or document.title))


def _record_own_links(lease: Lease, findings: dict[str, Finding]) -> None:
    """A link that got no connection is left to a slice, which can tell whether the fault was ours."""
    service = lease.service
    for batch in batches(list(findings), BATCH):
        with lease.changing() as (db, site, _):
            found = {key_of(without_session_id(url)): findings[url] for url in batch}
            links = [link for link in links_by_key(db, site, list(found)) if link.subject]
            unconnected = [link for link in links if found[link.key].reason in NO_CONNECTION]
            answered = {link.subject: found[link.key] for link in links if found[link.key].reason not in NO_CONNECTION}
            recording.record(db, service, {key: value for key, value in answered.items() if key}, lease.since)
            now = service.clock.now()
            save_links(db, site, [(link, replace(link, due_at=now)) for link in unconnected], now)


def _postpone(lease: Lease, addresses: list[str]) -> None:
    for batch in batches(addresses, BATCH):
        with lease.changing() as (db, site, _):
            now, policy = lease.service.clock.now(), lease.service.policy(db, site)
            links = links_by_key(db, site, [key_of(without_session_id(url)) for url in batch])
            later = now + policy.settings.failing_every
            save_links(db, site, [(link, replace(link, due_at=later)) for link in links if link.subject], now)


def _bring_checks_forward(lease: Lease, policy: Policy) -> None:
    now = lease.service.clock.now()
    due_by = math.inf if lease.sweep.everything else now + policy.slack
    hosts = [""]
    while hosts:
        with lease.changing() as (db, site, _):
            if hosts := due.hosts_after(db, site, hosts[-1], due_by):
                due.bring_forward(db, site, hosts, due_by, lease.since, now)


def _conclude(record: ScanRecord, reconciled: Reconciled) -> None:
    notes, error = list(record.notes), record.error
    if reconciled.unread:
        notes.append(f"The links of {counted(reconciled.unread, 'unread page')} are kept.")
    if reconciled.outage and not error:
        error = f"{reconciled.outage}; this is taken for an outage, and their links are kept"
    with record.lease.changing() as (db, site, sweep):
        now = record.lease.service.clock.now()
        sweeps.update_sweep(
            db,
            sweep,
            scanned_at=now,
            removed=reconciled.removed,
            unread=reconciled.unread,
            whole=record.is_complete and not reconciled.unread,
            to_check=sweep.checked + due.count_due(db, site, now),
            notes=tuple(notes[-MAX_KEPT:]),
            problems=tuple(record.problems),
            orphans=tuple(sorted(record.orphans)[:MAX_KEPT]),
            error=error or sweep.error,
            holder=None,
            leased_until=0,
        )
