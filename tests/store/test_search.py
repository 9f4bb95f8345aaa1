"""Searching through the blocks. Small limits make a few links take each of the ways that a million would."""

import contextlib
import random

import pytest

from mendlink.store.queries import views
from mendlink.store.queries.search_blocks import links_that_may_contain
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import BROKEN, CITED
from mendlink.urls.readable import folded
from mendlink.watch.ingest.pushing import withdraw_documents
from mendlink.watch.scheduling import schedule
from mendlink.watch.scheduling.recording import record
from tests.support.dashboard import NOT_FOUND, dashboard  # noqa: F401
from tests.support.schemas import downgrade
from tests.support.watching import DAY, Watch

WORDS = ["Page", "caf%C3%A9", "%C4%B0pek", "a_b", "a%25b", "a%20b", "100"]
URLS = [f"https://h{n % 3}.localhost/{WORDS[n % 7]}/{n}" for n in range(150)]
QUERIES = [
    "page/",
    "CAFÉ",
    "ipek/1",
    "a_b",
    "a%25",
    "a b",
    "10",
    "/149",
    "https",
    "nowhere",
    "0\nhttps://h0.localhost/page",
]


@pytest.fixture
def watch(database_url):
    watch = Watch(database_url)
    with contextlib.closing(watch.service):
        yield watch


@pytest.fixture
def site(watch):
    """Its links share their blocks with another site's. A tenth of them fail."""
    site, other, urls = watch.add(), watch.add(name="other"), random.Random(0).sample(URLS, len(URLS))
    for start in range(0, len(urls), 25):
        for each in site, other:
            watch.push(each, str(start), links=urls[start : start + 25])
    failing = {link.key: NOT_FOUND for url, link in watch.links(site).items() if url.endswith("9")}
    with watch.service.writing() as db:
        record(db, watch.service, failing, watch.clock.now())
    return site


def assert_searches_find_all(watch, site):
    for wanted in {"states": CITED}, {"states": BROKEN}, {"states": CITED, "host": "h1.localhost"}:
        listed = watch.read(views.list_links, site, LinkFilter(**wanted), 0, 999).items
        for query in QUERIES:
            expected = [link for link in listed if folded(query) in f"{folded(link.url)} {link.url.lower()}"]
            found = watch.read(views.list_links, site, LinkFilter(**wanted, search=query), 1, 999)
            assert (found.items, found.total) == (expected[1:], len(expected)), query


def test_a_search_finds_the_same_in_every_way(watch, site, monkeypatch):
    monkeypatch.setattr("mendlink.store.queries.search_blocks._BLOCKS_AT_ONCE", 2)
    for candidates, quickly_read in (5_000, 50_000), (150, 0), (5, 20):
        monkeypatch.setattr(views, "MAX_CANDIDATES", candidates)
        monkeypatch.setattr(views, "QUICKLY_READ", quickly_read)
        assert_searches_find_all(watch, site)


def test_links_from_before_the_blocks_are_found(watch, site, database_url, monkeypatch):
    monkeypatch.setattr(views, "QUICKLY_READ", 0)
    with watch.service.writing() as db:
        downgrade(db, "0012")
    Watch(database_url).service.close()
    watch.push(site, "later", links=["https://h0.localhost/Page/later"])
    assert_searches_find_all(watch, site)


def test_a_link_that_retention_deletes_leaves_its_block(watch, site):
    withdraw_documents(watch.service, site, ["25", "125"])
    watch.later(1000 * DAY)
    schedule.clean_up(watch.service)
    watch.push(site, "later", links=["https://h0.localhost/later"])
    in_blocks = watch.read(lambda db: sorted(links_that_may_contain(db, site.id, "https")))
    assert len(in_blocks) == 101 and in_blocks == sorted(link.id for link in watch.links(site).values())


def test_the_page_says_when_it_lists_only_some_and_they_include_the_broken(dashboard, monkeypatch):  # noqa: F811
    monkeypatch.setattr(views, "MAX_CANDIDATES", 60)
    monkeypatch.setattr(views, "QUICKLY_READ", 20)
    dashboard.add_site("docs", {"/": "".join(f'<a href="{url}">link</a>' for url in URLS)})
    dashboard.find({URLS[149]: NOT_FOUND})
    member = dashboard.signed_in()
    page = member.get("/sites/docs?state=all&q=https").text
    assert "only some are listed" in page and ">62+<" in page and "/149" in page and "that match</label>" not in page
    assert "only some" not in member.get("/sites/docs?state=all&q=page").text
    assert member.get("/sites/docs/links.csv?state=all&q=https").text.count("\n") == 151
    assert dashboard.api().get("/api/v1/sites/docs/links?state=all&q=https").json()["total"] == 150
