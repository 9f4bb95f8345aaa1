"""Times whole runs of `mendlink check`, beside lychee if it is on PATH: `python benchmarks/check.py [WORKLOAD...]`.

Needs Linux, nginx, trustme, and Debian's python3.11-doc and postgresql-doc-15. It contacts only its own nginx.
"""

import argparse
import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trustme

PYTHON_DOCS = "/usr/share/doc/python3.11/html"
POSTGRES_DOCS = "/usr/share/doc/postgresql-doc-15/html"
HOSTS = [f"127.0.7.{number}" for number in range(1, 201)]


class Commands(NamedTuple):
    mendlink: list[str]
    lychee: list[str] | None = None
    floor: list[str] | None = None  # A script here that makes the libraries' calls and no others, and its arguments.


class Bench(NamedTuple):
    folder: Path
    stack: contextlib.ExitStack

    def serve(self, addresses: list[str], server: str, tls: bool = False) -> int:
        with socket.create_server((addresses[0], 0)) as probe:
            port: int = probe.getsockname()[1]
        if tls:
            authority = trustme.CA()
            authority.cert_pem.write_to_path(self.folder / "ca.pem")
            authority.issue_cert(*addresses).private_key_and_cert_chain_pem.write_to_path(self.folder / "host.pem")
            server += "ssl_certificate host.pem; ssl_certificate_key host.pem; ssl_session_tickets off;"
        listen = "".join(f"listen {address}:{port}{' ssl' * tls};" for address in addresses)
        (self.folder / "nginx.conf").write_text(
            "daemon off; pid nginx.pid; error_log stderr crit; events { worker_connections 4096; }"
            "http { access_log off; keepalive_requests 9999999; types { text/html html; text/css css; }"
            f"server {{ {listen} {server} }} }}"
        )
        nginx = self.stack.enter_context(subprocess.Popen(["nginx", "-p", str(self.folder), "-c", "nginx.conf"]))
        self.stack.callback(nginx.terminate)
        while not (self.folder / "nginx.pid").exists() and nginx.poll() is None:
            time.sleep(0.05)
        return port


def built_site(root: str, _: Bench) -> Commands:
    common = ["--offline", "--root-dir", root, root]
    return Commands(common, ["--include-fragments", "--max-concurrency", "8", *common], ["floor_built_site.py", root])


def url_list(count: int, keep_alive: bool, bench: Bench) -> Commands:
    rules = f"keepalive_timeout {60 * keep_alive}; location /page/ {{ return 200 fine; }} location / {{ return 404; }}"
    port = bench.serve(HOSTS, rules, tls=True)
    with (bench.folder / "urls.txt").open("w") as file:
        file.writelines(f"https://{HOSTS[n % len(HOSTS)]}:{port}/page/{n}\n" for n in range(count))
    unpaced = ["--method", "head", "--max-concurrency", "32", "--host-request-interval", "0s", "urls.txt"]
    ours = ["--no-soft-404", "--host-interval", "0", "urls.txt"]
    return Commands(ours, unpaced, ["floor_requests.py", "urls.txt"]) if count <= 100_000 else Commands(ours)


def crawl(root: str, bench: Bench) -> Commands:
    site = f"http://{HOSTS[0]}:{bench.serve(HOSTS[:1], f'root {root};')}/"
    return Commands([site, "--exclude", f"^(?!{site})", "--max-pages", "200000"])


def make_pages(count: int, bench: Bench) -> str:
    """A tree of pages, ten links and one anchor each."""
    root = bench.folder / "site"
    root.mkdir()
    bench.folder.chmod(0o755)
    for n in range(count):
        links = "".join(f'<a href="{(n * 10 + k) % count}.html#t">page</a>' for k in range(1, 11))
        (root / f"{n}.html").write_text(f"<title>Page {n}</title><h1 id=t>Page {n}</h1><p>{'word ' * 300}{links}")
    shutil.copy(root / "0.html", root / "index.html")
    return str(root)


def one_file(bench: Bench) -> Commands:
    (bench.folder / "a.md").write_text("# Title\n\n[top](#title)\n")
    return Commands(["--offline", "a.md"], ["--offline", "--include-fragments", "a.md"], ["floor_one_file.py", "a.md"])


WORKLOADS: dict[str, Callable[[Bench], Commands]] = {
    "one-file": one_file,
    "python-docs": partial(built_site, PYTHON_DOCS),
    "postgres-docs": partial(built_site, POSTGRES_DOCS),
    "postgres-crawl": partial(crawl, POSTGRES_DOCS),
    "keep-alive": partial(url_list, 100_000, True),
    "new-tls": partial(url_list, 4_000, False),
    "million-urls": partial(url_list, 1_000_000, True),
    "10k-files": lambda bench: Commands(["--offline", make_pages(10_000, bench)]),
    "100k-files": lambda bench: Commands(["--offline", make_pages(100_000, bench)]),
    "10k-crawl": lambda bench: crawl(make_pages(10_000, bench), bench),
    "100k-crawl": lambda bench: crawl(make_pages(100_000, bench), bench),
}


def measure(command: list[str], folder: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the megabytes of the largest process."""
    trusted = {"SSL_CERT_FILE": str(folder / "ca.pem")} if (folder / "ca.pem").exists() else {}
    quiet = subprocess.DEVNULL
    started = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, env=os.environ | trusted, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if status and "--offline" not in command:  # The documentation sets hold a few links that really are broken.
        raise SystemExit(f"{command[0]} failed, so its time means nothing")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def run(name: str, rounds: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        ours, theirs, floor = WORKLOADS[name](Bench(Path(folder), stack))
        commands = {"mendlink": ["mendlink", "check", "--no-cache", *ours]}
        if theirs and shutil.which("lychee"):
            commands["lychee"] = ["lychee", "--no-progress", *theirs]
        if floor:
            commands["floor"] = [sys.executable, str(Path(__file__).with_name(floor[0]).absolute()), *floor[1:]]
        results = [[measure(command, Path(folder)) for command in commands.values()] for _ in range(rounds)]
    for tool, runs in zip(commands, zip(*results, strict=True), strict=True):
        seconds, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
        yield f"{name:15} {tool:9} {seconds:7.3f} s {cpu:7.3f} s CPU {megabytes:5.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for workload in arguments.workloads or list(WORKLOADS)[:6]:
        print(*run(workload, arguments.rounds), sep="\n", flush=True)
