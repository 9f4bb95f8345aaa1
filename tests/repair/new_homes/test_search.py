from pathlib import Path

import pytest

from tests.support.articles import edited, new_page, old_page, prose, sitemap
from tests.support.fixing import plan
from tests.support.wayback import Wayback
from tests.support.web import Answer, redirect


@pytest.fixture
def archive(web):
    return Wayback(web)


def outcomes(archive, *links, flags=("--no-cache",), text="this"):
    """For each link: the action and the new address, or the obstacle; with any candidates."""
    Path("2015-06-01-post.md").write_text("".join(f"[{text}]({link})\n\n" for link in links))
    found = plan(*archive.flags, *flags)
    by_url = {each["url"]: each for each in found["changes"] + found["left"]}
    return [by_url[link] for link in links]


def site(web, pages, listed=True):
    host = web.host({"/": new_page("Harbour")} | pages)
    if listed:
        host.routes["/sitemap.xml"] = sitemap(host, pages)
    return host


def test_a_page_is_found_through_the_sitemap_and_compared_with_its_copy(web, archive):
    host = site(web, {"/guide/tides/": new_page("Tides"), "/glossary/tides/": new_page("Tides", prose("short", 12))})
    archive.add(host.url("/docs/tides.html"), "20150601", old_page("Tides"))
    [change] = outcomes(archive, host.url("/docs/tides.html"))
    assert (change["action"], change["new"]) == ("moved", host.url("/guide/tides/"))
    assert "same title and name" in change["detail"] and "% like the archived page" in change["detail"]


def test_a_renamed_page_is_found_by_a_crawl_that_obeys_robots_and_leaves_actions(web, archive):
    links = {"/about/": "About", "/private/": "Private", "/posts/1/delete": "Delete"}
    pages = {"/": new_page("Harbour", links=links), "/about/": new_page("About", links={"/about/team/": "Our crew"})}
    pages |= {"/about/team/": new_page("Our crew"), "/robots.txt": Answer(body="User-agent: *\nDisallow: /private")}
    host = site(web, pages, listed=False)
    archive.add(host.url("/?p=7"), "20150601", old_page("Our crew"))
    assert outcomes(archive, host.url("/?p=7"))[0]["new"] == host.url("/about/team/")
    assert not host.asked("/private/") and not host.asked("/posts/1/delete")


def test_a_feed_stands_in_for_a_sitemap(web, archive):
    host = site(
        web, {"/": '<link rel=alternate href="/feed.xml">' + new_page("Harbour"), "/b/tides": new_page("Tides")}, False
    )
    feed = f"<rss><channel><item><link>{host.url('/b/tides')}</link></item></channel></rss>"
    host.routes["/feed.xml"] = Answer(body=feed, headers={"Content-Type": "application/rss+xml"})
    archive.add(host.url("/a/tides"), "20150601", old_page("Tides"))
    assert outcomes(archive, host.url("/a/tides"))[0]["new"] == host.url("/b/tides")


def test_a_pattern_that_siblings_prove_mends_the_rest_without_a_crawl(web, archive):
    names = [f"post-{prose(n, 1)}" for n in range(30)]
    pages = {f"/blog/{name}/": new_page(name) for name in names}
    pages |= {f"/2015/0{n + 1}/{names[n]}.html": redirect(f"/blog/{names[n]}/", 301) for n in range(2)}
    host = site(web, pages, listed=False)
    links = [host.url(f"/2015/0{n % 9 + 1}/{name}.html") for n, name in enumerate(names)]
    Path("working.md").write_text(f"<{links[0]}> <{links[1]}>")
    assert [each["new"] for each in outcomes(archive, *links[2:])] == [host.url(f"/blog/{name}/") for name in names[2:]]
    assert not host.asked("/sitemap.xml")


def test_a_site_that_has_moved_to_another_domain(web, archive):
    new = site(web, {"/guide/tides/": new_page("Tides")})
    old = web.host({"/": redirect(new.url("/"), 301)}, address="127.0.0.2")
    archive.add(old.url("/tides.html"), "20150601", old_page("Tides"))
    assert outcomes(archive, old.url("/tides.html"))[0]["new"] == new.url("/guide/tides/")


