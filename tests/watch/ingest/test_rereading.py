import pytest

from mendlink.store.queries import sweeps
from mendlink.watch.decisions import ask_to_reread
from mendlink.watch.health import is_being_read
from tests.support.outages import EditableSite, report_of
from tests.support.watching import eventually


@pytest.fixture
def dead(web):
    return web.host(address="127.0.0.2").url("/gone")


@pytest.fixture
def own(web, dead):
    return EditableSite(web, {"/": ["/p1", "/p2", "/p3"], "/p1": [dead], "/p2": [dead], "/p3": []})


def check_again(watch, site, url):
    ask_to_reread(watch.service, site, [watch.links(site)[url].key])
    with watch.working():
        eventually(lambda: not watch.read(is_being_read, site))


def test_only_the_pages_of_the_link_are_read_again(watch, own, dead):
    site = watch.add(own.url())
    watch.sweep(site)
    own.pages["/p1"] = []
    check_again(watch, site, dead)
    assert report_of(watch, site)[dead][1] == [own.url("/p2")]
    assert (own.host.asked("/p3"), watch.read(sweeps.sweep_count, site)) == (["GET"], 1)
    own.pages["/p2"] = []
    check_again(watch, site, dead)
    assert dead not in watch.links(site) and watch.sweep(site).removed == 0


@pytest.mark.parametrize("outage", ["notice", "notice in the template", "503"])
def test_an_outage_takes_no_link_out(watch, own, dead, outage):
    site = watch.add(own.url())
    watch.sweep(site)
    before, own.outage = report_of(watch, site), outage
    check_again(watch, site, dead)
    assert report_of(watch, site) == before


def test_a_page_that_has_gone_is_left_to_a_sweep(watch, own, dead):
    site = watch.add(own.url())
    watch.sweep(site)
    del own.pages["/p1"]
    check_again(watch, site, dead)
    assert report_of(watch, site)[dead][1] == [own.url("/p2")] and watch.read(sweeps.sweep_count, site) == 2


def test_a_link_in_a_file_is_checked_by_a_sweep(watch, write):
    write({"docs/a.md": "[x](x.md)"})
    site = watch.add("docs")
    watch.sweep(site)
    write({"docs/a.md": "Mended."})
    check_again(watch, site, *watch.links(site))
    assert not watch.links(site)
