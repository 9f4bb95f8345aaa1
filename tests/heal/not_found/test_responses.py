import httpx
import pytest
from msgspec.structs import replace

from mendlink import MendlinkError, WSGIMiddleware
from mendlink.heal.not_found.clicks import CLICK_SECONDS, VisitorIdentifier
from mendlink.heal.not_found.overview import missing_paths
from mendlink.heal.redirects.rules import read_table, revoke_redirect, set_redirect
from mendlink.heal.site_address import SiteAddress
from mendlink.store.healing import missing, redirects
from mendlink.store.tables.cache import key_of, metadata
from mendlink.watch.ingest.pushing import withdraw_documents
from tests.support.browser import browser, page  # noqa: F401
from tests.support.healing import HOME, TITLES, healed_site, no_pages, offered, settle, suggested

SERVER, CLIENT = "/docs/server/logging/", "/docs/client/logging/"


class Shop:
    """A site of `TITLES`, behind the middleware. Visitors are numbered, and each has an address."""

    def __init__(self, site, **options):
        self.site, self.answers = site, {path: ("200 OK", []) for path in TITLES}
        self.middleware = site.heal(WSGIMiddleware, self.app, register_pages=False, **options)
        settle(self.middleware)

    def app(self, environ, start_response):
        status, headers = self.answers.get(environ["PATH_INFO"], ("404 Not Found", [("X-Frame-Options", "DENY")]))
        start_response(status, headers or [("Content-Type", "text/html")])
        return [f'<a href="/docs/instalation.html">{environ["PATH_INFO"]}</a>'.encode()]

    def get(self, path, visitor=1, root="", **headers):
        transport = httpx.WSGITransport(self.middleware, remote_addr=f"127.0.9.{visitor}", script_name=root)
        with httpx.Client(transport=transport) as client:
            return client.get(HOME + path, headers={name.replace("_", "-"): value for name, value in headers.items()})

    def choose(self, target, *visitors, **headers):
        for visitor in visitors:
            link = suggested(self.get("/logging", visitor, **headers))[target]
            assert self.get(link, visitor, **headers).headers["location"] == target

    def answer(self, path="/logging"):
        """As a robot sees it, which does not count as having been shown anything."""
        settle(self.middleware)
        response = self.get(path, user_agent="Testbot")
        return response.status_code, response.headers.get("location")

    def set(self, path, target):
        return set_redirect(self.site.service, self.site.site, path, target, "editor")


@pytest.fixture
def shop(site):
    site.publish()
    return Shop(site)


def test_five_visitors_teach_a_redirect_and_no_address_is_kept(database_url):
    with healed_site(database_url) as site:
        site.publish()
        shop = Shop(site)
        shop.choose(SERVER, 1, 2, 3, 4)
        assert shop.answer() == (404, None)
        with site.service.reading() as db:
            assert "127.0.9." not in repr([db.execute(table.select()).all() for table in metadata.sorted_tables])
        (listed,) = site.watch.read(missing_paths, site.site, 0, 9).items
        assert (listed.suggestions[0][0].path, listed.suggestions[0][1]) == (SERVER, (4, 4))
        shop.choose(SERVER, 5)
        assert shop.answer() == (301, SERVER)
        assert shop.get("/logging").headers["cache-control"] == "max-age=3600"
        withdraw_documents(site.service, site.site, [SERVER])
        assert shop.answer()[1] != SERVER


def test_the_clicks_must_be_seven_tenths_of_those_who_were_shown_it(shop):
    shop.get("/logging", 100), shop.get("/logging", 101)
    shop.choose(CLIENT, 102)
    shop.choose(SERVER, *range(1, 7))
    assert shop.answer() == (404, None)
    shop.choose(SERVER, 7)
    assert shop.answer() == (301, SERVER)


def test_one_visitor_cannot_teach_it(shop):
    for n in range(8):
        shop.choose(SERVER, 1, user_agent=f"Browser {n}", x_forwarded_for=f"127.0.8.{n}")
    link = suggested(shop.get("/logging", 1))[SERVER]
    for friend in range(2, 12):
        assert shop.get(link, friend).headers["location"] == SERVER
    shop.choose(SERVER, *range(20, 30), user_agent="Googlebot/2.1")
    shop.choose(SERVER, *range(30, 40), sec_purpose="prefetch")
    assert shop.answer() == (404, None)


def test_an_old_link_still_leads_to_its_page_but_does_not_count(shop):
    links = {visitor: suggested(shop.get("/logging", visitor))[SERVER] for visitor in range(1, 6)}
    shop.middleware.healer.clock = shop.site.watch.clock
    shop.site.watch.later(CLICK_SECONDS + 1)
    assert {shop.get(link, visitor).headers["location"] for visitor, link in links.items()} == {SERVER}
    assert shop.answer() == (404, None)