@pytest.mark.parametrize(
    ("dead", "live"),
    [
        ("/docs/v1/tides/", ["/docs/v2/tides/"]),
        ("/en/a/tides/", ["/de/b/tides/"]),
        ("/a/tides/", ["/b/tides/", "/c/tides/"]),
    ],
)
def test_another_edition_or_one_of_two_copies_is_only_a_candidate(web, archive, dead, live):
    host = site(web, {path: new_page("Tides") for path in live})
    archive.add(host.url(dead), "20150601", old_page("Tides"))
    [change] = outcomes(archive, host.url(dead))
    assert change["action"] == "archived" and sorted(change["candidates"]) == list(map(host.url, live))


@pytest.mark.parametrize(
    ("dead", "live", "now"),
    [
        ("/old/neap-tides", "/new/spring-tides", new_page("Spring tides", edited(prose("Neap tides")))),
        ("/2015/03/neap-tides", "/tag/neap-tides/", new_page("Neap tides")),
        ("/2015/03/neap-tides", "/2019/03/neap-tides", new_page("Neap tides")),
        ("/python2/neap-tides", "/python3/neap-tides", new_page("Neap tides")),
        ("/a/neap-tides", "/b/neap-tides", new_page("Neap tides", "Casino jackpots. " + prose("Neap tides"))),
        ("/a/neap-tides", "/share/Zk9fQ2x7Lm4Pq8Rt1Vw5/neap-tides", new_page("Neap tides")),
    ],
)
def test_what_only_resembles_the_page_is_no_new_home(web, archive, dead, live, now):
    host = site(web, {live: now})
    archive.add(host.url(dead), "20150601", old_page("Neap tides"))
    assert outcomes(archive, host.url(dead))[0]["action"] == "archived"


@pytest.mark.parametrize("live", ["/gadget/getting-started/", "/ja/widget/getting-started/"])
def test_without_a_copy_a_namesake_in_another_section_or_language_is_not_sure(web, archive, live):
    host = site(web, {live: new_page("Getting started")})
    [left] = outcomes(archive, host.url("/widget/getting-started/"), text="Getting started")
    assert left["candidates"] == [host.url(live)]


@pytest.mark.parametrize("robots", [Answer(body="User-agent: *\nDisallow: /private"), 503])
def test_robots_txt_holds_for_redirects_and_forbids_all_while_it_fails(web, archive, robots):
    host = site(web, {"/b/tides": redirect("/private/tides", 301), "/robots.txt": robots})
    outcomes(archive, host.url("/a/tides"))
    assert not host.asked("/private/tides") and bool(host.asked("/b/tides")) == (robots != 503)


def test_a_similar_page_that_was_always_there_is_no_new_home(web, archive):
    text = prose("install")
    host = site(web, {"/mac/install/": new_page("Install", edited(text))})
    archive.add(host.url("/linux/install/"), "20150601", old_page("Install", text))
    archive.add(host.url("/mac/install/"), "20150501", old_page("Install", edited(text)))
    assert outcomes(archive, host.url("/linux/install/"))[0]["action"] == "archived"


def test_without_a_copy_the_links_text_and_name_decide_and_a_candidate_is_not_unlinked(web, archive):
    host = site(web, {"/a/b/neap-tides/": new_page("Neap tides"), "/b/ropes/": new_page("Neap tides and ropes")})
    flags = ["--no-cache", "--unlink"]
    sure, unsure = outcomes(archive, host.url("/a/neap-tides"), host.url("/a/ropes"), flags=flags, text="Neap tides")
    assert sure["new"] == host.url("/a/b/neap-tides/")
    assert unsure["obstacle"] == "ambiguous" and host.url("/b/ropes/") in unsure["candidates"]


def test_the_site_is_read_once_for_all_links_and_runs_unless_the_search_is_off(web, archive):
    host = site(web, {"/b/tides/": new_page("Tides"), "/c/": new_page("Other")})
    links = [host.url("/a/ropes/"), host.url("/a/knots/")]
    outcomes(archive, *links, flags=["--no-search-sites"])
    assert not host.asked("/sitemap.xml")
    outcomes(archive, *links, flags=[]), outcomes(archive, *links, flags=[])
    assert host.asked("/sitemap.xml") == host.asked("/c/") == ["GET"]


def test_an_endless_site_gets_a_bounded_crawl(web, archive):
    endless = lambda request: new_page("More", links={f"{request.path}{n}/": "More" for n in range(5)})  # noqa: E731
    host = web.host({"/gone": 404, "/sitemap.xml": 404}, endless)
    assert outcomes(archive, host.url("/gone"))[0]["obstacle"] == "no-remedy" and len(host.seen) < 45
