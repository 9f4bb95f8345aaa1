"""A machine that cannot do the job neither passes the run nor blames a link."""

import asyncio
import resource
from functools import partial

import pytest

from mendlink.run import loop
from tests.support.programs import free_port


def limited(kind, limit):
    return partial(resource.setrlimit, kind, (limit, limit))


def test_links_left_unchecked_by_our_fault_do_not_pass(cli, write, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    write({"a.txt": "http://127.0.0.1/a\nhttp://127.0.0.1/b"})
    done = cli("check", "a.txt", "--retries", "0")
    assert done.returncode == 2 and "the proxy cannot be reached" in done.stdout
    assert "not checked" in done.stdout.splitlines()[-1]


@pytest.mark.parametrize("limit", [6, 12])
def test_too_few_descriptors_to_start(cli, web, write, limit):
    write({"a.txt": web.host(otherwise=200).url("/a")})
    done = cli("check", "a.txt", preexec_fn=limited(resource.RLIMIT_NOFILE, limit))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "ran out of file descriptors" in done.stderr


@pytest.mark.parametrize("limit", [20, 21, 22])
def test_running_out_of_descriptors_fails_no_link(cli, web, write, limit):
    host = web.host(otherwise=200)
    write({"a.txt": "\n".join(host.url(f"/{n}") for n in range(20))})
    flags = "--retries=0", "--host-interval=0", "--no-soft-404"
    assert cli("check", "a.txt", *flags, preexec_fn=limited(resource.RLIMIT_NOFILE, limit)).returncode in (0, 2)


def test_running_out_of_memory(cli, write):
    write({"a.txt": "".join(f"http://127.0.0.1/{n}\n" for n in range(500_000))})
    done = cli("check", "--offline", "a.txt", preexec_fn=limited(resource.RLIMIT_AS, 120 << 20))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "ran out of memory" in done.stderr


def test_a_callback_that_gets_no_memory_ends_the_work_that_waits_for_it():
    async def work():
        asyncio.get_running_loop().call_soon(bytearray, 1 << 60)
        await asyncio.Event().wait()

    with pytest.raises(MemoryError):
        loop.run(work())