def test_visitors_are_told_apart_behind_a_trusted_proxy_and_by_ipv6_network():
    visitors = VisitorIdentifier(["127.0.0.1", "10.0.0.0/8"])
    assert visitors.network_of("127.0.0.1", "192.0.2.1, 198.51.100.7:443, 10.1.1.1") == "198.51.100.7"
    assert visitors.network_of("192.0.2.9", "192.0.2.1") == visitors.network_of("::ffff:192.0.2.9", "") == "192.0.2.9"
    assert visitors.network_of("2001:db8:1:2::1", "") == visitors.network_of("127.0.0.1", "[2001:db8:1:ff::9]:80")


@pytest.mark.parametrize(
    "change", [{"to": "//elsewhere.localhost/"}, {"to": "/about/"}, {"signature": "é"}, {"at": "x"}]
)
def test_an_altered_click_leads_nowhere(shop, change):
    link = httpx.URL(suggested(shop.get("/logging"))[SERVER]).copy_merge_params(change)
    assert shop.get(str(link)).status_code == 404


def test_a_redirect_answers_only_where_the_site_says_404_and_for_files_too(shop):
    shop.set("/about/", SERVER), shop.set(HOME + "/old.pdf", "/about/#team"), shop.set("/index.php?title=Café", CLIENT)
    assert shop.answer("/about/") == (200, None)
    assert shop.answer("/old.pdf?a=1") == (301, "/about/?a=1#team")
    assert shop.answer("/index.php?utm=1&title=Caf%c3%a9") == (301, CLIENT)


@pytest.mark.parametrize(
    "target",
    ["https://elsewhere.localhost/", "//elsewhere.localhost", "/\\a", "/.//a", "/a\r\nb: c", "a", "", "/old#a"],
)
def test_a_redirect_can_neither_leave_the_site_nor_loop(shop, target):
    with pytest.raises(MendlinkError, match=r"path of this site|loop"):
        shop.set("/old", target)


def test_chains_are_followed_to_their_end_and_cannot_be_closed(shop):
    shop.set("/a", "/b"), shop.set("/b", "/about/"), shop.set("/c", "/a")
    assert {shop.answer(path) for path in ("/a", "/b", "/c")} == {(301, "/about/")}
    with pytest.raises(MendlinkError, match="loop"):
        shop.set("/about/", "/c")


def test_revoking_a_mistake_undoes_it(shop):
    shop.set("/setup", "/docs/installation/"), shop.set("/docs/installation/", "/mistake")
    shop.set("/older", "/old"), shop.set("/old", "/about/")
    assert shop.answer("/setup") == (301, "/docs/installation/")
    shop.set("/old", "/mistake")
    assert shop.answer("/older") == (301, "/mistake")
    revoke_redirect(shop.site.service, shop.site.site, "/docs/installation/", "editor"), shop.set("/old", "/about/")
    assert (shop.answer("/setup"), shop.answer("/older")) == ((301, "/docs/installation/"), (301, "/about/"))


def test_a_chain_goes_on_once_a_page_in_it_has_gone(shop):
    shop.set("/setup", "/docs/installation/"), shop.set("/docs/installation/", "/about/")
    del shop.answers["/docs/installation/"]
    assert shop.answer("/docs/installation/") == shop.answer("/setup") == (301, "/about/")


def test_a_loop_that_is_in_the_store_is_not_served(shop):
    rule = shop.set("/a", "/b")
    with shop.site.service.changing(rule.site_id) as (db, site):
        redirects.save_redirects(db, site, [replace(rule, key=key_of("/b"), path="/b", target="/a")])
    assert shop.answer("/a") == shop.answer("/b") == (404, None)


def test_any_parameter_tells_rules_apart_but_for_those_that_track(shop):
    shop.set("/product.php?sku=5", SERVER), shop.set("/product.php?sku=6&utm_source=a", CLIENT)
    shop.set("/product.php?sku=5&colour=red", "/about/"), shop.set("/?cat=3", "/about/")
    assert shop.answer("/product.php?fbclid=1&sku=5&view=wide") == (301, SERVER)
    assert shop.answer("/product.php?sku=6") == (301, CLIENT)
    assert shop.answer("/product.php?colour=red&sku=5") == shop.answer("/?cat=3") == (301, "/about/")
    assert {shop.answer(path) for path in ("/product.php?sku=7", "/product.php", "/", "/?cat=4")} == {(404, None)}
    revoke_redirect(shop.site.service, shop.site.site, "/product.php?colour=red&sku=5", "editor")
    assert shop.answer("/product.php?sku=5&colour=red") == (404, None)
    with pytest.raises(MendlinkError, match="loop"):
        shop.set(SERVER, "/product.php?sku=5&view=wide")


