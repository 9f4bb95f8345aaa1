"""A database written by any release opens, whole, in this one."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from mendlink.store.cache import FILE_NAME, Cache
from mendlink.store.queries import views
from mendlink.store.queries.sites import find_site_by_names
from mendlink.store.tables.cache import key_of
from tests.support.watching import Watch


def rows_by_table():
    with contextlib.closing(sqlite3.connect(FILE_NAME)) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in names}


@pytest.fixture(params=sorted(Path(__file__).with_name("released").glob("*.sql")), ids=lambda path: path.stem)
def released(request, monkeypatch):
    with contextlib.closing(sqlite3.connect(FILE_NAME)) as database:
        database.executescript(request.param.read_text("utf-8"))
    monkeypatch.setenv("MENDLINK_DB", f"sqlite:///{FILE_NAME}")


def test_the_migrations_lose_no_row(released):
    before = rows_by_table()
    Cache(".").close()
    assert before["cached_link"] and before.items() <= rows_by_table().items()


def test_a_redirect_with_several_parameters_can_still_be_revoked(released, cli):
    path = "/index.php?title=Help&id=7"
    with contextlib.closing(sqlite3.connect(FILE_NAME)) as database, database:
        database.execute("UPDATE redirect SET path = ?, key = ? WHERE rowid = 1", (path, key_of(path)))
    assert cli("redirects", "revoke", "blog", path).returncode == 0
    assert cli("redirects", "list", "blog").stdout.count(path) == 1


def test_a_search_finds_a_stored_link_by_its_letters(released):
    with contextlib.closing(sqlite3.connect(FILE_NAME)) as database, database:
        database.execute("UPDATE site_link SET url = url || '/caf%C3%A9' WHERE state = 'dead'")
    watch = Watch(f"sqlite:///{FILE_NAME}")
    with watch.service:
        site = watch.read(find_site_by_names, "default", "blog")
        assert watch.read(views.list_links, site, views.LinkFilter(search="CAFÉ")).total == 1


def test_the_commands_find_what_was_stored(released, cli):
    links = json.loads(cli("report", "blog", "--format", "json", "--all").stdout)["links"]
    assert {link["url"].rpartition("/")[2]: (link["verdict"], link["standing"]) for link in links} == {
        "about": ("ok", "healthy"),
        "gone": ("broken", "dead"),
        "moved": ("ok", "healthy"),
        "shut": ("unverified", "unknown"),
    }
    assert "cms" in cli("token", "list").stdout
    assert "/about" in cli("redirects", "list", "blog").stdout
