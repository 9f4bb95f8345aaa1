"""Links are checked once for all, and yet no site learns anything of another."""

from mendlink.settings.check import HostSettings
from mendlink.store.queries import views
from mendlink.store.records import IgnoreKind
from mendlink.watch import decisions, sites
from mendlink.watch.scheduling.recording import record
from tests.support.watching import DAY
from tests.support.web import page


def behind_a_password(request):
    return page("Home", '<a href="/inner">in</a>') if "authorization" in request.headers else 401


def test_one_request_serves_all_who_cite_a_link(watch, web):
    host = web.host({"/a": 200})
    ours, theirs = watch.citing(host.url("/a")), watch.citing(host.url("/a"), org="other")
    watch.sweep(ours)
    latecomer = watch.citing(host.url("/a"), org="third")
    watch.sweep(theirs), watch.sweep(latecomer)
    assert host.asked("/a") == ["HEAD"]
    assert watch.states(ours) == watch.states(theirs) == watch.states(latecomer) == {host.url("/a"): "healthy"}


def test_a_latecomer_sees_no_history_from_before_it_cited_the_link(watch, web):
    url = web.host().url("/a")
    ours = watch.citing(url, url + "-only-ours")
    watch.kill(ours)
    before = watch.clock.now()
    theirs = watch.citing(url, org="other")
    assert watch.states(theirs) == {url: "failing"}
    assert [check.at >= before for check in watch.read(views.history, watch.links(theirs)[url])] == [True]
    assert watch.read(views.find_link, theirs, watch.links(ours)[url + "-only-ours"].key) is None


def test_a_stale_finding_is_not_lent(watch, web):
    url = web.host().url("/a")
    watch.sweep(watch.citing(url))
    watch.later(DAY / 2)
    assert watch.states(watch.citing(url, org="other")) == {url: "pending"}


def test_decisions_and_accepted_statuses_are_one_sites_alone(watch, web):
    host = web.host({"/picky": 403})
    urls = [host.url(path) for path in ("/fine", "/ignored", "/picky")]
    ours = watch.citing(*urls, hosts={"127.0.0.1": HostSettings(accept=(403,))})
    theirs = watch.citing(*urls, name="other")
    decisions.mark_fine(watch.service, ours, [watch.links(ours)[urls[0]].key])
    decisions.ignore(watch.service, ours, IgnoreKind.LINK, [urls[1]])
    watch.sweep(ours), watch.sweep(theirs)
    latecomer = watch.citing(*urls, name="third")
    assert [watch.states(ours)[url] for url in urls] == ["fine", "ignored", "healthy"]
    for site in theirs, latecomer:
        assert [watch.states(site)[url] for url in urls] == ["failing", "failing", "unverified"]
    assert watch.read(views.history, watch.links(ours)[urls[1]]) == []


def test_what_a_sites_credentials_show_is_its_alone(watch, web):
    own = web.host(otherwise=behind_a_password)
    ours = watch.add(own.url().replace("//", "//ann:sesame@"))
    assert "sesame" not in str(ours.sources)
    watch.sweep(ours)
    theirs = watch.citing(own.url("/inner"), org="other")
    watch.sweep(theirs)
    watch.sweep(ours, everything=True)
    assert watch.states(ours) == {own.url("/inner"): "healthy"}
    assert watch.states(theirs) == {own.url("/inner"): "unverified"}


def test_the_services_own_credentials_go_to_no_site(watching, web):
    own = web.host(otherwise=behind_a_password)
    watch = watching(basic_auth="ann:sesame", hosts={"127.0.0.1": HostSettings(headers={"Authorization": "x"})})
    watch.sweep(watch.add(own.url())), watch.sweep(watch.citing(own.url("/inner"), name="other"))
    assert own.seen and not any("authorization" in request.headers for request in own.seen)


def test_a_site_with_outbound_off_is_told_nothing_that_others_found(watch, web):
    url = web.host().url("/a")
    quiet = watch.citing(url, outbound=False)
    watch.sweep(watch.citing(url, org="other"))
    link = watch.links(quiet)[url]
    assert (link.state, link.finding, watch.read(views.history, link)) == ("skipped", None, [])


def test_removing_a_site_leaves_the_others_whole(watch, web):
    url = web.host().url("/a")
    ours, theirs = watch.citing(url), watch.citing(url, org="other")
    watch.sweep(ours)
    sites.remove_site(watch.service, ours)
    assert (watch.fresh(ours), watch.links(ours), watch.states(theirs)) == (None, {}, {url: "failing"})


def test_checks_that_overlap_count_once(watching, web):
    watch, url = watching(confirm_after=0), web.host().url("/a")
    site = watch.citing(url)
    begun = watch.clock.now()
    watch.sweep(site)
    link = watch.links(site)[url]
    with watch.service.writing() as db:  # A worker that was frozen wakes up with its finding.
        record(db, watch.service, {link.subject: link.finding}, begun)
    assert watch.links(site)[url].history.failures == 1
