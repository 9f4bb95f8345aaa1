import datetime as dt
import ssl

import pytest
import trustme

from mendlink.net import proxies
from mendlink.net.libcurl import pycurl
from tests.support.checking import finding_of
from tests.support.programs import free_port
from tests.support.web import HANG, RESET, page

GOOD = page("Good")


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [(None, "ok"), ("expired", "tls-expired"), ("name", "tls-wrong-host"), ("issuer", "tls-untrusted")],
)
def test_certificates(web, tmp_path, monkeypatch, flaw, reason):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    (trustme.CA() if flaw == "issuer" else authority).issue_cert(
        "other.invalid" if flaw == "name" else "127.0.0.1",
        not_after=dt.datetime(2020, 1, 1) if flaw == "expired" else None,
    ).configure_cert(context)
    assert finding_of(web.host({"/a": GOOD}, tls=context).url("/a"), retries=0).reason == reason


@pytest.mark.parametrize(("answer", "reason"), [(HANG, "timeout"), (RESET, "reset"), (b"SSH-2.0\r\n", "reset")])
def test_hosts_that_do_not_answer(web, answer, reason):
    assert finding_of(web.host(otherwise=answer).url("/a"), timeout=0.1, retries=0).reason == reason


def test_a_closed_port():
    assert finding_of(f"http://127.0.0.1:{free_port()}/a").reason == "refused"


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.0 200 OK\r\n\r\n",
        b"HTTP/1.1 200 OK\ncontent-type: text/plain\n\n",
        b"HTTP/1.1 103 Early Hints\r\nlocation: /x\r\n\r\nHTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: 5\r\n\r\nplain",
        b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\ncontent-length: 7\r\n\r\nplain",
        b"HTTP/1.1 200 OK\r\nx: " + b"a" * 200_000 + b"\r\n\r\n",
    ],
    ids=range(6),
)
def test_odd_but_living_servers(web, head):
    assert finding_of(web.host({"/a": head}).url("/a")).reason == "ok"


def test_the_path_is_sent_exactly(web):
    path = "/a%2fb/%7e[1]?q=%e9|{x"
    assert finding_of(web.host({path: GOOD}).url(path)).reason == "ok"


@pytest.fixture
def proxy(web, monkeypatch):
    async def addresses_of(host):
        return {"intranet.org": ["127.0.0.9"]}.get(host, [])

    monkeypatch.setattr(proxies, "addresses_of", addresses_of)
    proxy = web.host({"http://site.org/a": GOOD, "http://intranet.org/a": GOOD})
    monkeypatch.setenv("http_proxy", proxy.origin)
    return proxy


def test_a_proxy_from_the_environment_is_used_even_for_strangers_links(proxy):
    assert finding_of("http://site.org/a", trusted=False).reason == "ok"
    assert finding_of("http://site.org/b", trusted=False).reason == "not-found"


def test_the_guard_holds_behind_a_proxy(proxy):
    assert (finding_of("http://intranet.org/a", trusted=False).reason, proxy.seen) == ("blocked-address", [])


def test_no_proxy_and_the_service_go_direct(web, proxy, monkeypatch):
    host = web.host({"/a": GOOD})
    assert finding_of(host.url("/a"), strict=True, allow_networks=["127.0.0.0/8"]).reason == "ok"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (finding_of(host.url("/a")).reason, proxy.seen) == ("ok", [])


def test_a_dead_proxy_is_not_the_links_fault(proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    assert finding_of("http://site.org/a").reason == "our-fault"


def test_a_request_that_cannot_even_start_ends_as_our_fault(web, monkeypatch):
    def out_of_descriptors():
        raise pycurl.error("initializing curl-multi failed")

    monkeypatch.setattr(pycurl, "CurlMulti", out_of_descriptors)
    assert finding_of(web.host().url("/a")).reason == "our-fault"


@pytest.mark.parametrize("code", [pycurl.E_NOT_BUILT_IN, pycurl.E_UNKNOWN_OPTION])
def test_options_that_this_libcurl_lacks_are_left_out(web, monkeypatch, code):
    class Schannel(pycurl.Curl):
        def setopt(self, option, value):
            if option in (pycurl.SSL_EC_CURVES, pycurl.CAPATH):
                raise pycurl.error(code, "")
            super().setopt(option, value)

        def unsetopt(self, option):
            self.setopt(option, None)

    monkeypatch.setattr(pycurl, "Curl", Schannel)
    assert finding_of(web.host({"/a": GOOD}).url("/a")).reason == "ok"
