import pytest

from mendlink import urls
from mendlink.model import Reason
from mendlink.urls.typos import with_scheme_corrected

APPLICATIONS = """slack vscode ftp ftps sftp tftp ssh rtsp smtp pptp sstp shttp hxxp hxxps hdfs itms git+https
x-safari-https tel matrix maps mqtt gmail http+unix"""
MISTYPED = {
    "https://": "hhttps:// htps:// ttps:// htttps:// httpss:// httsp:// hppts:// htpps:// Htps:// httpd:// lhttps://"
    " https// https;// https::// https//: https:/ https: :// https://https:// http://https:// https://https//"
    " httpshttps://",
    "http://": "htp:// hhttp:// ttp:// htttp:// htpt:// http// https://http://",
}


@pytest.mark.parametrize(("meant", "start"), [(meant, one) for meant, all in MISTYPED.items() for one in all.split()])
def test_a_mistyped_web_scheme_is_invalid(meant, start):
    finding = urls.resolve(f"{start}h.example/a").finding
    assert finding.reason is Reason.INVALID_URL
    assert f" {meant}h.example/a " in finding.detail


@pytest.mark.parametrize("scheme", APPLICATIONS.split())
def test_an_application_s_scheme_is_skipped(scheme):
    assert urls.resolve(f"{scheme}://ann@open").finding.reason is Reason.OTHER_SCHEME


def test_missing_slashes_are_read_as_a_browser_reads_them():
    assert urls.resolve("http:/h.example/a").url == "http://h.example/a"
    assert urls.resolve("http:/h.example/a", "https://site.example/").url == "http://h.example/a"
    assert urls.resolve("http:/h.example/a", "http://site.example/").url == "http://site.example/h.example/a"
    assert urls.resolve("https:///h.example/a").url == "https://h.example/a"


@pytest.mark.parametrize(
    "written", ["http/client.md", "https://h.example/https://a.example", "http://http:8080/", "//h.example/", "http.md"]
)
def test_what_only_looks_like_a_typo_is_left(written):
    assert with_scheme_corrected(written) is None


@pytest.mark.parametrize("start", ["malito:", "maito:", "mail:", "email:", "http://mailto:"])
def test_a_mistyped_mailto_is_invalid(start):
    assert with_scheme_corrected(f"{start}ann@h.example") == "mailto:ann@h.example"
