"""What the proxy costs: `python benchmarks/proxy.py [speed|floor|stalled|flood] [--workers N]`. It needs nginx.

speed    Requests a CPU-second, of all the proxy's processes, on kept-alive connections with a browser's headers.
floor    The same for a proxy that is only the libraries' own calls.
stalled  The memory that a download holds while its visitor reads nothing.
flood    How long a healthy page takes while other connections ask for distinct missing paths.
"""

import argparse
import asyncio
import contextlib
import itertools
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import uvloop
from heal import make_page, make_store
from suggest import make_site

CONNECTIONS = 32
BROWSER = (
    "Host: docs.localhost\r\nUser-Agent: Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0 Safari/537.36\r\n"
    "Accept: text/html,*/*;q=0.8\r\nAccept-Encoding: gzip, br\r\nAccept-Language: en-GB,en;q=0.9\r\n"
    "Referer: https://docs.localhost/\r\nSec-Fetch-Site: same-origin\r\nCookie: _ga=GA1.2.1234567890.1700000000\r\n"
)
NGINX = """daemon off; master_process off; pid {folder}/nginx.pid; events {{ worker_connections 2000; }}
http {{ access_log off; keepalive_requests 1000000; types {{ text/html html; text/css css; }} default_type image/png;
server {{ listen 127.0.0.1:{port}; root {folder}; }} }}"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(command: list[object], port: int) -> Iterator[psutil.Process]:
    with psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


def with_workers(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in with_workers(process))


def memory(process: psutil.Process) -> int:
    return sum(each.memory_info().rss for each in with_workers(process))


async def ask(port: int, paths: Iterator[str], pause: float = 0) -> list[tuple[int, float]]:
    """The status and the seconds of each request, on one connection."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answers = []
    for path in paths:
        started = time.perf_counter()
        writer.write(f"GET {path} HTTP/1.1\r\n{BROWSER}\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        answers.append((int(head[9:12]), time.perf_counter() - started))
        if pause:
            await asyncio.sleep(pause)
    writer.close()
    return answers


async def speed(port: int, proxy: psutil.Process) -> None:
    for name, path in ("A 2 KB style sheet", "/a.css"), ("A 100 KB image", "/a.png"), ("A 100 KB page", "/a.html"):
        rates = []
        for count in 500, 4000, 4000, 4000:  # The first warms up.
            paths, before = itertools.repeat(path, count), cpu_seconds(proxy)
            answers = await asyncio.gather(*(ask(port, paths) for _ in range(CONNECTIONS)))
            assert {status for each in answers for status, _ in each} == {200}
            rates.append(count / (cpu_seconds(proxy) - before))
        print(f"{name:20} {statistics.median(rates[1:]):6,.0f} requests a CPU-second")


async def stalled(port: int, proxy: psutil.Process, count: int = 400) -> None:
    await ask(port, iter(["/a.png", "/large.html"]))
    with contextlib.ExitStack() as visitors:  # All stay to the end, or later ones would take the memory of earlier.
        for name, path in ("50 MB file", "/large.png"), ("1 MB page", "/large.html"):
            before = memory(proxy)
            for _ in range(count):
                visitor = visitors.enter_context(socket.create_connection(("127.0.0.1", port)))
                visitor.sendall(f"GET {path} HTTP/1.1\r\n{BROWSER}\r\n".encode())
                visitor.setblocking(False)
                await asyncio.get_running_loop().sock_recv(visitor, 1)
            await asyncio.sleep(2)
            print(f"{count} stalled downloads of a {name}: {(memory(proxy) - before) / count / 1e3:,.0f} KB each")


async def flood(port: int, paths: list[str]) -> None:
    while (await ask(port, iter([paths[0].upper()])))[0][0] != 302:  # Until the pages are indexed.
        await asyncio.sleep(0.5)
    floods = {
        "nothing": None,
        "a flood for the style sheet": lambda: "/a.css",
        "a flood of distinct 404s": lambda: f"{random.choice(paths).rstrip('/')}-{random.getrandbits(20)}-notes",
    }
    for name, next_path in floods.items():
        healthy = asyncio.create_task(ask(port, itertools.repeat("/a.html", 100), pause=0.03))
        if next_path:
            asked = (next_path() for _ in iter(healthy.done, True))
            await asyncio.gather(*(ask(port, asked) for _ in range(CONNECTIONS)))
        median = statistics.median(seconds for _, seconds in await healthy) * 1000
        print(f"Beside {name}, a healthy page takes {median:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workload", nargs="?", default="speed", choices=["speed", "floor", "stalled", "flood"])
    parser.add_argument("--workers", type=int, default=1)
    arguments, rng, origin_port, port = parser.parse_args(), random.Random(0), free_port(), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder, upstream = Path(name), f"http://127.0.0.1:{origin_port}"
        page = make_page(200, make_store(db := f"sqlite:///{folder}/store.sqlite3")[:10], rng)
        paths = [each.path for each in make_site(10_000 if arguments.workload == "flood" else 100, rng)]
        files = {
            "a.css": rng.randbytes(2_000),
            "a.png": rng.randbytes(100_000),
            "a.html": page,
            "large.png": bytes(50_000_000),
            "large.html": page * 10,
            "pages.txt": "\n".join(paths).encode(),
            "nginx.conf": NGINX.format(folder=folder, port=origin_port).encode(),
        }
        for file, content in files.items():
            (folder / file).write_bytes(content)
        command = [sys.executable, "-m", "mendlink", "proxy", "docs", "--upstream", upstream, "--port", port]
        command += ["--db", db, "--page-list", folder / "pages.txt", "--workers", arguments.workers]
        if arguments.workload == "floor":
            command = [sys.executable, Path(__file__).with_name("proxy_floor.py"), port, upstream]
        nginx = running(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"], origin_port)
        with nginx, running(command, port) as proxy:
            if arguments.workload == "flood":
                uvloop.run(flood(port, paths))
            else:
                uvloop.run((stalled if arguments.workload == "stalled" else speed)(port, proxy))


if __name__ == "__main__":
    main()
