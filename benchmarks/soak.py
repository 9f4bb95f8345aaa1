"""Whether `serve` and `proxy` grow while they run. It contacts only its own servers on loopback, and needs Linux.

python benchmarks/soak.py [--minutes N] [--db URL]

A small site links to hosts that misbehave. It is swept every minute and its links are due every half minute, while a
few visitors a second use the dashboard, the API and the proxy. The first quarter of the run warms up; the exit code is
1 if the last quarter holds clearly more of anything than the second did.
"""

import argparse
import asyncio
import contextlib
import gzip
import itertools
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import NamedTuple

import httpx

from mendlink.accounts.callers import digest, new_secret, operator
from mendlink.accounts.tokens import create_token
from mendlink.settings.service import ServiceSettings
from mendlink.store.accounts import users
from mendlink.store.records import Role
from mendlink.watch.service import Service
from mendlink.watch.sites import ensure_organisation

HABITS = (
    *("fine", "missing", "flapping", "failing", "limiting", "soft", "looping"),
    *("silent", "dripping", "endless", "bomb", "cut", "reset", "garbage"),
)
HOSTS = [f"127.0.1.{number + 1}" for number in range(2 * len(HABITS))]
PAGES = 20
PAUSE = 0.5  # Between the requests of each of three visitors.
BOMB = gzip.compress(b" " * 30_000_000)

# Asyncio's tasks cannot be counted from outside, so the product runs inside this, which notes them on a signal.
COUNTING = """
import asyncio, runpy, signal, sys, pathlib
note = pathlib.Path(sys.argv.pop(1))
def count(*_):
    try: note.write_text(str(len(asyncio.all_tasks())))
    except RuntimeError: pass
signal.signal(signal.SIGUSR1, count)
runpy.run_module("mendlink", run_name="__main__")
"""


class Sample(NamedTuple):
    megabytes: float
    sockets: float
    files: float
    threads: float
    tasks: float


# Sockets and tasks come and go with the checks under way.
TOLERATED = Sample(megabytes=10, sockets=20, files=8, threads=4, tasks=40)


def response(status: int, body: bytes = b"", headers: str = "") -> bytes:
    head = f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n{headers}\r\n"
    return head.encode() + body


async def misbehave(habit: str, path: str) -> AsyncIterator[bytes]:
    page = b"<title>A page</title><h1 id=part>A page</h1>" + b"<p>Some words of its own.</p>" * 50
    match habit:
        case "fine":
            yield response(200, page) if path.startswith("/item") else response(404)
        case "flapping":
            yield response(200, page) if path.startswith("/item") and time.time() % 240 < 120 else response(404)
        case "missing" | "failing":
            yield response(404 if habit == "missing" else 503)
        case "limiting":
            yield response(429, headers="Retry-After: 5\r\n")
        case "soft":
            yield response(200, b"<title>Not found</title><h1>Sorry, no such page</h1>")
        case "looping":
            yield response(302, headers=f"Location: {path}x\r\nSet-Cookie: c{len(path)}=1\r\n")
        case "silent":
            await asyncio.sleep(20)
        case "dripping" | "endless":
            yield b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
            for _ in range(100):
                yield b"." * (1 if habit == "dripping" else 20_000)
                await asyncio.sleep(0.2)
        case "bomb":
            yield response(200, BOMB, "Content-Encoding: gzip\r\n")
        case "cut":
            yield response(200, page)[:200]
        case "garbage":
            yield bytes(range(256))


