"""A sweep by two real workers on PostgreSQL. It contacts nothing but its own servers on loopback, and needs Linux.

python benchmarks/cluster.py                               # checks recorded for a second of CPU
python benchmarks/cluster.py --links 1000000 --dashboard   # and how quickly the dashboard answers meanwhile

It starts a PostgreSQL of its own, and connects as a user who may only create tables.
"""

import argparse
import contextlib
import glob
import multiprocessing
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import httpx
import psutil
import psycopg
from service import SWEPT_HOSTS, serve

from mendlink.accounts.callers import digest, new_secret
from mendlink.settings.service import ServiceSettings
from mendlink.store.accounts import users
from mendlink.store.queries.sweeps import find_sweep
from mendlink.store.records import Role, Site, State
from mendlink.watch.service import Service
from mendlink.watch.sites import add_site, ensure_organisation
from mendlink.watch.sweeps import queue_sweep

TARGET_CHECKS, TARGET_MS = 2_000, 200
WORKERS = 2
LINKS_A_FILE = 1_000
BROKEN_EVERY = 101
# As for a machine with 4 GB. All else is PostgreSQL's default, fsync included.
POSTGRES_SETTINGS = "-c shared_buffers=1GB -c max_wal_size=4GB -c shared_preload_libraries=pg_stat_statements"
SETTINGS = "allow_networks = ['127.0.0.0/16']\narchive = false\nhost_interval = {interval}\n"
PAUSE_SECONDS = 0.5  # Between the dashboard's requests.
PAGES = [
    "/",
    "/sites/big",
    "/sites/big?state=all",
    "/sites/big?state=all&host=127.0.1.7",
    "/sites/big/hosts",
    "/sites/big/pages",
    "/sites/big/sweeps/1",
    "/sites/big?q=/123",
    "/sites/big?state=all&q=/123",
    "/sites/big?state=all&q=nowhere",
    "/sites/big?state=all&q=pages",
]


