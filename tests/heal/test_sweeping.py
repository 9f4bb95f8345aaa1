import pytest

from mendlink import WSGIMiddleware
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
    remedy = site.heal(WSGIMiddleware, None)._healer.snapshot.mends.remedy(gone, None)
    assert remedy.url == f"{archive.url}/20150601000000/{gone}"


@pytest.mark.parametrize(("cookies", "titles"), [((), ["Salaries"]), (("staff=1",), [])])
def test_what_a_sweep_read_by_signing_in_is_suggested_to_nobody(site, web, cookies, titles):
    host = web.host({"/": page("Salaries", '<a href="/">home</a>')})
    site.watch.sweep(site.watch.add(host.url("/"), name="intranet", cookies=cookies))
    catalogue = site.heal(WSGIMiddleware, None, site="intranet")._healer.snapshot.catalogue
    assert [each.title for each in catalogue.pages] == titles
