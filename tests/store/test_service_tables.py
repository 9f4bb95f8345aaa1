import contextlib
import random
from collections import Counter

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from mendlink.model import Finding, Reason
from mendlink.store.healing.known_pages import known_pages
from mendlink.store.queries import views
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import BROKEN, CITED, IgnoreKind
from mendlink.store.tables import service
from mendlink.watch import decisions
from mendlink.watch.ingest.pushing import withdraw_documents
from mendlink.watch.scheduling.recording import record
from tests.support.schemas import downgrade
from tests.support.watching import DAY, Watch

URLS = [f"https://h{n % 4}.localhost/Page_{n}" for n in range(24)]
FINDINGS = [Finding(Reason.OK, status=200), Finding(Reason.BOT_WALL, status=403), Finding(Reason.DNS)]
FINDINGS += [Finding(Reason.NOT_FOUND, status=404)] * 2


@pytest.fixture
def watch(database_url):
    watch = Watch(database_url)
    with contextlib.closing(watch.service):
        yield watch


def test_the_migrations_add_up_to_the_tables(watch):
    def is_declared(name, kind, _):
        return kind != "table" or name in service.metadata.tables

    with watch.service.reading() as db:
        assert (
            compare_metadata(MigrationContext.configure(db, opts={"include_name": is_declared}), service.metadata) == []
        )


def test_pages_from_before_their_history_was_kept_count_as_known(watch, database_url):
    site = watch.add(base_url="https://docs.localhost/")
    for id, url in ("1", "/a"), ("2", "/a"), ("3", "/b"), ("4", None):
        watch.push(site, id, url=url)
    with watch.service.writing() as db:
        downgrade(db, "0004")
    with Watch(database_url).service as service, service.reading() as db:
        assert sorted(page.address[-2:] for page in known_pages(db, site)) == ["/a", "/b"]
        assert [page.noindex for page in views.pages(db, site)] == [False] * 3


def lived_in(watch, seed):
    """A site to which all that can happen has happened, in any order; and its documents' links."""
    chance, site, documents = random.Random(seed), watch.add(), {}
    for _ in range(60):
        name, links = str(chance.randrange(6)), list(watch.links(site).values())
        some = chance.sample(links, min(len(links), 8))
        match chance.choice(["push", "push", "check", "check", "check", "withdraw", "fine", "ignore"]):
            case "push":
                documents[name] = chance.choices(URLS, k=10)
                watch.push(site, name, links=documents[name])
            case "check":
                watch.later(DAY)
                findings = {link.key: chance.choice(FINDINGS) for link in some}
                with watch.service.writing() as db:
                    record(db, watch.service, findings, watch.clock.now())
            case "withdraw":
                documents.pop(name, None)
                withdraw_documents(watch.service, site, [name])
            case "fine":
                decisions.mark_fine(watch.service, site, [link.key for link in some[:1]])
            case "ignore":
                decisions.ignore(watch.service, site, IgnoreKind.LINK, [link.url for link in some[:1]])
    return site, documents


@pytest.mark.parametrize("seed", range(3))
def test_the_rollups_and_lists_agree_with_the_links(watch, seed):
    site, documents = lived_in(watch, seed)
    links = watch.read(views.find_links, site, URLS)
    broken = {url: link for url, link in links.items() if link.state in BROKEN}
    assert broken and links.keys() == {url for urls in documents.values() for url in urls}
    assert watch.read(views.totals, site) == Counter(link.state for link in links.values())
    causes = {(cause.reason, cause.status): cause.links for cause in watch.read(views.by_cause, site)}
    assert causes == Counter((link.reason, link.status) for link in broken.values())
    hosts = {host.host: host.broken for host in watch.read(views.by_host, site).items}
    assert hosts == Counter(link.host for link in broken.values())
    pages = watch.read(views.by_page, site).items
    counted = Counter(name for name, urls in documents.items() for _ in broken.keys() & urls)
    assert {page.name: page.broken for page in pages} == counted

    def listed(**wanted):
        total = watch.read(views.list_links, site, LinkFilter(**wanted)).total
        parts = [watch.read(views.list_links, site, LinkFilter(**wanted), start, 3) for start in range(0, total, 3)]
        return sorted(link.url for part in parts for link in part.items)

    assert listed(states=CITED) == sorted(links)
    assert listed(host="h1.localhost") == sorted(url for url in broken if "//h1." in url)
    assert listed(status=404) == sorted(url for url, link in broken.items() if link.status == 404)
    assert listed(document=pages[0].key) == sorted(broken.keys() & documents[pages[0].name])
    assert listed(search="page_1", states=CITED) == sorted(url for url in links if "Page_1" in url)
    assert listed(search="%") == []


@pytest.mark.parametrize("share", [0, 1])
def test_a_search_finds_the_same_by_index_as_by_reading_the_table(watch, monkeypatch, share):
    monkeypatch.setattr(views, "FULL_SCAN_SHARE", share)
    site, _ = lived_in(watch, 0)
    watch.citing(*URLS, name="other")
    for states in CITED, BROKEN, ():
        listed = watch.read(views.list_links, site, LinkFilter(states=states)).items
        assert watch.read(views.list_links, site, LinkFilter(states=states, search="page_")).items == listed
