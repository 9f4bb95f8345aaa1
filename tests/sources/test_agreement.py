"""One site gets the same verdicts as sources, as a built folder and over HTTP."""

import pytest

import mendlink
from tests.support.web import Answer, page, redirect

FINE = ["/guide/", "/guide", "guide/#tides", "/guide/index.html", "/boat.txt", "#home", "/guide/#top"]
FINE += ["/moved/", "/moved/#tides", "/twice/", "/old/guide/"]
GONE = ["/gone/", "/Guide/", "/guide/#ropes", "/gone.txt", "#away", "/astray/", "/moved/#knots", "/old/gone/", "/loop/"]
FINE += ["/stub.html", "/stub.html#tides", "/app.html", "/far/0/"]
GONE += ["/stub.html#knots", "/lost.html", "/ping.html"]
UNSURE = ["/app.html#settings"]
LINKS = FINE + GONE + UNSURE
REFRESHES = {"stub.html": "guide/", "lost.html": "/nowhere/", "ping.html": "pong.html", "pong.html": "ping.html"}
STATIC = {name: f'<meta http-equiv="refresh" content="0; url={to}">' for name, to in REFRESHES.items()}
STATIC["app.html"] = '<!doctype html><title>App</title><div id="root"></div><script>start()</script>'
MOVES = {"/moved/": "/guide/", "/twice/": "/moved/", "/astray/": "/nowhere/", "/loop/": "/loop/"}
MOVES |= {f"/far/{hop}/": f"/far/{hop + 1}/" for hop in range(15)} | {"/far/15/": "/guide/"}
RULES = "".join(f"{old} {new} 301\n" for old, new in MOVES.items()) + "/old/* /:splat 301\n"
HOME = page("Home", '<h2 id="home">Home</h2>' + "".join(f'<a href="{link}">A page</a> ' for link in LINKS))
GUIDE = page("Guide", '<h2 id="tides">Tides</h2>')


@pytest.fixture(params=["sources", "built", "served"])
def report(request, write, web):
    if request.param == "served":
        routes = {"/": HOME, "/guide/": GUIDE, "/guide/index.html": GUIDE, "/boat.txt": Answer(body="A boat")}
        routes |= {f"/{name}": text for name, text in STATIC.items()}
        moves = MOVES | {"/guide": "/guide/", "/old/guide/": "/guide/", "/old/gone/": "/gone/"}
        return mendlink.check(web.host(routes | {old: redirect(new, 301) for old, new in moves.items()}).url())
    if request.param == "built":
        write({"index.html": HOME, "guide/index.html": GUIDE, "boat.txt": "A boat", "_redirects": RULES} | STATIC)
    else:
        write(
            {"mkdocs.yml": "site_name: x", "docs/guide.md": "## Tides", "docs/boat.txt": "", "docs/_redirects": RULES}
        )
        write({"docs/index.md": "## Home\n" + " ".join(f"[A page]({link})" for link in LINKS)})
        write({f"docs/{name}": text for name, text in STATIC.items()})
    return mendlink.check(offline=True)


def test_the_verdicts_are_the_same(report):
    verdicts = {found.written: link.verdict for link in report.links for found in link.occurrences}
    expected = dict.fromkeys(FINE, "ok") | dict.fromkeys(GONE, "broken") | dict.fromkeys(UNSURE, "unverified")
    assert {link: verdicts[link] for link in LINKS} == expected
