import pytest

from mendlink.model import MendlinkError
from mendlink.store.queries import views
from mendlink.store.records import IgnoreKind
from mendlink.watch import decisions
from mendlink.watch.ingest.pushing import withdraw_documents
from mendlink.watch.reports import site_report
from tests.support.watching import DAY
from tests.support.web import redirect

URLS = ["https://a.localhost/x?q=1", "https://docs.a.localhost/y", "https://ba.localhost/x"]


@pytest.mark.parametrize(
    ("kind", "value", "ignored"),
    [
        ("link", "HTTPS://A.localhost/x?q=1", URLS[:1]),
        ("host", "A.localhost", URLS[:2]),
        ("pattern", "https://*/x", URLS[2:]),
        ("pattern", "x?q", URLS[:1]),
    ],
)
def test_ignoring_holds_for_present_and_future_links_until_it_is_undone(watch, kind, value, ignored):
    site = watch.citing(*URLS[::2])
    [rule], _ = decisions.ignore(watch.service, site, IgnoreKind(kind), [value], "paywalled", "ann")
    watch.push(site, "another", links=URLS[1:2])
    links = [link for link in watch.links(site).values() if link.state == "ignored"]
    assert {link.url for link in links} == set(ignored)
    assert all(link.due_at is None and "paywalled" in link.shown.detail for link in links)
    decisions.unignore(watch.service, site, rule.key)
    assert all(link.state == "pending" and link.due_at for link in watch.links(site).values())


def test_a_link_marked_fine_fails_nothing_even_after_its_page_was_away(watch, web):
    url = web.host().url("/a")
    site = watch.citing(url)
    watch.kill(site)
    key = watch.links(site)[url].key
    assert decisions.mark_fine(watch.service, site, [key, b"unknown"], "works in a browser") == 1
    withdraw_documents(watch.service, site, ["post"])
    watch.push(site, "post", links=[url])
    watch.sweep(site, everything=True)
    report = site_report(watch.service, site, everything=True)
    assert (report.exit_code, report.links[0].standing, watch.read(views.dead_links, site)) == (0, "healthy", [])
    decisions.unmark_fine(watch.service, site, [key])
    assert watch.states(site) == {url: "dead"}


def test_check_now_is_due_at_once(watch, web):
    host = web.host(otherwise=200)
    site = watch.citing(host.url("/a"), host.url("/b"))
    watch.sweep(site)
    decisions.check_now(watch.service, site, [watch.links(site)[host.url("/b")].key])
    watch.sweep(site)
    assert (len(host.asked("/a")), len(host.asked("/b"))) == (1, 2)


def test_a_dead_link_with_a_replacement_is_checked_monthly(watch, web):
    url = web.host().url("/a")
    site = watch.citing(url)
    watch.kill(site)
    revision, key = watch.fresh(site).mends_revision, watch.links(site)[url].key
    decisions.set_replacement(watch.service, site, key, "https://new.localhost/a")
    [mend] = watch.read(views.dead_links, site)
    assert (mend.link.replacement, mend.link.due_at) == ("https://new.localhost/a", mend.link.checked_at + 30 * DAY)
    assert watch.fresh(site).mends_revision > revision
    for bad in "javascript:alert(1)", "/relative", "https://ann:sesame@new.localhost/":
        with pytest.raises(MendlinkError, match="a replacement must be"):
            decisions.set_replacement(watch.service, site, key, bad)


def test_the_ignore_list_holds_for_the_target_of_a_redirect_and_for_that_site_alone(watch, web):
    target = web.host()
    url = web.host({"/a": redirect(target.url("/gone"))}).url("/a")
    site, other = watch.citing(url), watch.citing(url, name="other")
    [rule], _ = decisions.ignore(watch.service, site, IgnoreKind.PATTERN, [f"{target.origin}/*"])
    watch.sweep(site)
    assert (watch.states(site), watch.states(other)) == ({url: "ignored"}, {url: "failing"})
    target.seen.clear()
    watch.sweep(site, everything=True)
    assert (watch.states(site), target.seen) == ({url: "ignored"}, [])
    decisions.unignore(watch.service, site, rule.key)
    watch.sweep(site)
    assert watch.states(site) == {url: "failing"}
