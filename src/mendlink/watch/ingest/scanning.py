"""A sweep's scan: reads every source, marks what it finds, and deletes the rest if the scan was complete."""

import asyncio
import contextlib
import math
import os
from collections.abc import Iterable, Iterator

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink import urls
from mendlink.crawl.crawler import Crawl
from mendlink.crawl.scope import widest_first
from mendlink.engine.checker import Checker
from mendlink.engine.url_filter import UrlFilter
from mendlink.judge.comparison import second_signs
from mendlink.judge.standing import NO_CONNECTION
from mendlink.model import Finding, MendlinkError, Note, Problem, Scanned
from mendlink.sources.scan import scan
from mendlink.store.columns import storable
from mendlink.store.database import batches, shared_time
from mendlink.store.queries import due, sweeps
from mendlink.store.queries.documents import scanned_documents_after
from mendlink.store.queries.links import links_by_key, save_links
from mendlink.store.records import Site, Sweep
from mendlink.store.tables.cache import key_of
from mendlink.watch.gateways import Gateways
from mendlink.watch.ingest.documents import (
    BATCH,
    DocumentPart,
    IngestOptions,
    drop_unseen,
    in_batches,
    ingest,
    parts_of,
    stored_document,
)
from mendlink.watch.logs import log_failure
from mendlink.watch.policy import Policy
from mendlink.watch.scheduling.recording import record
from mendlink.watch.scheduling.runner import RENEW_SECONDS
from mendlink.watch.service import NotFound, Service, StoreError
from mendlink.watch.sweeps import end_sweep

MAX_KEPT = 1_000  # Of a scan's notes, of its problems, and of its orphans.
_FLUSH_SECONDS = 0.5
_DOCUMENTS_AT_ONCE = 200


class _LeaseLost(Exception):
    """Another process has taken the sweep over, or this one is stopping."""


async def scan_site(service: Service, gateways: Gateways, sweep: Sweep) -> None:
    """For a sweep that `claim_scan` gave. If it is cancelled or the database fails, the sweep is left to be resumed."""
    scanner = _Scanner(service, gateways, sweep)
    renewing = asyncio.create_task(scanner.keep_lease())
    try:
        await scanner.run()
    except (_LeaseLost, NotFound):
        pass
    except (asyncio.CancelledError, StoreError):
        with contextlib.suppress(_LeaseLost, MendlinkError):
            await service.call(scanner.release_lease)
        raise
    except Exception as error:  # One site's odd source must not end the service.
        log_failure("scan.failed", error, site_id=sweep.site_id, sweep=sweep.number)
        why = str(error) if isinstance(error, MendlinkError) else f"mendlink failed with {type(error).__name__}"
        await service.call(end_sweep, service, sweep, storable(why))
    finally:
        renewing.cancel()


def _is_empty(scanned: Scanned) -> bool:
    """A feed that has lost all of its entries still has its title."""
    document = scanned.document
    is_feed = document.source.lower().endswith((".xml", ".rss", ".atom"))
    return not scanned.occurrences and (is_feed or not (document.text or document.title))


