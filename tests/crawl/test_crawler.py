import gzip
import itertools
import re
from collections import Counter

import pytest

from mendlink import MendlinkError
from tests.support.checking import report_of
from tests.support.web import Answer, page, redirect

PLAIN, XML = {"Content-Type": "text/plain"}, {"Content-Type": "application/xml"}


def linking(*links, title="Page"):
    return page(title, "".join(f'<a href="{link}">x</a>' for link in links))


def sitemap(tag, *links):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>{link}</loc></{tag}>" for link in links)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def failures(report):
    return {link.url.split("/", 3)[3]: link.reason for link in report.failures}


def messages(report):
    return " ".join(problem.message for problem in report.problems)


def test_every_page_is_read_once_and_every_place_is_named(web):
    host = web.host(
        {
            "/": linking("a", "b#x", "b#y", "gone"),
            "/a": linking("/", "b#x", "gone", "b#late"),
            "/b": page("B", '<p id=x><a href="a#top">a</a>'),
        }
    )
    report = report_of(host.url("/"))
    assert failures(report) == {"gone": "not-found", "b#y": "missing-anchor", "b#late": "missing-anchor"}
    gone = next(link for link in report.links if link.url.endswith("gone"))
    assert [occurrence.source for occurrence in gone.occurrences] == [host.url("/"), host.url("/a")]
    assert max(Counter(request.path for request in host.seen).values()) == 1


def test_a_page_behind_a_redirect_is_not_fetched_twice(web):
    routes = {
        "/": linking("dir/"),
        "/dir/": linking("/dir#gone", "/dir#here") + "<p id=here>",
        "/dir": redirect("/dir/"),
    }
    host = web.host(routes)
    assert failures(report_of(host.url("/"))) == {"dir#gone": "missing-anchor"}
    assert host.asked("/dir/") == ["GET"]


def test_what_is_outside_the_host_or_path_is_checked_and_not_crawled(web):
    other = web.host({"/x": linking("/never")})
    host = web.host({"/docs/": linking("/blog/", other.url("/x"), "/docs-old/"), "/blog/": linking("/never")})
    assert failures(report_of(host.url("/docs/"))) == {"docs-old/": "not-found"}
    assert (other.asked("/x"), host.asked("/blog/")) == (["HEAD"], ["HEAD"])
    assert other.asked("/never") == host.asked("/never") == []


def test_images_and_stylesheets(web):
    css = {"Content-Type": "text/css"}
    host = web.host(
        {
            "/docs/": page("A", '<img src=a.png srcset="b.png 2x">', "<link rel=stylesheet href=/s/a.css>"),
            "/s/a.css": Answer(200, '@import "b.css";', css),
            "/s/b.css": Answer(200, "a { background: url(c.png) }", css),
        }
    )
    assert set(failures(report_of(host.url("/docs/")))) == {"docs/a.png", "docs/b.png", "s/c.png"}


def test_the_sites_own_soft_404s_are_found_and_not_crawled(web):
    host = web.host({"/": linking("a", "gone", title="Home"), "/a": page("Real")}, linking("deeper/x", title="Oh"))
    assert failures(report_of(host.url("/"))) == {"gone": "soft-404"}


def test_a_seed_that_redirects_to_www_is_followed_with_its_credentials(web):
    def home(request):
        if not request.headers["host"].startswith("www."):
            return redirect(f"http://www.{request.headers['host']}/")
        return linking("gone") if request.headers.get("x-key") == "k" else 401

    port = web.host({"/": home}).server_address[1]
    resolve = [f"{name}:{port}:127.0.0.1" for name in ("site.org", "www.site.org")]
    report = report_of(f"http://site.org:{port}/", resolve=resolve, headers=["X-Key: k"])
    assert [link.url for link in report.failures] == [f"http://www.site.org:{port}/gone"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (404, "404"),
        (503, "503"),
        (Answer(403, "", {"cf-mitigated": "challenge"}), "Cloudflare"),
        ("<div id=app></div><script src=a.js></script>", "script"),
        (Answer(200, "%PDF", {"Content-Type": "application/pdf"}), "application/pdf"),
    ],
)
def test_a_useless_seed_is_an_error_with_its_cause(web, answer, cause):
    with pytest.raises(MendlinkError, match=cause):
        report_of(web.host({"/": answer}).url("/"))


def test_a_seed_that_leads_to_another_site_is_not_followed(web):
    other = web.host({"/": linking("a")}, address="127.0.0.2")
    with pytest.raises(MendlinkError, match="another site"):
        report_of(web.host({"/": redirect(other.url("/"))}).url("/"))


def test_credentials_go_to_the_site_alone_and_into_no_report(web):
    other = web.host({"/x": page()})
    host = web.host({"/": linking("a", other.url("/x")), "/a": page()})
    seed = host.url("/").replace("//", "//me:s3cret@")
    report = report_of(seed, headers=["X-Key: k"], cookies=["id=1"], always_sign_in=True)
    assert all({"authorization", "x-key", "cookie"} <= request.headers.keys() for request in host.seen)
    assert not any({"authorization", "x-key", "cookie"} & request.headers.keys() for request in other.seen)
    assert "s3cret" not in repr(report)


