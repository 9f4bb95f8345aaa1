import pytest
from cryptography.hazmat.primitives.serialization import pkcs7

from mendlink.net.chains import MAX_BYTES, MAX_REQUESTS
from tests.support.checking import finding_of, findings_of
from tests.support.tls import DER, PEM, Certificate, serving
from tests.support.web import Answer, page, redirect

LOOPBACK = {"allow_networks": ["127.0.0.0/8"]}


def published(data):
    return Answer(200, data, {"Content-Type": "application/pkix-cert"})


def site(web, issuer, issuer_at, **options):
    leaf = Certificate("site", issuer, issuer_at, **{"hosts": ["127.0.0.1"]} | options)
    return web.host({f"/{n}": page(str(n)) for n in range(5)}, tls=serving(leaf))


@pytest.mark.parametrize(
    "encode",
    [
        lambda middle, root: middle.der,
        lambda middle, root: middle.pem,
        lambda middle, root: pkcs7.serialize_certificates([root.x509, middle.x509], DER),
        lambda middle, root: pkcs7.serialize_certificates([middle.x509], PEM),
    ],
    ids=["der", "pem", "pkcs7", "pkcs7 in pem"],
)
def test_a_missing_intermediate_is_fetched_once(web, root, encode):
    middle = Certificate("Middle", root)
    authority = web.host({"/ca": published(encode(middle, root))})
    host = site(web, middle, authority.url("/ca"))
    found = findings_of([host.url(f"/{n}") for n in range(5)], retries=0, host_interval=0, **LOOPBACK)
    assert ({finding.reason for finding in found.values()}, authority.asked("/ca")) == ({"ok"}, ["GET"])


def test_two_missing_intermediates_and_a_redirect(web, root):
    authority, upper = web.host(), Certificate("Upper", root)
    lower = Certificate("Lower", upper, authority.url("/old"))
    authority.routes |= {"/lower": published(lower.der), "/old": redirect("/upper"), "/upper": published(upper.der)}
    assert finding_of(site(web, lower, authority.url("/lower")).url("/1"), **LOOPBACK).reason == "ok"


@pytest.mark.parametrize(
    "flaw", ["own root", "root in other case", "unknown root", "forged", "no authority", "expired"]
)
def test_a_fetched_certificate_is_never_a_trust_anchor(web, root, flaw):
    authority, stranger = web.host(), Certificate("Stranger")
    issuer = {
        "own root": stranger,
        "root in other case": Certificate("Stranger", issuer_name="STRANGER"),
        "unknown root": Certificate("Middle", stranger, authority.url("/root")),
        "forged": Certificate("Middle", stranger, issuer_name="Root"),
        "no authority": Certificate("Middle", root, hosts=["other.org"]),
        "expired": Certificate("Middle", root, days=-1),
    }[flaw]
    authority.routes |= {"/ca": published(issuer.der), "/root": published(stranger.der)}
    host = site(web, issuer, authority.url("/ca"))
    assert finding_of(host.url("/1"), **LOOPBACK).reason == "tls-untrusted"
    assert (host.seen, authority.asked("/ca")) == ([], ["GET"])


def test_libcurl_refuses_such_an_anchor_too(web, root, monkeypatch):
    middle = Certificate("Middle", Certificate("Stranger"))
    monkeypatch.setattr("mendlink.net.certificates.ChainBuilder.intermediates", lambda *_: middle.pem)
    host = site(web, middle, web.host({"/ca": published(middle.der)}).url("/ca"))
    assert finding_of(host.url("/1"), **LOOPBACK).reason == "tls-untrusted"


@pytest.mark.parametrize("flaw", [{"hosts": ["other.org"]}, {"days": -1}])
def test_the_hosts_own_certificate_is_still_verified(web, root, flaw):
    middle = Certificate("Middle", root)
    host = site(web, middle, web.host({"/ca": published(middle.der)}).url("/ca"), **flaw)
    assert (finding_of(host.url("/1"), **LOOPBACK).verdict, host.seen) == ("unreachable", [])


def test_an_intermediate_serves_only_the_host_that_named_it(web, root):
    middle = Certificate("Middle", root)
    silent = site(web, middle, None)
    host = site(web, middle, web.host({"/ca": published(middle.der)}).url("/ca"))
    host.routes["/away"] = redirect(silent.url("/1"))
    finding = finding_of(host.url("/away"), **LOOPBACK)
    assert (finding.reason, len(finding.redirects)) == ("tls-untrusted", 1)


def test_the_issuers_address_is_guarded_as_a_strangers_link(web, root):
    middle = Certificate("Middle", root)
    authority = web.host({"/ca": published(middle.der)})
    assert finding_of(site(web, middle, authority.url("/ca")).url("/1")).reason == "tls-untrusted"
    assert authority.seen == []


@pytest.mark.parametrize("answer", ["too large", "no certificate", "endless", "missing"])
def test_what_is_fetched_is_bounded(web, root, answer):
    middle = Certificate("Middle", root)
    answers = {
        "too large": published(middle.pem + b"\n" * MAX_BYTES),
        "no certificate": published(middle.der[:99]),
        "endless": lambda request: published(Certificate("Next", middle, authority.url(request.path + "x")).der),
        "missing": 404,
    }
    authority = web.host(otherwise=answers[answer])
    assert finding_of(site(web, middle, authority.url("/ca")).url("/1"), **LOOPBACK).reason == "tls-untrusted"
    assert len(authority.seen) == (MAX_REQUESTS if answer == "endless" else 1)
