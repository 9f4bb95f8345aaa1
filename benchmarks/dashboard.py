"""How long every page and list takes with a million links in one site. It contacts only its own server on loopback.

python benchmarks/dashboard.py [--links N] [--db URL]

The time is that of the whole request, from a real `mendlink serve`. It needs Linux.
A --db that is filled already is reused.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from mendlink.accounts.callers import digest, new_secret, operator
from mendlink.accounts.tokens import create_token
from mendlink.model import Document, Finding, Kind, Reason
from mendlink.settings.service import ServiceSettings
from mendlink.store.accounts import users
from mendlink.store.queries import views
from mendlink.store.queries.documents import StoredOccurrence, save_documents, save_occurrences
from mendlink.store.queries.links import save_links
from mendlink.store.queries.rollups import recount_pages
from mendlink.store.queries.sites import find_site
from mendlink.store.records import Organisation, Role, Site, SiteLink
from mendlink.store.tables.cache import key_of
from mendlink.watch.ingest.documents import stored_document
from mendlink.watch.ingest.pushing import PushedDocument, push_documents
from mendlink.watch.policy import Policy
from mendlink.watch.scheduling.recording import record
from mendlink.watch.service import Service
from mendlink.watch.sites import add_site, ensure_organisation
from mendlink.watch.sweeps import queue_sweep

TARGET_MS = 200
REPEATS = 5
BATCH = 50_000
LINKS_A_DOCUMENT = 20
BIG_HOST = "big.localhost"
FOOTER = "https://footer.localhost/on-every-page"
# Of 101 links, three are broken, one times out, two meet a bot wall, and the rest work.
FINDINGS = {
    **dict.fromkeys((0, 1), Finding(Reason.NOT_FOUND, "The server answers 404 Not Found.", 404)),
    2: Finding(Reason.SOFT_404, "It reads like the host's page for what is missing.", 200),
    3: Finding(Reason.TIMEOUT, "No answer came within 30 s."),
    **dict.fromkeys((4, 5), Finding(Reason.BOT_WALL, "A bot wall answers.", 403)),
}
WORKING = Finding(Reason.OK, "", 200)


def address(number: int, total: int) -> str:
    """One host has a tenth of the links, and the others about ten each."""
    host = BIG_HOST if number % 10 == 0 else f"h{number * 7919 % (total // 10)}.localhost"
    return f"https://{host}/articles/{number}/a-title-of-the-usual-length"


def fill(service: Service, site: Site, start: int, total: int) -> None:
    """Each link is saved once, already checked, which is several times quicker than pushing and then checking it."""
    for first in range(start, total, BATCH):
        with service.changing(site.id) as (db, site):
            policy, now = service.policy(db, site), time.time()
            links = [checked(policy, number, total, now) for number in range(first, min(total, first + BATCH))]
            link_ids = save_links(db, site, [(None, link) for link in links], now)
            names = [f"https://site.localhost/{first + n}" for n in range(0, len(links), LINKS_A_DOCUMENT)]
            pages = [stored_document(site, name, Document(name, name), 1, now, pushed=True) for name in names]
            page_ids = save_documents(db, site, pages)
            footer = views.find_link(db, site, key_of(FOOTER))
            places = [(page_ids[page.key], footer.id, FOOTER) for page in pages]
            for n, link in enumerate(links):
                places.append((page_ids[pages[n // LINKS_A_DOCUMENT].key], link_ids[link.key], link.url))
            save_occurrences(db, [StoredOccurrence(*ids, 0, 1, 1, url, "text", Kind.LINK, 1) for *ids, url in places])
            recount_pages(db, list(page_ids.values()))


def checked(policy: Policy, number: int, total: int, now: float) -> SiteLink:
    url, finding = address(number, total), FINDINGS.get(number % 101, WORKING)
    link = SiteLink(0, policy.site.id, key_of(url), url, url.split("/")[2], now, subject=key_of(url))
    return policy.after(policy.after(link, finding, now - 86400) if number % 101 == 0 else link, finding, now)


def prepare(service: Service, organisation: Organisation, total: int) -> Site:
    with service.reading() as db:
        site = find_site(db, organisation, "big")
    if site is None:
        site = add_site(service, organisation, "big", outbound=True)
        push_documents(service, site, [PushedDocument(id="home", links=(FOOTER,))])
    with service.reading() as db:
        there = views.totals(db, site).total() - 1
    fill(service, site, there, total)
    with service.writing() as db:
        record(db, service, {key_of(FOOTER): FINDINGS[0]}, time.time())
    queue_sweep(service, site)
    return site


def paths(document: str, total: int) -> list[str]:
    site, footer = "/sites/big", key_of(FOOTER).hex()
    filters = [
        "",
        "?reason=not-found&status=404",
        "?status=404",
        f"?host={BIG_HOST}",
        f"?document={document}",
        "?q=/777",
        "?state=unverified",
        "?state=healthy",
        "?state=all",
        f"?state=all&host={BIG_HOST}",
        "?state=all&status=200",
        "?state=all&q=/777",
        "?state=all&q=nowhere",
        f"?state=all&q={address(777, total)}",
    ]
    both = [f"{site}/links/{footer}", f"{site}/hosts", f"{site}/pages", f"{site}/sweeps", f"{site}/sweeps/1"]
    return [
        "/",
        *(site + query for query in filters),
        f"{site}?page={total // 1300}",
        f"{site}?state=all&page={total // 50}",
        f"{site}/links/{footer}?page={total // 1000}",
        *both,
        f"{site}/settings",
        *(f"/organisation/{part}" for part in ("users", "tokens", "log")),
        "/api/v1/sites",
        *(f"/api/v1{site}/links{query}" for query in (*filters, "?limit=500", f"?state=all&offset={total - 50}")),
        *(
            f"/api/v1{path}"
            for path in (*both, f"{site}/causes", f"{site}/trend", f"{site}/links/{footer}/occurrences")
        ),
        "/metrics",
        "/healthz",
    ]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure(client: httpx.Client, pid: int, path: str) -> float:
    times, cpu = [], cpu_seconds(pid)
    for _ in range(REPEATS):
        started = time.perf_counter()
        client.get(path).raise_for_status()
        times.append((time.perf_counter() - started) * 1000)
    print(f"{statistics.median(times):7.0f} {(cpu_seconds(pid) - cpu) * 1000 / REPEATS:7.0f}  {path}", flush=True)
    return statistics.median(times)


def run(db_url: str, total: int) -> int:
    with Service(ServiceSettings(db=db_url)) as service:
        organisation, session = ensure_organisation(service, "default"), new_secret()
        site = prepare(service, organisation, total)
        with service.writing() as db:
            user = users.insert_user(db, organisation, session[:8].lower(), Role.ADMIN, time.time())
            users.insert_session(db, digest(session), user, time.time(), 3600)
            totals, document = views.totals(db, site), views.by_page(db, site).items[0].key.hex()
        _, token = create_token(operator(service, organisation), "benchmark", Role.ADMIN)
    print(", ".join(f"{links:,} {state}" for state, links in totals.items()), "\n median  server CPU (ms)")
    command = [sys.executable, "-m", "mendlink", "serve", "--port", "0", "--no-worker", "--db", db_url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            headers = {"Authorization": f"Bearer {token}", "Cookie": f"mendlink_session={session}"}
            origin = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=origin, headers=headers, timeout=120, trust_env=False) as client:
                medians = [measure(client, server.pid, path) for path in paths(document, total)]
                started = time.perf_counter()
                rows = client.get("/sites/big/links.csv").raise_for_status().text.count("\n") - 1
                print(f"export of the broken links: {rows:,} rows in {time.perf_counter() - started:.1f} s")
        finally:
            server.terminate()
    quick = sum(median < TARGET_MS for median in medians)
    print(f"{quick} of {len(medians)} under {TARGET_MS} ms; the slowest takes {max(medians):.0f} ms")
    return int(quick < len(medians))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--links", type=int, default=1_000_000)
    parser.add_argument("--db", help="a database that no worker uses; by default, SQLite in a temporary folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return run(arguments.db or f"sqlite:///{folder}/benchmark.sqlite3", arguments.links)


if __name__ == "__main__":
    sys.exit(main())