def test_pages_that_only_the_sitemap_names_are_reported_and_read(web):
    host = web.host({"/": linking("a"), "/a": page("A"), "/lonely": linking("lonely", "gone")})
    entries = sitemap("url", *(host.url(path) for path in ("/", "/a", "/lonely", "/removed")))
    host.routes |= {
        "/robots.txt": Answer(200, f"Sitemap: {host.url('/index.xml')}", PLAIN),
        "/index.xml": Answer(200, sitemap("sitemap", *map(host.url, ("/bad.xml", "/s.gz", "/index.xml"))), XML),
        "/bad.xml": Answer(200, "<urlset><url>", XML),
        "/s.gz": Answer(200, gzip.compress(entries.encode()), {"Content-Type": "application/gzip"}),
    }
    report = report_of(host.url("/"))
    assert report.orphans == (host.url("/lonely"),)
    assert set(failures(report)) == {"gone", "removed"}
    assert [problem.source for problem in report.problems] == [host.url("/bad.xml")]


def test_a_site_without_a_sitemap_is_not_blamed_for_it(web):
    assert report_of(web.host({"/": linking("/")}, page("Oh")).url("/")).problems == ()


@pytest.mark.parametrize(("depth", "read"), [(0, 1), (1, 2), (2, 3)])
def test_depth(web, depth, read):
    host = web.host({"/": linking("1")} | {f"/{n}": linking(n + 1, f"{n + 1}#x") + "<p id=x>" for n in range(1, 9)})
    report = report_of(host.url("/"), depth=depth)
    assert report.documents == read and (f"--depth {depth}" in messages(report) if depth else not report.problems)
    assert {link.reason for link in report.links} == {"ok"}


def test_max_pages_cuts_a_site_without_end(web):
    host = web.host({"/": linking("p?n=0")}, lambda r: linking(f"p?n={int(r.path[5:]) + 1}") if "n=" in r.path else 404)
    report = report_of(host.url("/"), max_pages=20, soft_404=False)
    assert report.documents == 20 and "--max-pages 20" in messages(report)


def calendar(request):
    month = re.search(r"month=(\d+)", request.path)
    return linking(f"/cal?month={int(month[1]) + 1 if month else 0}")


@pytest.mark.parametrize("trap", [calendar, linking("again/")])
def test_traps_end_by_themselves(web, trap):
    report = report_of(web.host(otherwise=trap).url("/"), soft_404=False)
    assert report.documents < 200 and "endless paths and calendars" in messages(report)


def test_session_ids_make_no_new_pages(web):
    ids = itertools.count()
    host = web.host(otherwise=lambda r: linking(f"/a?PHPSESSID={next(ids)}&x=1", f"/b;jsessionid={next(ids)}"))
    assert report_of(host.url("/"), soft_404=False).documents == 3


def test_an_endless_page_is_cut_and_named(web):
    endless = Answer(200, itertools.chain([b"<a href=gone>x</a>"], itertools.repeat(b"word " * 9999)))
    report = report_of(web.host({"/": linking("a"), "/a": endless}).url("/"))
    assert "gone" in failures(report) and "8 MB" in messages(report)


def test_disallow_stops_crawling_into_a_page_but_not_checking_the_link(web):
    robots = Answer(200, "User-agent: *\nDisallow: /private", PLAIN)
    host = web.host({"/robots.txt": robots, "/": linking("private/a", "private/b"), "/private/a": linking("/hidden")})
    report = report_of(host.url("/"))
    assert set(failures(report)) == {"private/b"} and "robots.txt" in messages(report)
    assert set(failures(report_of(host.url("/"), obey_robots=False))) == {"private/b", "hidden"}


def test_what_is_excluded_is_not_asked_for(web):
    host = web.host({"/": linking("logout")})
    assert report_of(host.url("/"), exclude=["logout"]).links[0].reason == "ignored"
    assert host.asked("/logout") == []


def test_the_cache_never_answers_for_the_site_itself(web):
    host = web.host({"/": page("A", "<img src=a.png>"), "/a.png": Answer(200, "", {"Content-Type": "image/png"})})
    assert not report_of(host.url("/")).failures
    del host.routes["/a.png"]
    assert report_of(host.url("/")).failures


def test_a_parameter_that_only_sounds_like_a_session_is_kept(web):
    host = web.host({"/": linking("talk?session_id=42"), "/talk?session_id=42": page()})
    assert not report_of(host.url("/")).failures


def test_seeds_that_overlap_lose_no_page(web):
    host = web.host({"/": linking("docs/"), "/docs/": linking("/blog/"), "/blog/": linking("gone")})
    assert set(failures(report_of(host.url("/docs/"), host.url("/")))) == {"blog/gone"}


def test_a_crawl_with_credentials_does_not_sign_itself_out(web):
    host = web.host({"/": linking("logout", "a"), "/a": 401})
    assert "sign in" in messages(report_of(host.url("/"), cookies=["id=1"]))
    assert host.asked("/logout") == []


def test_a_seed_that_is_a_wall_or_has_no_links_is_not_passed_in_silence(web):
    with pytest.raises(MendlinkError, match="behind a wall"):
        report_of(web.host({"/": page("Access denied")}).url("/"))
    assert "no links" in messages(report_of(web.host({"/": page()}).url("/")))


def test_previews_and_lazy_images_are_checked_but_not_read_as_pages(web):
    home = page("Home", '<meta property="og:image" content="/og?title=a"><img data-src="/gone.png">')
    host = web.host({"/": home, "/og?title=a": linking("unseen")})
    assert failures(report_of(host.url("/"))) == {"gone.png": "not-found"}


def test_a_sitemap_that_is_the_seed_and_is_cut_short_is_an_error(web):
    host = web.host({"/sitemap.xml": Answer(body=sitemap("url", "/a")[:-5].encode(), headers=XML)})
    with pytest.raises(MendlinkError, match="not well-formed"):
        report_of(host.url("/sitemap.xml"))
