"""The service as tests drive it: on loopback, with no waiting, and with a calendar that can be turned forward."""

import asyncio
import contextlib
import threading
import time

from mendlink.net.clock import Clock
from mendlink.run import loop
from mendlink.settings.service import ServiceSettings, SiteSettings
from mendlink.store.queries import sites as stored
from mendlink.store.queries import views
from mendlink.store.records import CITED
from mendlink.watch import sites
from mendlink.watch.foreground import sweep_now
from mendlink.watch.ingest.pushing import PushedDocument, push_documents
from mendlink.watch.service import Service
from mendlink.watch.worker import work

HOUR, DAY = 3600, 86400
QUICK = {"allow_networks": ("127.0.0.0/8",), "host_interval": 0, "retries": 0, "archive": False, "soft_404": False}
NO_SCHEDULE = {"sweep_cron": "never", "report_cron": "never"}


class Calendar(Clock):
    """The date can leap, while timers keep real time."""

    ahead = 0

    def now(self):
        return time.time() + self.ahead


class Watch:
    def __init__(self, database_url, **settings):
        self.clock = Calendar()
        self.service = Service(ServiceSettings(db=database_url, **QUICK | NO_SCHEDULE | settings), self.clock)

    def later(self, seconds):
        self.clock.ahead += seconds

    def add(self, *sources, name="docs", org="default", outbound=True, **settings):
        owner = sites.ensure_organisation(self.service, org)
        settings = SiteSettings(**settings)
        return sites.add_site(self.service, owner, name, sources, outbound=outbound, settings=settings, local=True)

    def citing(self, *links, **options):
        """A site with one pushed document."""
        site = self.add(**options)
        self.push(site, "post", links=links)
        return site

    def push(self, site, id, **fields):
        push_documents(self.service, site, [PushedDocument(id=id, **fields)])

    def sweep(self, site, everything=False, accepts=False):
        sweep, self.unsent = loop.run(sweep_now(self.service, site, everything=everything, accepts=accepts))
        return sweep

    def kill(self, site):
        """Sweeps on two days, which is what it takes for a broken link to be dead."""
        self.sweep(site)
        self.later(DAY)
        return self.sweep(site)

    def read(self, query, *arguments, **options):
        with self.service.reading() as db:
            return query(db, *arguments, **options)

    def fresh(self, site):
        return self.read(stored.site_by_id, site.id)

    def links(self, site):
        return {
            link.url: link for link in self.read(views.list_links, site, views.LinkFilter(states=CITED), 0, 9999).items
        }

    def states(self, site):
        return {url: link.state for url, link in self.links(site).items()}

    @contextlib.contextmanager
    def working(self):
        """With a worker running in another thread."""
        stopping = threading.Event()

        async def run():
            stop = asyncio.Event()
            working = asyncio.create_task(work(self.service, stop))
            await asyncio.to_thread(stopping.wait)
            stop.set()
            await working

        thread = threading.Thread(target=lambda: loop.run(run()))
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()


def eventually(condition, seconds=30):
    """For what another thread or process does in real time."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
