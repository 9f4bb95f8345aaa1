"""What failures rest on, and which have a second sign."""

import pytest

from mendlink import Basis, Reason, Standing
from mendlink.judge.comparison import second_signs
from mendlink.judge.mending import why_withheld, with_history
from mendlink.model import Finding
from tests.support.checking import finding_of, report_of
from tests.support.web import page, redirect

HOME, FOR_SALE = page("Welcome"), "<title>tides.com is for sale</title><p>Make an offer."
WORDLESS = page("Harbour", "<p>Why not look at our boats, or write to us?</p>")


def evidence(host, path="/a"):
    finding = finding_of(host.url(path))
    return finding.reason, finding.basis, bool(finding.second_sign)


@pytest.mark.parametrize(
    ("routes", "otherwise", "expected"),
    [
        ({"/": HOME}, 404, ("not-found", "proof", False)),
        ({"/": HOME}, 500, ("server-error", "proof", False)),
        ({}, 500, ("server-error", "vantage", False)),
        ({"/": HOME}, page("Page not found", "<p>No such page."), ("soft-404", "inference", True)),
        ({"/": HOME}, WORDLESS, ("soft-404", "inference", False)),
        ({}, WORDLESS, ("possible-soft-404", None, False)),
        ({"/": HOME}, redirect("/"), ("soft-404", "inference", False)),
        ({}, FOR_SALE, ("parked", "inference", True)),
        ({"/a": FOR_SALE}, 404, ("parked", "inference", False)),
        ({"/": HOME, "/a": FOR_SALE}, 404, ("ok", None, False)),
        ({"/a": "<title>FAQ</title><h1>server.crt has expired</h1><p>Make a new one."}, 404, ("ok", None, False)),
    ],
)
def test_the_basis_of_a_finding(web, routes, otherwise, expected):
    assert evidence(web.host(routes, otherwise)) == expected


def test_a_living_page_of_the_same_folder_is_a_second_sign(web, write):
    host = web.host({"/": HOME, "/docs/tides": page("Tides")}, redirect("/"))
    write({"a.txt": f"{host.url('/docs/tides')}\n{host.url('/docs/knots')}"})
    (link,) = report_of("a.txt").failures
    assert "/docs/tides" in link.second_sign


def test_a_domain_that_has_not_resolved_for_days_while_others_do_is_proof():
    lapsed, fine = Finding(Reason.DNS), Finding(Reason.OK, status=200)
    findings = {"https://tides.org/": lapsed, "https://wiki.corp/": lapsed}
    assert second_signs(findings | {"http://127.0.0.1/": fine}) == {}
    ((link, finding),) = second_signs(findings | {"https://knots.org/": fine}).items()
    assert link == "https://tides.org/"
    assert with_history(finding, Standing.FAILING).basis is Basis.VANTAGE
    assert why_withheld(finding, Standing.FAILING)
    assert with_history(finding, Standing.DEAD).basis is Basis.PROOF
