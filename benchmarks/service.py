"""The service at scale. It contacts nothing but its own server on loopback, and needs Linux.

python benchmarks/service.py load [--links N] [--db URL]    # loading, choosing due work, and the lists
python benchmarks/service.py sweep [--links N] [--db URL]   # checks recorded a second
"""

import argparse
import asyncio
import multiprocessing
import re
import resource
import statistics
import tempfile
import time
from pathlib import Path

from mendlink.model import Finding, Reason
from mendlink.run import loop
from mendlink.settings.service import ServiceSettings
from mendlink.store.queries import due, views
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import State
from mendlink.store.rows import count_rows
from mendlink.store.tables.cache import key_of
from mendlink.store.tables.service import site_host
from mendlink.watch.foreground import sweep_now
from mendlink.watch.ingest.pushing import PushedDocument, push_documents
from mendlink.watch.scheduling.claims import HOSTS_A_SLICE, ClaimScope, claim
from mendlink.watch.scheduling.recording import record
from mendlink.watch.service import Service
from mendlink.watch.sites import add_site, ensure_organisation, remove_site

LINKS_A_DOCUMENT = 20
LINKS_A_HOST = 10
SWEPT_HOSTS = 200
BIG_HOST = "big.localhost"

_PAGE = re.compile(rb"/pages/\d+777")


def address(number: int, total: int) -> str:
    """One host has a tenth of the links, and the others are dealt out. None of them is ever asked for."""
    host = BIG_HOST if number % 10 == 0 else f"h{(number - number // 10) * 7919 % (total // LINKS_A_HOST)}.localhost"
    return f"https://{host}/articles/{number}/a-title-of-the-usual-length"


def load(service: Service, total: int) -> None:
    site = add_site(service, ensure_organisation(service, "benchmark"), "load", outbound=True)
    started, cpu = time.perf_counter(), time.process_time()
    for first in range(0, total, 100 * LINKS_A_DOCUMENT):
        documents = [
            PushedDocument(
                id=str(start),
                url=f"https://site.localhost/{start}",
                links=tuple(address(number, total) for number in range(start, start + LINKS_A_DOCUMENT)),
            )
            for start in range(first, min(total, first + 100 * LINKS_A_DOCUMENT), LINKS_A_DOCUMENT)
        ]
        push_documents(service, site, documents)
    with service.reading() as db:
        links = sum(views.totals(db, site).values())
        hosts = count_rows(db, site_host.c.site_id == site.id)
    print(f"loaded {links:,} links on {hosts:,} hosts in {time.perf_counter() - started:.0f} s", end=" ")
    print(f"({time.process_time() - cpu:.0f} s of CPU)")

    sizes, claims = [], max(1, min(50, hosts // HOSTS_A_SLICE))  # Each claim leases its hosts.
    timed("choosing due work", lambda: sizes.append(len(claim(service, ClaimScope(), "benchmark").links)), claims)
    print(f"  each claim leased {statistics.median(sizes):.0f} hosts, and read their links")

    missing = Finding(Reason.NOT_FOUND, "The server answers 404 Not Found.", 404)
    for first in range(0, total, 100_000):
        numbers = range(first, min(total, first + 100_000), 53)
        with service.writing() as db:
            record(db, service, {key_of(address(number, total)): missing for number in numbers}, time.time())
    with service.reading() as db:
        print(f"with {views.totals(db, site)[State.FAILING]:,} links failing:")
        timed("  totals", lambda: views.totals(db, site))
        timed("  by cause", lambda: views.by_cause(db, site))
        timed("  by host", lambda: views.by_host(db, site))
        timed("  by page", lambda: views.by_page(db, site))
        timed("  failing links", lambda: views.list_links(db, site, LinkFilter()))
        timed("  failing links of the big host", lambda: views.list_links(db, site, LinkFilter(host=BIG_HOST)))
        timed("  search among them", lambda: views.list_links(db, site, LinkFilter(search="/777")))
        timed("  backlog", lambda: due.backlog(db, site, time.time()))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def timed(name: str, action, repeats: int = 5) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append((time.perf_counter() - started) * 1000)
    print(f"{name}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")


class _Pages(asyncio.Protocol):
    """An honest host: it has the pages under /pages/ whose name is a number that ends in 777."""

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        method, path, _ = data.split(b" ", 2)
        status = b"200 OK" if _PAGE.fullmatch(path) else b"404 Not Found"
        head = b"HTTP/1.1 " + status + b"\r\nContent-Type: text/html\r\nContent-Length: 2000\r\n\r\n"
        self._transport.write(head if method == b"HEAD" else head + b"a page " * 285 + b"ends.")


def serve(origins, hosts: int = SWEPT_HOSTS) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    async def listen():
        running = asyncio.get_running_loop()
        servers = [await running.create_server(_Pages, f"127.0.{n // 250 + 1}.{n % 250 + 1}", 0) for n in range(hosts)]
        origins.send(["http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers])
        await asyncio.Event().wait()

    loop.run(listen())


def sweep(service: Service, total: int, origins: list[str], folder: Path) -> None:
    links = folder / "links.txt"
    links.write_text("".join(f"{origins[n % SWEPT_HOSTS]}/pages/{n}777\n" for n in range(total)))
    site = add_site(
        service, ensure_organisation(service, "benchmark"), "sweep", [str(links)], outbound=True, local=True
    )
    for name, everything in ("first sweep", False), ("sweep --all", True):
        cpu = time.process_time()
        done, _ = loop.run(sweep_now(service, site, everything=everything))
        assert done.totals == {State.HEALTHY: total} and done.checked == total, done
        checking, whole = done.finished_at - done.scanned_at, done.finished_at - done.started_at
        print(
            f"{name}: {total / checking:,.0f} checks recorded a second; {total / whole:,.0f} with the scan; "
            f"{total / (time.process_time() - cpu):,.0f} for a second of CPU, the scan included"
        )
    remove_site(service, site)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["load", "sweep"])
    parser.add_argument("--links", type=int, help="by default 3,000,000 to load, and 50,000 to sweep")
    parser.add_argument("--db", help="an empty database that no worker uses; by default, SQLite in a temporary folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = arguments.db or f"sqlite:///{folder}/benchmark.sqlite3"
        if arguments.part == "load":
            with Service(ServiceSettings(db=db)) as service:
                return load(service, arguments.links or 3_000_000)
        origins, their_end = multiprocessing.Pipe()
        multiprocessing.Process(target=serve, args=(their_end,), daemon=True).start()
        with Service(ServiceSettings(db=db, allow_networks=("127.0.1.0/24",), host_interval=0)) as service:
            return sweep(service, arguments.links or 50_000, origins.recv(), Path(folder))


if __name__ == "__main__":
    main()
