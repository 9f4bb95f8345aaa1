import threading

import pytest

from mendlink.heal.rewrite.mends import Mends
from mendlink.heal.site_address import SiteAddress
from mendlink.store.queries import views
from mendlink.watch import foreground, sites
from tests.support.keywords import article, vocabulary
from tests.support.watching import DAY, eventually
from tests.support.web import Answer, redirect


def harbour(web, *paths):
    home = "<title>Harbour</title>" + "".join(f'<a href="{path}">Tide tables explained</a>' for path in paths)
    return web.host({"/": home} | {path: article("Tide tables explained", vocabulary(path)) for path in paths}, 404)


def citing(watch, url):
    site = watch.add(base_url="https://docs.localhost/")
    watch.push(site, "post", url="/post", body=f'<a href="{url}">here</a> <a href="{url}">Tide tables explained</a>')
    return site


def test_likely_homes_are_kept_for_a_person_and_healing_leaves_the_link_alone(watch, web):
    host = harbour(web, "/north/tide-tables-explained", "/south/tide-tables-explained")
    url = host.url("/old/tide-tables-explained")
    watch.kill(site := citing(watch, url))
    link, address = watch.links(site)[url], SiteAddress.of(site)
    assert sorted(link.candidates) == [host.url(f"/{side}/tide-tables-explained") for side in ("north", "south")]
    assert link.proposed is None and not link.awaits_lookup
    assert Mends(address, watch.read(views.dead_links, site)).remedy(address.key_of(url), None) is None
    assert sum(request.path.startswith("/north") for request in host.seen) == 1
    host.routes["/old/tide-tables-explained"] = "Back"
    watch.sweep(site, everything=True)
    assert watch.links(site)[url].candidates is None


def test_a_sure_home_is_proposed(watch, web):
    host = harbour(web, "/new/tide-tables-explained")
    url = host.url("/tide-tables-explained")
    watch.kill(site := citing(watch, url))
    assert watch.links(site)[url].proposed == host.url("/new/tide-tables-explained")


def test_a_search_does_not_follow_a_site_to_an_address_that_the_guard_refuses(watching, web):
    refused = web.host(otherwise="Harbour", address="127.0.0.2")
    host = web.host({"/": redirect(refused.url("/"))}, 404)
    url = host.url("/old/tide-tables-explained")
    watch = watching(allow_networks=("127.0.0.1/32",))
    watch.kill(site := citing(watch, url))
    assert watch.links(site)[url].looked_up_at and "/" in [request.path for request in host.seen]
    assert refused.seen == []


@pytest.fixture
def stalled(watch, web):
    """A site with a link that is about to die, on a host whose home page does not answer until it is told."""
    host, asked, go_on = harbour(web, "/new/tide-tables-explained"), threading.Event(), threading.Event()
    home, url = host.routes["/"], host.url("/old/tide-tables-explained")
    watch.sweep(site := citing(watch, url))
    host.routes["/"] = lambda _: (asked.set(), go_on.wait(60), Answer(body=home))[-1]
    watch.later(DAY)
    yield site, url, host, asked, go_on
    go_on.set()


def test_a_long_search_keeps_its_lease_and_hands_it_back_at_shutdown(watch, stalled):
    site, url, _, asked, _ = stalled
    with watch.working():
        assert asked.wait(60)
        watch.later(400)
        eventually(lambda: watch.links(site)[url].remedy_due_at > watch.clock.now() + 400)
    link = watch.links(site)[url]
    assert link.awaits_lookup and link.remedy_due_at <= watch.clock.now()


def test_a_search_ends_when_outbound_checking_is_turned_off(watch, stalled, web):
    site, _, host, asked, go_on = stalled
    other = harbour(web).url("/gone")
    with watch.working():
        assert asked.wait(60)
        sites.edit_site(watch.service, site, outbound=False)
        behind = watch.citing(other, name="behind", confirm_after=0, failing_every=1)
        eventually(lambda: watch.links(behind)[other].looked_up_at, 25)
        go_on.set()
    assert not any(request.path.startswith("/new") for request in host.seen)


def test_a_sweep_does_not_wait_for_a_long_search(watch, stalled, monkeypatch):
    site, url, *_ = stalled
    monkeypatch.setattr(foreground, "LAST_LOOKUP_SECONDS", 0.5)
    assert watch.sweep(site).state == "completed"
    assert watch.links(site)[url].awaits_lookup
