import contextlib
import sqlite3

from msgspec.structs import replace

from mendlink.model import Finding, Reason
from mendlink.store.queries.links import save_links
from mendlink.suggest.drift import Fingerprint
from mendlink.watch.scheduling.recording import record
from tests.support.keywords import content, vocabulary
from tests.support.schemas import downgrade
from tests.support.watching import Watch

LINKS = 1000


def bytes_used(watch):
    """Packed, since how full split pages are depends on the length of every other column."""
    with contextlib.closing(sqlite3.connect(watch.service.engine.url.database, isolation_level=None)) as db:
        db.execute("VACUUM")
        return db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


def test_links_from_before_gain_fingerprints_of_at_most_200_bytes(tmp_path):
    watch = Watch(url := f"sqlite:///{tmp_path}/store.sqlite3")
    site = watch.citing(*(f"https://h{n % 50}.localhost/notes/{'a' * (n % 40)}{n}" for n in range(LINKS)))
    found = {link.key: Finding(Reason.OK, status=200, latency_ms=100) for link in watch.links(site).values()}
    with watch.service, watch.service.writing() as db:
        record(db, watch.service, found, watch.clock.now())
        downgrade(db, "0007")
    watch = Watch(url)
    with watch.service:
        links, before = watch.links(site).values(), bytes_used(watch)
        assert {(link.state, link.fingerprint) for link in links} == {("healthy", None)}
        largest = Fingerprint.of(content("T" * 99, vocabulary(1, 200)), 0).to_bytes()
        with watch.service.writing() as db:
            save_links(db, site, [(link, replace(link, fingerprint=largest)) for link in links], 0)
        assert (bytes_used(watch) - before) / LINKS <= 200
