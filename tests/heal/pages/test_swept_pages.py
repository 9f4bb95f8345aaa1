import pytest

from mendlink import WSGIMiddleware
from tests.support.healing import get, no_pages, offered
from tests.support.watching import Watch
from tests.support.wayback import Wayback
from tests.support.web import page


def test_sweeps_alone_find_the_snapshot_that_a_page_is_mended_with(site, web):
    gone, archive = web.host({}).url("/gone"), Wayback(web)
    archive.add(gone, "20150601")
    site.watch.push(site.site, "post", links=[gone])
    sweeper = Watch(site.db, archive=True, **archive.settings)
    with sweeper.service:
        sweeper.kill(site.site)

    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f'<a href="{gone}">a</a>'.encode()]

    assert get(site.heal(WSGIMiddleware, app), "/").text.startswith(f'<a href="{archive.url}/20150601000000/{gone}" ')


@pytest.mark.parametrize(("cookies", "pages"), [((), {"/"}), (("staff=1",), set())])
def test_what_a_sweep_read_by_signing_in_is_suggested_to_nobody(site, web, cookies, pages):
    host = web.host({"/": page("Salaries", '<a href="/">home</a>')})
    site.watch.sweep(site.watch.add(host.url("/"), name="intranet", cookies=cookies))
    assert offered(site.heal(WSGIMiddleware, no_pages, site="intranet"), "/salaries") == pages