class _Scanner:
    def __init__(self, service: Service, gateways: Gateways, sweep: Sweep) -> None:
        self._service, self._gateways, self._sweep = service, gateways, sweep
        self._since = sweep.started_at or 0
        self._notes: dict[str, None] = {}
        self._problems: list[Problem] = []
        self._orphans: list[str] = []
        self._error: str | None = None
        self._is_complete = True

    async def run(self) -> None:
        policy = await self._service.call(self._policy)
        read: set[str] = set()
        paths = [source for source in policy.site.sources if not urls.is_web(source)]
        for source in *paths, *widest_first(policy.seeds):
            if not urls.is_web(source):
                has_content = await self._service.call(self._scan_files, policy, source)
            elif policy.settings.offline:
                self._add_note(Problem(source, "cannot be crawled while `offline` is set", fatal=True))
                continue
            else:
                has_content = await self._crawl(policy, source, read)
            if not has_content:
                self._add_note(Problem(self._name(policy.site, source), "has nothing to read", fatal=True))
        await self._service.call(self._conclude, policy)

    async def keep_lease(self) -> None:
        def renew() -> None:
            with self._with_lease() as (db, _, sweep):
                sweeps.update_sweep(db, sweep, leased_until=shared_time(db) + due.LEASE_SECONDS)

        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with contextlib.suppress(_LeaseLost, MendlinkError):
                await self._service.call(renew)

    def release_lease(self) -> None:
        """Whatever thread is still at work on the scan finds at its next write that it has lost the sweep."""
        with self._with_lease() as (db, _, sweep):
            sweeps.update_sweep(db, sweep, holder=None, leased_until=0, attempts=sweep.attempts - 1)

    @contextlib.contextmanager
    def _with_lease(self) -> Iterator[tuple[sa.Connection, Policy, Sweep]]:
        with self._service.changing(self._sweep.site_id) as (db, site):
            sweep = sweeps.find_sweep(db, site.id, self._sweep.number)
            if sweep is None or (sweep.holder, sweep.attempts) != (self._sweep.holder, self._sweep.attempts):
                raise _LeaseLost
            yield db, self._service.policy(db, site), sweep

    def _policy(self) -> Policy:
        with self._with_lease() as (_, policy, _):
            return policy

    def _scan_files(self, policy: Policy, path: str) -> bool:
        has_content = False

        def documents() -> Iterator[Scanned]:
            nonlocal has_content
            for item in scan([path], policy.settings, with_text=True):
                if isinstance(item, Scanned):
                    has_content = has_content or not _is_empty(item)
                    yield item
                else:
                    self._add_note(item)

        self._store(policy, documents(), IngestOptions(self._since, reuse=not self._sweep.everything))
        return has_content

    async def _crawl(self, policy: Policy, seed: str, read: set[str]) -> bool:
        """The site's own links are checked here, so that no page is requested twice."""
        arrived: list[Scanned] = []
        own: set[str] = set()
        findings: dict[str, Finding] = {}
        read_before, has_content, saw_seed = len(read), False, False

        def emit(item: Scanned | Note | Problem) -> None:
            nonlocal has_content, saw_seed
            if not isinstance(item, Scanned):
                return self._add_note(item)
            saw_seed = saw_seed or item.document.source == seed
            has_content = has_content or bool(item.occurrences)
            own.update(target.url for target in item.targets if not target.finding and policy.is_own(target.url))
            return arrived.append(item)

        options = IngestOptions(self._since, reuse=not self._sweep.everything, crawled=True)
        async with self._gateways.of_site(policy) as gateway:
            with Checker(gateway, findings.__setitem__, remember=True) as checker:
                crawl = Crawl(checker, UrlFilter(policy.settings.exclude), emit, with_text=True, read=read)
                crawling = asyncio.create_task(crawl.run(policy.site.logins.get(seed, seed)))
                try:
                    while not crawling.done() or arrived:
                        await asyncio.wait([crawling], timeout=_FLUSH_SECONDS)
                        pages, arrived[:] = arrived[:], []
                        await self._service.call(self._store, policy, pages, options)
                    await crawling
                finally:
                    crawling.cancel()
                for url in own:
                    if not policy.ignored(url):
                        checker.submit(url)
                await checker.drain()
        self._orphans += crawl.orphans
        await self._service.call(self._record, findings | second_signs(findings))
        if has_content or saw_seed or len(read) > read_before:
            return has_content
        # An earlier seed's crawl may have read all of it.
        return any(urls.site_of(url) == urls.site_of(seed) for url in read)

    def _store(self, policy: Policy, documents: Iterable[Scanned], options: IngestOptions) -> None:
        clock, site = self._service.clock, policy.site

        def parts() -> Iterator[DocumentPart]:
            for scanned in documents:
                name = self._name(site, scanned.document.source)
                document = stored_document(site, name, scanned.document, self._sweep.number, clock.now(), pushed=False)
                yield from parts_of(document, scanned, policy)

        for batch in in_batches(parts()):
            with self._with_lease() as (db, current, sweep):
                ingest(db, current, batch, options, clock.now())
                read = sweep.documents + sum(part.is_last for part in batch)
                seen = sweep.occurrences + sum(len(part.entries) for part in batch)
                sweeps.update_sweep(db, sweep, documents=read, occurrences=seen)

    def _record(self, findings: dict[str, Finding]) -> None:
        """A link that got no connection is left to a slice, which can tell whether the fault was ours."""
        for batch in batches(list(findings), BATCH):
            with self._with_lease() as (db, policy, _):
                found = {key_of(url): findings[url] for url in batch}
                links = [link for link in links_by_key(db, policy.site, list(found)) if link.subject]
                unconnected = [link for link in links if found[link.key].reason in NO_CONNECTION]
                answered = {
                    link.subject: found[link.key] for link in links if found[link.key].reason not in NO_CONNECTION
                }
                record(db, self._service, {key: value for key, value in answered.items() if key}, self._since)
                now = self._service.clock.now()
                save_links(db, policy.site, [(link, replace(link, due_at=now)) for link in unconnected], now)

    def _conclude(self, policy: Policy) -> None:
        removed = self._drop_unseen() if self._is_complete else 0
        if not self._is_complete:
            self._notes["The scan did not see everything, so links that it missed are kept."] = None
        now = self._service.clock.now()
        due_by = math.inf if self._sweep.everything else now + policy.slack
        hosts = [""]
        while hosts:
            with self._with_lease() as (db, policy, _):
                if hosts := due.hosts_after(db, policy.site, hosts[-1], due_by):
                    due.bring_forward(db, policy.site, hosts, due_by, self._since, now)
        with self._with_lease() as (db, policy, sweep):
            now = self._service.clock.now()
            sweeps.update_sweep(
                db,
                sweep,
                scanned_at=now,
                removed=removed,
                whole=self._is_complete,
                to_check=sweep.checked + due.count_due(db, policy.site, now),
                notes=tuple(self._notes)[-MAX_KEPT:],
                problems=tuple(self._problems),
                orphans=tuple(sorted(self._orphans)[:MAX_KEPT]),
                error=self._error or sweep.error,
                holder=None,
                leased_until=0,
            )

    def _drop_unseen(self) -> int:
        removed, after = 0, b""
        while True:
            with self._with_lease() as (db, policy, sweep):
                documents = scanned_documents_after(db, policy.site, after, _DOCUMENTS_AT_ONCE)
                if not documents:
                    return removed
                removed += drop_unseen(db, policy, [id for _, id in documents], sweep.number, self._service.clock.now())
            after = documents[-1][0]

    def _add_note(self, item: Note | Problem) -> None:
        if isinstance(item, Note):
            self._notes[storable(item.message)] = None
            return
        problem = replace(item, source=storable(urls.without_credentials(item.source)), message=storable(item.message))
        self._is_complete = self._is_complete and not problem.incomplete and not problem.fatal
        if problem.fatal:
            self._error = self._error or f"{problem.source}: {problem.message}"
        is_repeat = problem.fatal and any(known.fatal and known.source == problem.source for known in self._problems)
        if len(self._problems) < MAX_KEPT and not is_repeat:
            self._problems.append(problem)

    @staticmethod
    def _name(site: Site, source: str) -> str:
        """A scan names files from this process's working folder, which is not the same from sweep to sweep."""
        if urls.is_web(source) or site.folder is None:
            return source
        try:
            return os.path.relpath(source, site.folder).replace(os.sep, "/")
        except ValueError:  # On another drive.
            return os.path.abspath(source)