@contextlib.contextmanager
def postgres(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    programs = max(glob.glob("/usr/lib/postgresql/*/bin"), default="")
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    if user:
        shutil.chown(folder, user)

    def run(program: str, *arguments: str) -> None:
        command = [os.path.join(programs, program), "-D", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
    run("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} {POSTGRES_SETTINGS}")
    try:
        with psycopg.connect(f"postgresql://postgres@127.0.0.1:{port}", autocommit=True) as admin:
            admin.execute("CREATE EXTENSION pg_stat_statements")
            admin.execute("CREATE USER mendlink")
            admin.execute("CREATE SCHEMA AUTHORIZATION mendlink")
        pid = int((folder / "data/postmaster.pid").read_text().split()[0])
        yield f"postgresql://mendlink@127.0.0.1:{port}/postgres", psutil.Process(pid)
    finally:
        run("pg_ctl", "stop", "--mode=immediate")


@contextlib.contextmanager
def mendlink(folder: Path, *arguments: str) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "mendlink", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def cpu_seconds(process: psutil.Process) -> float:
    """With that of its children, running or ended."""
    seconds = sum(process.cpu_times()[:4])
    for child in process.children():
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def write_links(folder: Path, total: int, origins: list[str]) -> None:
    folder.mkdir()
    for first in range(0, total, LINKS_A_FILE):
        numbers = range(first, min(total, first + LINKS_A_FILE))
        lines = (f"{origins[n % len(origins)]}/pages/{n}{777 if n % BROKEN_EVERY else 0}\n" for n in numbers)
        (folder / f"{first}.txt").write_text("".join(lines))


def signed_in(service: Service, origin: str) -> httpx.Client:
    organisation, session = ensure_organisation(service, "default"), new_secret()
    with service.writing() as db:
        user = users.insert_user(db, organisation, "benchmark", Role.ADMIN, time.time())
        users.insert_session(db, digest(session), user, time.time(), 86400)
    return httpx.Client(base_url=origin, cookies={"mendlink_session": session}, timeout=120, trust_env=False)


def sweep(service: Service, site: Site, total: int, client: httpx.Client | None) -> tuple[dict[str, list[float]], bool]:
    """Gives the milliseconds that each page took, in order, and whether the verdicts are right."""
    running, times, turn = queue_sweep(service, site, everything=True), defaultdict(list), 0
    while not running.is_over:
        time.sleep(PAUSE_SECONDS)
        if client:
            page, turn, started = PAGES[turn % len(PAGES)], turn + 1, time.perf_counter()
            client.get(page).raise_for_status()
            times[page].append((time.perf_counter() - started) * 1000)
        with service.reading() as db:
            running = find_sweep(db, site.id, running.number)
    print(f"{running.state}: {running.checked:,} checks; {', '.join(f'{n:,} {s}' for s, n in running.totals.items())}")
    return times, running.totals.get(State.HEALTHY) == total - len(range(0, total, BROKEN_EVERY))


def wait_for_workers(url: str) -> None:
    listening = "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'LISTEN %'"
    with psycopg.connect(url, autocommit=True) as db:
        while db.execute(listening).fetchone() < (WORKERS,):
            time.sleep(PAUSE_SECONDS)


def print_pages(times: dict[str, list[float]]) -> bool:
    """The site grows during its first sweep, so only the last third of the requests is counted."""
    print(" median   worst (ms)")
    late = {page: each[-max(1, len(each) // 3) :] for page, each in times.items()}
    for page, each in late.items():
        print(f"{statistics.median(each):7.0f} {max(each):7.0f}  {page}")
    return all(statistics.median(each) < TARGET_MS for each in late.values())


def print_statements(url: str) -> None:
    with psycopg.connect(url.replace("mendlink@", "postgres@")) as admin:
        columns = (
            "total_exec_time, calls, rows, shared_blks_hit + shared_blks_read, regexp_replace(query, '\\s+', ' ', 'g')"
        )
        for ms, calls, rows, pages, query in admin.execute(
            f"SELECT {columns} FROM pg_stat_statements ORDER BY 1 DESC LIMIT 25"
        ):
            print(f"{ms:8.0f} ms {calls:7} calls {rows:8} rows {pages:9} pages  {query[:150]}")


def run(folder: Path, arguments: argparse.Namespace) -> bool:
    origins, their_end = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(their_end, arguments.hosts), daemon=True).start()
    write_links(folder / "links", arguments.links, origins.recv())
    (folder / "mendlink.toml").write_text(SETTINGS.format(interval=arguments.interval))
    with contextlib.ExitStack() as stack:
        url, server = stack.enter_context(postgres(folder))
        service = stack.enter_context(Service(ServiceSettings(db=url)))
        organisation = ensure_organisation(service, "default")
        site = add_site(service, organisation, "big", [str(folder / "links")], outbound=True, local=True)
        started = [stack.enter_context(mendlink(folder, "worker", "--db", url)) for _ in range(WORKERS)]
        workers, client, is_met = [psutil.Process(worker.pid) for worker in started], None, True
        if arguments.dashboard:
            dashboard = stack.enter_context(mendlink(folder, "serve", "--no-worker", "--port", "0", "--db", url))
            client = stack.enter_context(signed_in(service, dashboard.stdout.readline().split()[-1]))
        wait_for_workers(url)
        for number in range(1, arguments.sweeps + 1):
            began, ours, theirs = time.perf_counter(), sum(map(cpu_seconds, workers)), cpu_seconds(server)
            times, is_right = sweep(service, site, arguments.links, client)
            ours, theirs = sum(map(cpu_seconds, workers)) - ours, cpu_seconds(server) - theirs
            rate = arguments.links / (ours + theirs)
            print(
                f"sweep {number}: {arguments.links:,} links in {time.perf_counter() - began:.0f} s; {rate:,.0f} for a "
                f"second of CPU, the scan included (workers {ours:.1f} s, PostgreSQL {theirs:.1f} s)"
            )
            is_met &= is_right & (print_pages(times) if client else rate >= TARGET_CHECKS)
        if arguments.statements:
            print_statements(url)
        return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--links", type=int, default=100_000)
    parser.add_argument("--hosts", type=int, default=SWEPT_HOSTS)
    parser.add_argument("--sweeps", type=int, default=1, help="each checks every link")
    parser.add_argument("--interval", type=float, default=0, help="seconds between requests to one host")
    parser.add_argument("--dashboard", action="store_true", help="ask for pages meanwhile, at PostgreSQL's cost")
    parser.add_argument("--statements", action="store_true", help="list the statements that took longest")
    with tempfile.TemporaryDirectory() as folder:
        return int(not run(Path(folder), parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
