"""An application's machinery is left out, and no content with it."""

import itertools
import random
import time
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.crawl.test_crawler import XML, failures, linking, sitemap
from tests.support.checking import report_of
from tests.support.web import Answer, page, words

NOINDEX = '<meta name=robots content="noindex">'
NEITHER = '<meta name=robots content="noindex, nofollow">'
MANY = 60


def crawl(host, **options):
    return report_of(host.url("/"), soft_404=False, **options)


def notes(report):
    return " ".join(report.notes)


def read(report):
    return {place.source.split("/", 3)[3] for link in report.links for place in link.occurrences}


def canonical(url):
    return f'<link rel=canonical href="{url}">'


def prose(n):
    return f"<p>{f'Chapter {n} tells of the tides. ' * 8}</p>"


def shop(request):
    chosen = dict(parse_qsl(request.path.partition("?")[2]))
    if not request.path.startswith("/shop"):
        return 404
    options = itertools.product(("colour", "size", "brand", "order", "fit"), "abcd")
    links = ("/shop?" + urlencode(sorted((chosen | {name: value}).items())) for name, value in options)
    return linking("/gone", *links, title=f"Shoes {sorted(chosen.items())}")


@pytest.mark.parametrize(
    "start",
    [
        linking("/list", "/a") + '<a rel="nofollow" href=/tool>x</a><a rel=nofollow href=/dead>x</a>',
        linking("/meta"),
        linking("/header"),
    ],
)
def test_a_nofollow_link_is_checked_and_its_page_is_read_on_request(web, start):
    host = web.host({"/": start, "/list": page(), "/a": page(), "/tool": linking("/hidden")})
    host.routes["/meta"] = NEITHER + linking("/tool", "/dead")
    headers = {"Content-Type": "text/html", "X-Robots-Tag": "nofollow"}
    host.routes["/header"] = Answer(200, linking("/tool", "/dead"), headers)
    report = crawl(host)
    assert set(failures(report)) == {"dead"} and not report.problems
    assert f"2 linked pages behind nofollow, such as {host.url('/dead')} (--crawl-all" in notes(report)
    report = crawl(host, crawl_all=True)
    assert set(failures(report)) == {"dead", "hidden"} and "Left out" not in notes(report)


def test_one_unmarked_link_or_a_sitemap_lets_a_page_in(web):
    marked = "<a rel=nofollow href=/a>x</a><a rel=nofollow href=/b>x</a>"
    host = web.host({"/": linking("/a") + marked, "/a": linking("/gone-a"), "/b": linking("/gone-b")})
    host.routes["/sitemap.xml"] = Answer(200, sitemap("url", host.url("/b")), XML)
    report = crawl(host)
    assert set(failures(report)) == {"gone-a", "gone-b"} and "Left out" not in notes(report)


@pytest.mark.parametrize(
    "shape", ["/docs/p{}", "/?p={}", "/view.php?id=n{}", "/shop?cat=1&item={}", "/history/{}.html"]
)
@pytest.mark.parametrize(
    "head",
    [
        lambda path: "",
        lambda path: NEITHER,
        lambda path: canonical(f"https://www.example.org{path}"),
        lambda path: canonical("/"),
        lambda path: canonical(path.partition("?")[0]),
    ],
    ids=["plain", "staging", "production-canonical", "home-canonical", "canonical-without-query"],
)
def test_every_real_page_is_read(web, shape, head):
    paths = [shape.format(n) for n in range(MANY)]
    routes = {path: head(path) + page(f"Tide {n}") for n, path in enumerate(paths)}
    report = crawl(web.host(routes | {"/": head("/") + linking(*paths)}))
    assert report.documents >= MANY + 1 and "Left out" not in notes(report)


@pytest.mark.parametrize("path", [lambda n: f"/history/age-{n}", lambda n: f"/read?book={n // 8}&chapter={n % 8}"])
def test_text_keeps_pages_whose_addresses_look_like_machinery(web, path):
    routes = {path(n): page("Book", prose(n)) for n in range(MANY)}
    assert crawl(web.host(routes | {"/": linking(*routes)})).documents == MANY + 1


@pytest.mark.parametrize("shape", ["/list?page={}", "/list/page/{}/", "/list?tag=sea&paged={}"])
def test_a_list_is_read_to_its_end_whatever_its_marks(web, shape):
    posts = [f"/post-{n}" for n in range(30)]
    routes = dict.fromkeys(posts, page()) | {"/": linking(shape.format(1), *posts), "/oldest": linking("/gone")}
    for n, post in enumerate([*posts, "/oldest"], 1):
        onward = f'<a rel=nofollow href="{shape.format(n + 1)}">older</a>' * (post != "/oldest")
        routes[shape.format(n)] = NEITHER + canonical(shape.format(1)) + linking(post) + onward
    assert set(failures(crawl(web.host(routes)))) == {"gone"}


def test_a_list_without_end_is_left(web):
    def empty(request):
        return linking(f"/list?page={int(request.path[11:]) + 1}", title=request.path) if "=" in request.path else 404

    report = crawl(web.host({"/": linking("/list?page=1")}, empty), max_pages=300)
    assert report.documents < 200 and "nothing new" in notes(report)


