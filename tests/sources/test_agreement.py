"""One site gets the same verdicts as sources, as a built folder and over HTTP."""

import pytest

import mendlink
from tests.support.web import Answer, page, redirect

FINE = ["/guide/", "/guide", "guide/#tides", "/guide/index.html", "/boat.txt", "#home", "/guide/#top"]
FINE += ["/moved/", "/moved/#tides", "/twice/", "/old/guide/"]
GONE = ["/gone/", "/Guide/", "/guide/#ropes", "/gone.txt", "#away", "/astray/", "/moved/#knots", "/old/gone/", "/loop/"]
MOVES = {"/moved/": "/guide/", "/twice/": "/moved/", "/astray/": "/nowhere/", "/loop/": "/loop/"}
RULES = "".join(f"{old} {new} 301\n" for old, new in MOVES.items()) + "/old/* /:splat 301\n"
HOME = page("Home", '<h2 id="home">Home</h2>' + "".join(f'<a href="{link}">A page</a> ' for link in FINE + GONE))
GUIDE = page("Guide", '<h2 id="tides">Tides</h2>')


@pytest.fixture(params=["sources", "built", "served"])
def report(request, write, web):
    if request.param == "served":
        routes = {"/": HOME, "/guide/": GUIDE, "/guide/index.html": GUIDE, "/boat.txt": Answer(body="A boat")}
        moves = MOVES | {"/guide": "/guide/", "/old/guide/": "/guide/", "/old/gone/": "/gone/"}
        return mendlink.check(web.host(routes | {old: redirect(new, 301) for old, new in moves.items()}).url())
    if request.param == "built":
        write({"index.html": HOME, "guide/index.html": GUIDE, "boat.txt": "A boat", "_redirects": RULES})
    else:
        write(
            {"mkdocs.yml": "site_name: x", "docs/guide.md": "## Tides", "docs/boat.txt": "", "docs/_redirects": RULES}
        )
        write({"docs/index.md": "## Home\n" + " ".join(f"[A page]({link})" for link in FINE + GONE)})
    return mendlink.check(offline=True)


def test_the_verdicts_are_the_same(report):
    verdicts = {found.written: link.verdict for link in report.links for found in link.occurrences}
    assert {link: verdicts[link] for link in FINE + GONE} == dict.fromkeys(FINE, "ok") | dict.fromkeys(GONE, "broken")