class Web:
    """The site on 127.0.0.1, and on other addresses the hosts that it links to."""

    def __init__(self) -> None:
        self.port = 0
        self.requests = 0

    async def start(self, stack: contextlib.AsyncExitStack) -> None:
        for host in ("127.0.0.1", *HOSTS):
            server = await asyncio.start_server(self.answer, host, self.port)
            self.port = server.sockets[0].getsockname()[1]
            stack.callback(server.close)

    def link(self, number: int, item: int) -> str:
        return f"http://{HOSTS[number % len(HOSTS)]}:{self.port}/item/{item}" + ("#part" if item % 10 == 0 else "")

    def page(self, path: str) -> bytes:
        paths = ["/", *(f"/guide/topic-{number}" for number in range(PAGES))]
        if path not in paths:
            return response(404, b"<h1>Not found</h1>")
        number, minute = paths.index(path), int(time.time() / 60)
        # One link of each page is new every minute, so that links are forgotten too.
        links = [*paths, *(self.link(number * 3 + n, n) for n in range(3)), self.link(number, minute)]
        return response(200, (f"<title>{path}</title>" + "".join(f'<a href="{to}">A</a>' for to in links)).encode())

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        habit = HABITS[HOSTS.index(host) % len(HABITS)] if host in HOSTS else "site"
        with contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            # Honest hosts never hang up, so that a connection which the product forgets stays open.
            while True:
                method, path, _ = (await reader.readuntil(b"\r\n\r\n")).decode().split(maxsplit=2)
                self.requests += 1
                async for part in misbehave(habit, path):
                    writer.write(part.partition(b"\r\n\r\n")[0] + b"\r\n\r\n" if method == "HEAD" else part)
                    await writer.drain()
                    if method == "HEAD":
                        break
                if habit == "site":
                    page = self.page(path)
                    writer.write(page.partition(b"\r\n\r\n")[0] + b"\r\n\r\n" if method == "HEAD" else page)
                elif habit not in ("fine", "missing", "flapping", "soft", "looping"):
                    break
        writer.transport.abort() if habit == "reset" else writer.close()