def test_404s_are_recorded_and_learned_by_their_query_unless_it_holds_a_secret(shop):
    for visitor in range(1, 6):
        shop.get(suggested(shop.get(f"/logging?v=1&gclid={visitor}", visitor))[SERVER], visitor)
    shop.get("/logging?v=2"), shop.get("/logging?token=abc")
    assert (shop.answer("/logging?v=1"), shop.answer("/logging?v=2")) == ((301, SERVER), (404, None))
    listed = shop.site.watch.read(missing_paths, shop.site.site, 0, 9).items
    assert [each.missing.path for each in listed] == ["/logging?v=1", "/logging?v=2"]


def test_a_guess_that_ignores_what_names_the_page_is_only_suggested(shop):
    shop.site.publish({"/products/rope-12mm": "Rope 12mm", "/news/4711-tides": "Tides"})
    for path in "/product.php?sku=7", "/product.php?id=7", "/installation.php?v=7", "/docs/instalation?item_id=7":
        assert shop.answer(path) == (404, None) and suggested(shop.get(path))
    assert shop.answer("/installation.php?lang=en")[0] == shop.answer("/docs/instalation?v=2")[0] == 302
    assert shop.answer("/news.php?id=4711") == (302, "/news/4711-tides")
    shop.set("/docs/instalation?v=1", SERVER)
    assert shop.answer("/docs/instalation?v=2") == (404, None)


def test_nobody_is_sent_to_another_record(shop):
    shop.site.publish({"/product.php?sku=5": "Anchor"})
    assert shop.answer("/product.php?sku=6") == shop.answer("/product.php") == (404, None)
    assert shop.answer("/Product.php?sku=5") == (302, "/product.php?sku=5")


def test_the_sites_own_redirect_makes_no_loop_with_ours(shop):
    shop.answers["/about/"] = "301 Moved", [("Location", HOME + "/about")]
    assert shop.answer("/about") == (302, "/about/")
    assert shop.answer("/about/") == (301, HOME + "/about")
    assert shop.answer("/about") == (404, None)


def test_a_redirect_is_withdrawn_while_its_target_is_gone(shop):
    shop.set("/old-team", "/about/")
    assert shop.answer("/old-team") == (301, "/about/")
    there = shop.answers.pop("/about/")
    shop.get("/about/")
    assert shop.answer("/old-team") == shop.answer("/abuot") == (404, None)
    assert [found.state for found in shop.site.watch.read(redirects.all_redirects, shop.site.site)] == ["withdrawn"]
    shop.answers["/about/"] = there
    shop.get("/about/")
    assert shop.answer("/old-team") == (301, "/about/")


def test_what_is_revoked_is_neither_guessed_nor_learned_again(shop):
    assert shop.answer("/docs/instalation") == (302, "/docs/installation/")
    shop.set("/logging", SERVER)
    settle(shop.middleware)
    for path in "/docs/instalation", "/logging":
        revoke_redirect(shop.site.service, shop.site.site, path, "editor")
        assert shop.answer(path) == (404, None)
    shop.choose(SERVER, *range(1, 9))
    assert shop.answer() == (404, None)


def test_a_dead_link_of_the_sites_own_goes_to_the_sure_page(shop):
    shop.site.kill(HOME + "/docs/instalation.html")
    settle(shop.middleware)
    assert shop.get("/about/").text.startswith('<a href="/docs/installation/" data-originalurl=')


@pytest.mark.parametrize("kind", ["application/json", "application/xml", "application/problem+xml"])
def test_an_apis_404_is_kept_unless_a_browser_asks(shop, kind):
    shop.answers["/logging"] = "404 Not Found", [("Content-Type", kind)]
    assert not suggested(shop.get("/logging"))
    assert suggested(shop.get("/logging", accept="text/html,*/*"))


def test_the_list_of_404s_is_bounded_and_keeps_the_frequent(shop, monkeypatch):
    monkeypatch.setattr(missing, "MAX_PATHS", 20)
    monkeypatch.setattr(missing, "MAX_VISITORS", 3)
    for n in range(60):
        shop.get(f"/logging?utm_source={n}", n), shop.get(f"/made-up-{n}")
    settle(shop.middleware)
    listed = shop.site.watch.read(missing_paths, shop.site.site, 0, 99)
    first = listed.items[0]
    assert (first.missing.path, first.missing.hits, first.suggestions[0][1].shown) == ("/logging", 60, 3)
    assert listed.total <= 20


