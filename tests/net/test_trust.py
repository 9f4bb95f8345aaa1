import ssl

import pytest
import trustme

import mendlink
from tests.support.checking import finding_of
from tests.support.fixing import plan
from tests.support.watching import DAY, Watch
from tests.support.wayback import Wayback
from tests.support.web import page


def secure_link(web, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    host = web.host({"/a": page()}, tls=context)
    return host.url("/a"), host


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR"])
def test_the_usual_variables_add_an_authority(web, write, tmp_path, monkeypatch, variable):
    authority = trustme.CA()
    damaged = b"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
    write({"certs/ours.pem": damaged + authority.cert_pem.bytes().replace(b"\n", b"\r\n")})
    monkeypatch.setenv(variable, str(tmp_path / ("certs" if variable == "SSL_CERT_DIR" else "certs/ours.pem")))
    assert finding_of(secure_link(web, authority)[0]).reason == "ok"
    assert finding_of(secure_link(web, trustme.CA())[0]).reason == "tls-untrusted"


def test_the_systems_store_is_trusted(web, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "system.crt")
    monkeypatch.setattr("mendlink.net.trust.SYSTEM_FILES", (str(tmp_path / "system.crt"),))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "none"))
    assert finding_of(secure_link(web, authority)[0]).reason == "ok"


def test_one_unknown_issuer_on_many_hosts_is_our_outage(web, write, monkeypatch):
    monkeypatch.setenv("MENDLINK_CONFIRM_AFTER", "0")
    proxy, archive = trustme.CA(organization_name="Harbour Proxy"), Wayback(web)
    links, hosts = zip(*(secure_link(web, proxy) for _ in range(3)), strict=True)
    for link in links:
        archive.add(link, "20080710")
    write({"a.txt": "\n".join(links)})
    for _ in range(3):
        report = mendlink.check(retries=0, host_interval=0)
    assert {(link.basis, link.standing) for link in report.links} == {("vantage", "failing")}
    assert "Harbour Proxy" in report.problems[0].message and "SSL_CERT_FILE" in report.problems[0].message
    assert plan(*archive.flags)["changes"] == []
    assert not any(host.seen for host in hosts)


def test_the_service_records_nothing_behind_such_a_proxy(web, tmp_path):
    proxy, watch = trustme.CA(), Watch(f"sqlite:///{tmp_path}/db")
    site = watch.citing(*(secure_link(web, proxy)[0] for _ in range(3)))
    for _ in range(3):
        sweep = watch.sweep(site)
        watch.later(DAY)
    states = set(watch.states(site).values())
    watch.service.close()
    assert states == {"pending"} and "intercepts TLS" in sweep.error


def test_hosts_with_issuers_of_their_own_fail_on_their_own(web, write):
    write({"a.txt": "\n".join(secure_link(web, trustme.CA())[0] for _ in range(3))})
    report = mendlink.check(retries=0, host_interval=0)
    assert (len(report.failures), report.problems) == (3, ())