class Product:
    """A running command of mendlink, and what it has held."""

    def __init__(self, folder: Path, environment: dict[str, str], name: str, *arguments: str) -> None:
        self.name, self.log, self.note = name, folder / f"{name}.log", folder / f"{name}.tasks"
        self.samples: list[Sample] = []
        self.note.write_text("0")
        command = [sys.executable, "-c", COUNTING, self.note, name, *arguments, "--port", "0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment, cwd=folder)

    async def origin(self) -> str:
        while " at http" not in (said := self.log.read_text()):
            if self.process.poll() is not None:
                sys.exit(said)
            await asyncio.sleep(0.5)
        return said.split(" at ")[1].split()[0].rstrip("/,")

    async def sample(self) -> Sample:
        if self.process.poll() is not None:
            sys.exit(f"{self.name} ended with {self.process.returncode}:\n{self.log.read_text()[-2000:]}")
        self.process.send_signal(signal.SIGUSR1)
        await asyncio.sleep(0.5)
        proc, targets = Path(f"/proc/{self.process.pid}"), []
        status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
        for descriptor in (proc / "fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                targets.append(str(descriptor.readlink()))
        sockets = sum(target.startswith("socket:") for target in targets)
        megabytes, tasks = int(status["VmRSS"].split()[0]) / 1024, int(self.note.read_text() or 0)
        self.samples.append(Sample(megabytes, sockets, len(targets) - sockets, int(status["Threads"]), tasks))
        return self.samples[-1]

    def has_grown(self) -> bool:
        quarter = len(self.samples) // 4
        before, after = median(self.samples[quarter : 2 * quarter]), median(self.samples[-quarter:])
        print(f"{self.name}, second quarter: {show(before)}\n{self.name}, last quarter:   {show(after)}")
        return any(late - early > most for early, late, most in zip(before, after, TOLERATED, strict=True))

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
        lines = self.log.read_text().splitlines()
        errors = [line for line in lines if '"level": "error"' in line or "Traceback" in line]
        print(
            f"{self.name} exited with {self.process.returncode}, and logged {len(errors)} errors", *errors[:5], sep="\n"
        )


def median(samples: list[Sample]) -> Sample:
    return Sample(*map(statistics.median, zip(*samples, strict=True)))


def show(sample: Sample) -> str:
    return ", ".join(f"{value:.0f} {name}" for name, value in sample._asdict().items())


def credentials(db_url: str) -> dict[str, str]:
    with Service(ServiceSettings(db=db_url)) as service:
        organisation, session = ensure_organisation(service, "default"), new_secret()
        with service.writing() as db:
            user = users.insert_user(db, organisation, "soak", Role.ADMIN, time.time())
            users.insert_session(db, digest(session), user, time.time(), 86400)
        _, token = create_token(operator(service, organisation), "soak", Role.ADMIN)
    return {"Authorization": f"Bearer {token}", "Cookie": f"mendlink_session={session}"}


def dashboard_requests() -> Iterator[tuple[str, object]]:
    parts = ("", "?state=all", "?q=item", "/hosts", "/pages", "/sweeps", "/links.csv")
    for path in itertools.cycle(("/", "/metrics", "/healthz", *(f"/sites/soak{part}" for part in parts))):
        yield path, None


def api_requests(web: Web) -> Iterator[tuple[str, object]]:
    for number in itertools.count():
        for part in ("", "/links", "/causes", "/trend", "/404s", f"/links?state=all&q={number}"):
            yield f"/api/v1/sites/soak{part}", None
        document = {"id": str(number % 10), "url": f"/pushed/{number % 10}", "links": [web.link(number, number)]}
        yield "/api/v1/sites/soak/documents", {"documents": [document]}
        yield "/api/v1/sites/soak/advice", {"body": f'<a href="/guide/topik-{number}">A</a>'}


def proxy_requests() -> Iterator[tuple[str, object]]:
    for number in itertools.count():
        yield f"/guide/topic-{number % PAGES}", None
        yield f"/old/topic-{number}", None


async def visit(origin: str, headers: dict, requests: Iterator[tuple[str, object]], answers: Counter) -> None:
    async with httpx.AsyncClient(base_url=origin, headers=headers, timeout=30, trust_env=False) as client:
        for number, (path, body) in enumerate(requests):
            closing = {"Connection": "close"} if number % 3 == 0 else {}
            try:
                answer = await client.request("POST" if body else "GET", path, json=body, headers=closing)
                answers[answer.status_code] += 1
            except httpx.HTTPError as error:
                answers[type(error).__name__] += 1
            await asyncio.sleep(PAUSE)


async def run(folder: Path, db_url: str, minutes: float) -> int:
    settings = {"db": db_url, "allow_networks": "127.0.0.0/8", "archive": "false", "timeout": "3", "retention": "5m"}
    settings |= {"host_interval": "0.1", "confirm_after": "10", "sweep_cron": "* * * * *"}
    settings |= {"healthy_every": "30s", "failing_every": "30s"}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MENDLINK_")}
    environment |= {f"MENDLINK_{name.upper()}": value for name, value in settings.items()}
    web, answers = Web(), Counter()
    async with contextlib.AsyncExitStack() as stack:
        await web.start(stack)
        site = f"http://127.0.0.1:{web.port}"
        hook = f"http://{HOSTS[HABITS.index('failing')]}:{web.port}/hook"
        add = [sys.executable, "-m", "mendlink", "site", "add", "soak", f"{site}/", "--webhook", hook]
        await asyncio.to_thread(subprocess.run, add, env=environment, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        headers = credentials(db_url)
        serve = Product(folder, environment, "serve")
        stack.callback(serve.stop)
        proxy = Product(folder, environment, "proxy", "soak", "--upstream", site)
        stack.callback(proxy.stop)
        for visitor in (
            visit(await serve.origin(), headers, dashboard_requests(), answers),
            visit(await serve.origin(), headers, api_requests(web), answers),
            visit(await proxy.origin(), {"Accept": "text/html"}, proxy_requests(), answers),
        ):
            stack.callback(asyncio.create_task(visitor).cancel)
        started = time.monotonic()
        while (elapsed := (time.monotonic() - started) / 60) < minutes:
            await asyncio.sleep(min(9, minutes * 3))
            samples = [f"{product.name}: {show(await product.sample())}" for product in (serve, proxy)]
            print(f"{elapsed:4.1f} min", *samples, sep="; ", flush=True)
        print(f"The hosts were asked {web.requests:,} times. Visitors were answered: {dict(answers)}")
        faults = [answer for answer in answers if not isinstance(answer, int) or answer >= 500]
        return int(any([serve.has_grown(), proxy.has_grown(), faults]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--db", help="an empty database; by default, SQLite in a temporary folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        return asyncio.run(run(Path(folder), arguments.db or f"sqlite:///{folder}/soak.sqlite3", arguments.minutes))


if __name__ == "__main__":
    sys.exit(main())