@pytest.mark.parametrize(
    ("shape", "head", "most", "cause"),
    [
        ("/a?from=x{}", canonical("/a"), 3, "canonical link"),
        ("/a?from=x{}", NOINDEX, 3, "noindex"),
        ("/a?from=x{}", "", 20, "nothing new"),
        ("/cite/x{}", NOINDEX, 20, "noindex"),
        ("/a?oldid={}", "", 2, "histories"),
        ("/a?p=boat;a=commitdiff;h=x{}", "", 2, "histories"),
        ("/boat/commit/{:040x}", "", 2, "histories"),
        ("/blame/x{}", "", 10, "histories"),
    ],
)
def test_a_family_with_nothing_new_is_sampled_and_its_links_are_all_checked(web, shape, head, most, cause):
    paths = [shape.format(n) for n in range(MANY)]
    routes = {path: head + page("Tides", f"<p>Made in {n} ms" * ("?" in path)) for n, path in enumerate(paths)}
    host = web.host(
        routes | {"/": linking("/b"), "/a": page("Tides"), "/b": linking("/a", "/c"), "/c": linking(*paths)}
    )
    report = crawl(host)
    assert report.documents == 4 + most and f"Left out {MANY - most} linked pages" in notes(report)
    assert cause in notes(report) and not report.problems
    assert {link.reason for link in report.links} == {"ok"}
    assert crawl(host, crawl_all=True).documents == 4 + MANY


def test_filters_are_not_combined_without_end(web):
    host = web.host({"/": linking("/shop")}, shop)
    report = crawl(host)
    assert set(failures(report)) == {"gone"} and report.documents < 50 and len(host.seen) < 400


def test_content_is_read_before_histories(web):
    routes = {f"/{n}": linking(f"/{n}?action=history", f"/{n + 1}") for n in range(5)}
    host = web.host(routes | {"/": linking("/0")}, linking("/", title="Other"))
    assert read(crawl(host, max_pages=7)) == {"", "0", "1", "2", "3", "4", "5"}


@pytest.mark.parametrize("options", [{}, {"max_pages": 12}, {"depth": 3}])
def test_the_order_of_answers_changes_nothing(web, options):
    def slowly(request):
        time.sleep(random.random() / 200)
        return shop(request)

    host = web.host({"/": linking("/shop")}, slowly)
    one, other = crawl(host, **options), crawl(host, **options)
    assert (read(one), one.notes, one.problems, one.counts) == (read(other), other.notes, other.problems, other.counts)


@pytest.mark.parametrize(
    ("shape", "head"),
    [("/kb/a{}", NOINDEX), ("/kb?id=a{}", NOINDEX), ("/food?diff=easy&id={}", ""), ("/pcb?rev={}", "")],
)
def test_text_of_its_own_outweighs_a_mark_or_an_address(web, shape, head):
    routes = {shape.format(n): head + page(f"Article {n}") for n in range(MANY)}
    assert crawl(web.host(routes | {"/": linking(*routes)})).documents == MANY + 1


def test_a_tools_text_with_a_name_filled_in_is_not_its_own(web):
    text = words("cite", 60)
    routes = {f"/cite/x{n}": NOINDEX + page("Cite", f"<p>{text} x{n}</p>") for n in range(MANY)}
    assert crawl(web.host(routes | {"/": linking(*routes)})).documents < 30


@pytest.mark.parametrize(("start", "separator"), [("/shirts/filter/", "/"), ("/shirts/", "-"), ("/shirts?f=", ",")])
def test_filters_in_a_path_or_in_one_parameter_are_not_combined_without_end(web, start, separator):
    filters = {"red", "blue", "green", "small", "large", "cotton", "wool", "sale", "new", "kids"}

    def shirts(request):
        chosen = set(request.path.removeprefix(start).split(separator)) & filters
        links = (start + separator.join(sorted(chosen | {name})) for name in sorted(filters))
        body = canonical("/shirts") + linking("/gone", *links, title=f"Shirts {sorted(chosen)}")
        return body if request.path.startswith("/shirts") else 404

    report = crawl(web.host({"/": linking("/shirts")}, shirts))
    assert set(failures(report)) == {"gone"} and report.documents < 40


@pytest.mark.parametrize(("path", "is_unread"), [("/", True), ("/b", False)])
def test_a_site_that_robots_txt_closes_counts_as_unread(web, path, is_unread):
    robots = Answer(200, f"User-agent: *\nDisallow: {path}", {"Content-Type": "text/plain"})
    host = web.host({"/": linking("/a", "/b"), "/a": page(), "/b": page(), "/robots.txt": robots})
    assert bool(crawl(host).unread) == is_unread


def test_a_cut_crawl_names_the_site_and_not_its_first_page(cli, web):
    host = web.host({"/": linking("/a"), "/a": page()})
    done = cli("check", host.url("/"), "--max-pages=1", "--host-interval=0")
    assert done.stdout.endswith(f"may have been missed: the site at {host.url('/')}.\n")


@pytest.mark.parametrize(("cut", "code"), [("/", 2), ("/a", 0)])
def test_a_seed_that_breaks_off_is_an_error(web, cut, code):
    routes = {"/": linking("/a"), "/a": page()}
    headers = {"Content-Type": "text/html", "Content-Length": "99999", "Connection": "close"}
    report = crawl(web.host(routes | {cut: Answer(200, routes[cut], headers)}))
    assert report.exit_code == code and "broke off" in report.problems[0].message
