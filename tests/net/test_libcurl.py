import ssl
import warnings

from tests.support.checking import finding_of
from tests.support.tls import Certificate, WithoutSecureRenegotiation, serving
from tests.support.web import Answer, page


def reason_of(url):
    return finding_of(url, retries=0, soft_404=False).reason


def test_a_server_without_secure_renegotiation(web, root):
    answer = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: image/png\r\n\r\n"
    url = web.host(tls=WithoutSecureRenegotiation(root, answer)).url("/a")
    assert reason_of(url) == "ok"
    assert reason_of(web.host(tls=WithoutSecureRenegotiation(Certificate("X"), answer)).url("/a")) == "tls-untrusted"


def test_a_body_that_ends_without_close_notify_is_whole_unless_its_length_says_otherwise(web, root):
    body = page().encode()
    routes = {
        "/whole": lambda _: Answer(200, [body]),
        "/cut": b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n" + body,
    }
    host = web.host(routes, tls=serving(Certificate("site", root, hosts=["127.0.0.1"])))
    assert reason_of(host.url("/whole#gone")) == "missing-anchor"
    assert reason_of(host.url("/cut#gone")) == "unseen-anchor"


def test_tls_1_1_is_refused_as_browsers_do(web, root):
    context = serving(Certificate("site", root, hosts=["127.0.0.1"]))
    context.set_ciphers("ALL:@SECLEVEL=0")
    with warnings.catch_warnings(action="ignore"):
        context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1_1
    assert reason_of(web.host({"/a": page()}, tls=context).url("/a")) == "tls"
