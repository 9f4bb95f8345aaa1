"""All that the middleware does with the store. It happens in threads of one process, and no request waits for it."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import Struct

from mendlink.heal import logger
from mendlink.heal.middleware import registration
from mendlink.heal.middleware.snapshot import Observations, SiteSnapshot
from mendlink.heal.not_found import learning
from mendlink.heal.pages.catalogue import Embed, PageCatalogue, PageSource, SitePages, given_pages
from mendlink.heal.pages.lists import read_pages
from mendlink.heal.pages.stored import StoredPages, page_dates, record_listed, stored_pages, texts_of_links
from mendlink.heal.redirects.rules import read_table, record_targets, secret_of
from mendlink.heal.rewrite.mends import Mends, own_pages
from mendlink.heal.site_address import SiteAddress, page_key
from mendlink.model import MendlinkError
from mendlink.net.clock import Clock
from mendlink.settings.heal import HealSettings
from mendlink.settings.suggest import SuggestSettings
from mendlink.store.healing import missing, redirects
from mendlink.store.healing.documents import PREFIX
from mendlink.store.queries import sites, views
from mendlink.store.records import Site
from mendlink.suggest.pages import SitePage
from mendlink.watch.decisions import check_now
from mendlink.watch.ingest.pushing import ScannedPush, withdraw_documents
from mendlink.watch.service import NotFound, Service

T = TypeVar("T")

READ_SECONDS = 2.0
WRITE_SECONDS = 1.0
LIST_SECONDS = 300.0  # Between two looks at the application's pages and the page list.
CLEAN_UP_SECONDS = 3600.0

_PAUSE_FACTOR = 20  # Indexing competes with requests for the interpreter, so it pauses for this many times its length.
_QUICK_TO_INDEX = 2_000


class HealerOptions(Struct, frozen=True):
    """The operator's arguments. `upstream` is the proxy's."""

    settings: HealSettings
    site: str
    org: str = "default"
    pages: PageSource | None = None
    upstream: str | None = None


class BackgroundSync:
    """Reading, indexing and writing each have a thread, so that neither of the slow two delays a new replacement."""

    def __init__(self, options: HealerOptions, snapshot: SiteSnapshot, clock: Clock) -> None:
        self._options, self._snapshot, self._clock = options, snapshot, clock
        self.observations = Observations()
        self._service: Service | None = None
        self._site: Site | None = None
        self._stop, self._has_read = threading.Event(), threading.Event()
        self._reading, self._indexing, self._writing = threading.Lock(), threading.Lock(), threading.Lock()
        self._threads: list[threading.Thread] = []
        self._site_address = snapshot.mends.site_address
        self._dead: list[views.DeadLink] = []
        self._own_dead: dict[str, set[str]] = {}  # The texts of the dead links to each of the site's own pages.
        self._guessed: tuple[PageCatalogue | None, dict[str, set[str]]] = None, {}
        self._stored = StoredPages()
        self._listed: list[SitePage] = []
        self._stored_list: tuple[set[str], float] = set(), 0  # The listed paths that the store knows, and since when.
        self._pages: SitePages | None = None
        self._indexed: SitePages | None = None
        self._embed: Embed | None = None
        self._done: dict[str, object] = {}
        self._due: dict[str, float] = {}

    def start(self) -> None:
        for job, seconds in (self.read, READ_SECONDS), (self.index, READ_SECONDS), (self.write, WRITE_SECONDS):
            name = f"mendlink-{job.__name__}"
            self._threads.append(threading.Thread(target=self._repeat, args=(job, seconds), name=name, daemon=True))
            self._threads[-1].start()

    def close(self, timeout: float = 5.0) -> None:
        """Writes what has been observed, unless that takes too long."""
        self._stop.set()
        self._has_read.set()
        for thread in self._threads:
            thread.join(timeout / len(self._threads))
        if self._service:
            self._service.close()

    def warm_up(self) -> None:
        """Reads once, and leaves nothing open, so that a server may fork afterwards. For that reason neither the
        application nor a model is called on."""
        try:
            self.read()
            with self._indexing:
                self._read_pages()
                self._list_pages(is_starting=True)
        finally:
            if self._service:
                self._service.close()
        pages = self._all_pages()
        if len(pages.public) + len(pages.history.former) <= _QUICK_TO_INDEX:
            self._snapshot.catalogue = PageCatalogue(pages)
            self._guess()

    def run_once(self) -> None:
        """Does at once what the threads would do within a few seconds, and raises what they would log."""
        self.read()
        self.write()
        self.read()
        self.index(at_once=True)

    def read(self) -> None:
        """Reads the site's revisions, and its dead links and redirects only if they changed."""
        options, snapshot = self._options, self._snapshot
        with self._reading:
            service = self._service = self._service or Service(options.settings.of_service(), self._clock)
            with service.reading() as db:
                site = self._site = sites.find_site_by_names(db, options.org, options.site)
                if site is None:
                    snapshot.read_at = None
                    missing_site = f"the organisation {options.org} has no site named {options.site!r}"
                    raise NotFound(f"{missing_site}; `mendlink site add` adds one")
                signing = redirects.signing(db, site)
                self._site_address = site_address = SiteAddress.of(site, options.settings.base_url, options.upstream)
                dead_now = site.id, site_address, site.mends_revision
                redirects_now = site.id, signing, site.pages_revision
                if dead_changed := self._done.get("dead") != dead_now:
                    self._dead = views.dead_links(db, site)
                if dead_changed or self._done.get("redirects") != redirects_now:  # A page's links may be reworded.
                    self._own_dead = texts_of_links(db, own_pages(self._dead, site_address))
                earlier = snapshot.redirects
                if self._done.get("redirects") != redirects_now:
                    snapshot.redirects = read_table(db, site, site_address)
            table = snapshot.redirects
            # A target is live again once any process has seen it served, or a person has set it again.
            self.observations.gone -= table.live_targets - earlier.live_targets
            self.observations.revived.intersection_update(self._own_dead)
            if dead_changed or (table.rules, table.live) != (earlier.rules, earlier.live):
                self._publish_mends()
            self._done |= {"dead": dead_now, "redirects": redirects_now}
            snapshot.secret = signing.secret if signing else secret_of(service, site)
            snapshot.read_at = self._clock.monotonic()
        self._has_read.set()

    def index(self, *, at_once: bool = False) -> None:
        """Keeps the suggester up with the site's pages, and asks it about the site's own dead links."""
        with self._indexing:
            if self._site is None:
                return
            started = self._clock.monotonic()
            if at_once or started >= self._due.get("index", started):
                self._list_pages()
                self._read_pages()
                if (pages := self._all_pages()) != self._indexed:
                    self._index(pages)
                self._due["index"] = started + _PAUSE_FACTOR * min(self._clock.monotonic() - started, 60)
            self._guess()

    def write(self) -> None:
        """What cannot be written is dropped: counts may be a little low, and a page is taken again when next served."""
        with self._writing:
            service, site, observations, now = self._service, self._site, self.observations, self._clock.now()
            if service is None or site is None:
                return
            events, is_there = _drain(observations.events), dict(_drain(observations.page_changes))
            if events or is_there:
                try:
                    with service.changing(site.id) as (db, site):
                        if is_there:
                            record_targets(db, site, is_there, now)
                        learning.record(db, site, self._site_address, events, now)
                except MendlinkError:
                    observations.page_changes.extendleft(is_there.items())
                    raise
            check_now(service, site, _drain(observations.rechecks))
            observations.waiting_bytes = 0
            self._register(service, site, _drain(observations.pages))
            gone = [key for key, there in is_there.items() if not there and key in observations.gone]
            withdraw_documents(service, site, [PREFIX + key for key in gone])
            if self._is_due("clean up", CLEAN_UP_SECONDS):
                registration.withdraw_unseen(
                    service, site, now - max(service.settings.retention, 2 * registration.RENEW_SECONDS)
                )
                with service.changing(site.id) as (db, site):
                    missing.delete_before(db, site, now - learning.KEPT_SECONDS)

    def _register(self, service: Service, site: Site, pages: Sequence[registration.ServedPage]) -> None:
        documents: list[ScannedPush] = []
        for page in pages:
            try:
                if document := registration.document_of(page, site, self._site_address, self._snapshot.catalogue.known):
                    documents.append(document)
            except Exception as error:
                logger.warning("mendlink cannot register %s: %s", page.request.path, str(error) or type(error).__name__)
        try:
            if documents:
                registration.register(service, site, documents)
        except MendlinkError:
            for page in pages:
                self.observations.throttle.forget(page_key(page.request.target))
            raise

    def _read_pages(self) -> None:
        service, site = self._service, self._site
        if service and site and self._done.get("pages") != (now := (site.id, self._site_address, site.pages_revision)):
            with service.reading() as db:
                self._stored = stored_pages(db, site, self._site_address)
                self._snapshot.dates = page_dates(db, site, self._site_address)
            self._done["pages"], self._pages = now, None

    def _all_pages(self) -> SitePages:
        self._pages = self._pages or SitePages.of(self._stored, self._listed)
        return self._pages

    def _list_pages(self, is_starting: bool = False) -> None:
        source, file = self._options.pages, self._options.settings.page_list
        if callable(source) and is_starting:
            source = None
        if (source or file) and self._is_due("list", LIST_SECONDS):
            try:
                self._listed, self._pages = given_pages(source or ()) + (read_pages(file) if file else []), None
            except Exception:
                logger.exception("mendlink cannot list the site's pages, and keeps those that it had")
                return
            if not is_starting:
                self._store_list()

    def _store_list(self) -> None:
        """A page that leaves the list must still be known as a neighbour of the others, also after a restart."""
        (before, then), now = self._stored_list, self._clock.now()
        paths = {page.path for page in self._listed}
        if paths != before and self._service and self._site:
            with self._service.changing(self._site.id) as (db, site):
                record_listed(db, site, self._site_address, before - paths, then)
                record_listed(db, site, self._site_address, paths, now)
            self._done.pop("pages", None)
        self._stored_list = paths, now

    def _index(self, pages: SitePages) -> None:
        settings, snapshot = self._options.settings, self._snapshot
        if not (self._embed and snapshot.catalogue.pages):
            snapshot.catalogue = PageCatalogue(pages)  # The first embedding of a site takes minutes.
        self._indexed = pages
        if settings.semantic:
            from mendlink.heal.pages.embeddings import Embedder

            self._guess()
            wanted = SuggestSettings(semantic=True, model_dir=settings.model_dir, cache_dir=settings.cache_dir)
            self._embed = self._embed or Embedder(wanted)
            snapshot.catalogue = PageCatalogue(pages, self._embed)

    def _guess(self) -> None:
        snapshot, wanted = self._snapshot, self._own_dead
        catalogue = snapshot.catalogue
        known = self._guessed[1] if catalogue is self._guessed[0] else {}
        guesses = {
            key: snapshot.guesses[key] if known.get(key) == texts else catalogue.new_home(key, texts)
            for key, texts in wanted.items()
        }
        self._guessed = catalogue, wanted
        if guesses != snapshot.guesses:
            with self._reading:
                snapshot.guesses = guesses
                self._publish_mends()

    def _publish_mends(self) -> None:
        snapshot = self._snapshot
        moves = snapshot.redirects.moves(
            self._own_dead, snapshot.guesses, lambda key: self.observations.is_live(key, snapshot)
        )
        snapshot.mends = Mends(self._site_address, self._dead, moves)

    def _is_due(self, job: str, seconds: float) -> bool:
        now = self._clock.monotonic()
        if now < self._due.get(job, now):
            return False
        self._due[job] = now + seconds
        return True

    def _repeat(self, job: Callable[[], None], seconds: float) -> None:
        if job != self.read:
            self._has_read.wait()
        last_error = None
        while True:
            is_last = self._stop.is_set()
            try:
                if not is_last or job == self.write:
                    job()
                last_error = None
            except Exception as error:
                if str(error) != last_error:  # Once, and not every second for as long as it lasts.
                    trace = None if isinstance(error, MendlinkError) else error
                    logger.error("mendlink cannot %s: %s", job.__name__, error, exc_info=trace)
                last_error = str(error)
            if is_last:
                return
            self._stop.wait(seconds)


def _drain(queue: deque[T]) -> list[T]:
    return [queue.popleft() for _ in range(len(queue))]