def test_pages_come_from_the_application_and_a_sitemap_in_the_visitors_language(site, write):
    write({"sitemap.xml": f"<urlset><url><loc>{HOME}/careers/</loc></url></urlset>"})
    pages = [{"path": f"/{language}/contact/", "title": "Contact", "language": language} for language in ("en", "de")]
    shop = Shop(site, pages=lambda: [*pages, "/pricing/"], page_list="sitemap.xml")
    assert [shop.answer(path)[1] for path in ("/Careers.html", "/pricing.php")] == ["/careers/", "/pricing/"]
    assert shop.get("/contact", accept_language="de-DE,de;q=0.9").headers["location"] == "/de/contact/"


def test_a_mounted_application_keeps_its_links_below_its_root(site):
    shop = Shop(site, pages=[{"path": "/shop" + path, "title": title} for path, title in TITLES.items()])
    link = suggested(shop.get("/logging", root="/shop"))["/shop" + SERVER]
    assert shop.get(link.removeprefix("/shop"), root="/shop").headers["location"] == "/shop" + SERVER


def test_a_site_may_have_its_own_template(site, write):
    site.publish({SERVER: "<b>Server</b> logs", CLIENT: "Client logs"})
    write(
        {"404.html": "{{ path }}: {% for page in suggestions|sort(attribute='title') %}{{ page.title }};{% endfor %}"}
    )
    answer = Shop(site, not_found_template="404.html").get("/logging")
    assert (answer.status_code, answer.text) == (404, "/logging: &lt;b&gt;Server&lt;/b&gt; logs;Client logs;")
    assert answer.headers["x-frame-options"] == "DENY"


def test_a_visitor_finds_the_page_in_a_browser(shop, page):  # noqa: F811
    assert page.goto(shop.site.serve_wsgi(shop.middleware) + "/logging").status == 404
    page.get_by_role("link", name="Server logs").click()
    page.wait_for_url("**" + SERVER)
    settle(shop.middleware)
    assert shop.site.watch.read(missing_paths, shop.site.site, 0, 9).items[0].suggestions[0][1] == (1, 1)


def test_listed_pages_are_known_at_the_very_first_request(site, write):
    write({"pages.txt": "/careers/"})
    middleware = site.heal(WSGIMiddleware, no_pages, pages=["/pricing/"], page_list="pages.txt")
    assert [offered(middleware, path) for path in ("/Careers.html", "/pricing.php")] == [{"/careers/"}, {"/pricing/"}]


def test_a_404_under_a_made_up_host_withdraws_nothing(shop):
    shop.set("/old-team", "/about/")
    shop.get(SERVER, host="127.0.0.1:8081")
    del shop.answers["/about/"]
    shop.get("/", host="made-up.localhost"), shop.get("/about/", host="made-up.localhost")
    assert shop.answer("/old-team") == (301, "/about/")
    shop.get("/about/", host="127.0.0.1:8081")
    assert shop.answer("/old-team") == (404, None)


@pytest.mark.parametrize(("home", "found"), [("index.html", True), ("layout.html", False)])
def test_pages_come_from_a_built_folder_that_has_no_address(site, write, home, found):
    names = [home, "404.html", "docs/installation/index.html", "our team.html"]
    write({f"public/{name}": "<p>Some words" for name in names})
    site.watch.sweep(site.watch.add("public", name="built"))
    middleware = site.heal(WSGIMiddleware, no_pages, site="built")
    asked = "/index.php", "/docs/installation.php", "/our-team", "/404.php"
    paths = set().union(*(offered(middleware, path) for path in asked))
    assert paths == ({"/", "/docs/installation/", "/our%20team.html"} if found else set())


def test_a_rule_matches_other_spellings_of_a_missing_path(database_url):
    with healed_site(database_url) as site:
        site.publish()
        shop = Shop(site)
        for path, target in {"/Old-News": "/about/", "/x/Two": SERVER, "/x/two": CLIENT, "/About": SERVER}.items():
            shop.set(path, target)
        spellings = ["/old-news", "/old-news/", "/OLD-NEWS/index.html", "/old-news.html"]
        assert {shop.answer(path) for path in spellings} == {(301, "/about/")}
        assert [shop.answer(path)[0] for path in ("/about/", "/x/two", "/x/TWO", "/old-news/a")] == [200, 301, 404, 404]
        assert shop.answer("/old-news/?utm_source=a") == (301, "/about/?utm_source=a")
        for path in spellings:  # The script and the API read only the rules that they need.
            table = site.watch.read(read_table, site.site, SiteAddress.of(site.site), [path])
            assert table.destination(path) == "/about/"


def test_a_suggestion_from_an_earlier_release_still_leads_to_its_page(shop):
    query = suggested(shop.get("/logging"))[SERVER].partition("&")[2]
    assert shop.get(f"/_mendlink/go?{query}").headers["location"] == SERVER
