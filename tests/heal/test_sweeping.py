from mendlink import WSGIMiddleware
from tests.support.watching import Watch
from tests.support.wayback import Wayback


def test_sweeps_alone_find_the_snapshot_that_a_page_is_mended_with(site, web):
    gone, archive = web.host({}).url("/gone"), Wayback(web)
    archive.add(gone, "20150601")
    site.watch.push(site.site, "post", links=[gone])
    sweeper = Watch(site.db, archive=True, **archive.settings)
    with sweeper.service:
        sweeper.kill(site.site)
    remedy = site.heal(WSGIMiddleware, None)._healer.knowledge.mends.remedy(gone, None)
    assert remedy.url == f"{archive.url}/20150601000000/{gone}"
