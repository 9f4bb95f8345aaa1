"""Credentials are stored encrypted. A key that is lost, or is another, costs nothing else and destroys nothing."""

import base64
import contextlib
import logging
import sqlite3
from pathlib import Path

import msgspec
import pytest
import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.exhaustion import lacking_resource
from mendlink.model import MendlinkError, Reason
from mendlink.settings.check import HostSettings
from mendlink.settings.service import SECRET_SETTINGS, SiteSettings
from mendlink.store.accounts.audit import list_entries
from mendlink.store.queries.outbox import list_channels
from mendlink.store.records import ChannelKind
from mendlink.watch import sites
from mendlink.watch.notify.channels import add_channel
from mendlink.watch.notify.delivery import send_test
from mendlink.watch.unreadable import log_unreadable_secrets
from tests.support.dashboard import serving
from tests.support.schemas import downgrade
from tests.support.watching import DAY, Watch
from tests.support.web import Answer, page

SECRET = "sesame"
SIGNED_IN = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()
SETTINGS = {
    "headers": (f"X-Key: {SECRET}",),
    "cookies": (f"session={SECRET}",),
    "basic_auth": f"ann:{SECRET}",
    "wordpress_auth": f"ann:{SECRET}",
    "base_url": f"https://ann:{SECRET}@docs.localhost/",
    "hosts": {"api.localhost": HostSettings(headers={"X-Key": SECRET})},
}


def with_password(url):
    return url.replace("//", f"//ann:{SECRET}@")


def private(body="fine"):
    """As many hosts do, it tells a stranger that the page does not exist."""
    return lambda request: page(body=body) if request.headers.get("authorization") == SIGNED_IN else Answer(404)


def as_stored(watch):
    """Every row, and for SQLite every byte of its files."""
    with watch.service.reading() as db:
        rows = repr(
            [db.exec_driver_sql(f'SELECT * FROM "{table}"').all() for table in sa.inspect(db).get_table_names()]
        ).encode()
        if watch.service.is_cluster:
            db.exec_driver_sql("CHECKPOINT")
            files = "SELECT pg_read_binary_file(pg_relation_filepath(relid)) FROM pg_stat_user_tables"
            return rows + b"".join(db.exec_driver_sql(files).scalars())
    # Closing a file would drop SQLite's locks on it, so they are read once it is closed.
    watch.service.engine.dispose()
    path = Path(watch.service.engine.url.database)
    return rows + b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def furnish(watch):
    """A site with a secret of every kind."""
    site = watch.add(with_password("http://127.0.0.1:9/"), "wordpress:http://127.0.0.1:19/", **SETTINGS)
    watch.push(site, "post", links=[with_password(f"https://other.localhost/{n}") for n in range(2)])
    add_channel(watch.service, site, ChannelKind.EMAIL, "ann@localhost")
    for kind in ChannelKind.SLACK, ChannelKind.WEBHOOK:
        add_channel(watch.service, site, kind, f"http://127.0.0.1:9/{SECRET}")
    return site


def secrets_of(watch, site):
    site, channels = watch.fresh(site), watch.read(list_channels, site)
    return (
        {key: getattr(site.settings, key) for key in SETTINGS},
        site.logins,
        [(channel.address, channel.secret) for channel in channels],
        sorted(link.secret_url for link in watch.links(site).values()),
    )


def test_no_secret_is_stored_in_the_clear(watch):
    assert set(SECRET_SETTINGS) <= set(SETTINGS)
    site = furnish(watch)
    settings, logins, channels, links = secrets_of(watch, site)
    assert (
        settings == SETTINGS and SECRET in repr(logins) and channels[2][1].startswith("whsec_") and SECRET in links[0]
    )
    stored = as_stored(watch)
    assert SECRET.encode() not in stored and b"whsec_" not in stored and b"ann@localhost" in stored


def test_nor_does_a_sweep_leave_one_behind(watch, web):
    other = web.host({"/old": Answer(302, headers={"Location": "/new"}), "/new": private()}, address="127.0.0.2")
    links = "".join(f'<a href="{with_password(other.url(path))}">a</a>' for path in ("/old", "/gone"))
    own = web.host({"/": private(f'<a href="/lost">a</a>{links}')})
    site = watch.add(with_password(own.url()))
    add_channel(watch.service, site, ChannelKind.WEBHOOK, f"http://127.0.0.1:9/{SECRET}")
    watch.kill(site)
    assert sorted(watch.states(site).values()) == ["dead", "dead", "healthy"]
    assert SECRET.encode() not in as_stored(watch)


def test_what_an_earlier_release_stored_is_encrypted_and_erased_from_the_files(watching):
    old = watching(key_file="old.key")
    site = furnish(old)
    before = _, logins, channels, links = secrets_of(old, site)
    with old.service.writing() as db:
        downgrade(db, "0004")
        settings, logins = (msgspec.json.encode(each).decode() for each in (SiteSettings(**SETTINGS), logins))
        db.execute(sa.text("UPDATE site SET settings = :a, logins = :b"), {"a": settings, "b": logins})
        for id, (address, secret) in enumerate(channels, 1):
            change = sa.text("UPDATE channel SET address = :a, secret = :b WHERE id = :id")
            db.execute(change, {"a": address, "b": secret, "id": id})
        for link in links:
            db.execute(
                sa.text("UPDATE site_link SET secret_url = :a WHERE url LIKE :b"), {"a": link, "b": f"%{link[-2:]}"}
            )
    assert SECRET.encode() in as_stored(old)

    stranger = watching(key_file="old.key/cannot be made")
    stranger.service.encrypt_clear_text()
    assert secrets_of(stranger, site) == before

    new = watching(key_file="new.key")
    assert Path("new.key").exists() != new.service.is_cluster  # There, only a server's key will do.
    new.service.encrypt_clear_text()
    assert secrets_of(new, site) == before
    stranger.service.close()
    assert SECRET.encode() not in as_stored(new) and b"whsec_" not in as_stored(new)


def test_nothing_is_left_in_free_pages_or_the_write_ahead_log(tmp_path):
    url, path = f"sqlite:///{tmp_path}/db", tmp_path / "db"
    with Watch(url).service as service:
        sites.ensure_organisation(service, "default")
        with service.writing() as db:
            downgrade(db, "0004")
    with contextlib.closing(sqlite3.connect(path)) as other:  # While it is open, the log stays.
        other.executescript(f"PRAGMA secure_delete = OFF; CREATE TABLE a AS SELECT '{SECRET * 9999}'; DROP TABLE a")
        assert SECRET.encode() in Path(f"{path}-wal").read_bytes()
        Watch(url).service.close()
        assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.glob("db*"))


def test_a_process_with_another_key_overwrites_nothing(watching, caplog):
    one, other = watching(key_file="one.key"), watching(key_file="other.key")
    site = furnish(one)
    before, seen = secrets_of(one, site), other.fresh(site)
    assert seen.signs_in and SECRET not in repr(secrets_of(other, site))
    sites.edit_site(
        other.service, seen, sources=[*seen.sources, "https://a.localhost/"], settings=replace(seen.settings, depth=1)
    )
    with pytest.raises(MendlinkError, match=r"cannot be decrypted.*remove the channel and add it again"):
        send_test(other.service, site, other.read(list_channels, site)[2].name)
    assert secrets_of(one, site) == before and one.fresh(site).settings.depth == 1
    assert not Path("other.key").exists()

    with caplog.at_level(logging.WARNING):
        log_unreadable_secrets(one.service)
        log_unreadable_secrets(other.service)
    (warning,) = caplog.records
    assert "basic_auth" in warning.facts["secrets"] and warning.facts["key_file"].endswith("other.key")


def test_without_the_key_nothing_is_taken_for_broken_and_with_it_all_is_as_before(watch, web):
    other = web.host({"/public": page(), "/api": private(), "/link": private()}, address="127.0.0.2")
    api = web.host({"/": private()}, address="127.0.0.3")
    own = web.host({"/": private('<a href="/inner">a</a>'), "/inner": private()})
    site = watch.add(
        own.url(), basic_auth=f"ann:{SECRET}", hosts={"127.0.0.3": HostSettings(headers={"Authorization": SIGNED_IN})}
    )
    watch.push(site, "post", links=[other.url("/public"), with_password(other.url("/link")), api.url()])
    watch.sweep(site)
    healthy = watch.states(site)
    assert list(healthy.values()) == ["healthy"] * 4

    key, asked = Path(watch.service.key_file.path), len(own.seen) + len(api.seen)
    key.rename("elsewhere")
    for _ in range(2):
        watch.later(DAY)
        sweep = watch.sweep(site, everything=True)
    assert "cannot be decrypted" in sweep.error and len(own.seen) + len(api.seen) == asked
    links = watch.links(site)
    assert links.keys() == healthy.keys() and links.pop(other.url("/public")).state == "healthy"
    assert links.pop(own.url("/inner")).state in ("healthy", "unverified")
    assert [(link.reason, "key_file" in link.finding.detail) for link in links.values()] == [
        (Reason.OUR_FAULT, True)
    ] * 2

    Path("elsewhere").rename(key)
    assert watch.sweep(site, everything=True).error is None and watch.states(site) == healthy


def test_a_lost_secret_can_be_given_again_or_dropped(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("MENDLINK_DB", url := f"sqlite:///{tmp_path}/db")
    watch = Watch(url)
    with watch.service, serving(url) as dashboard:
        site = watch.add("https://docs.localhost/", basic_auth="a:b", cookies=("a=b",))
        watch.push(site, "post", links=[link := with_password("https://other.localhost/")])
        add_channel(watch.service, site, ChannelKind.SLACK, "http://127.0.0.1:9/hook")
        (tmp_path / "db.key").unlink()
        editor = dashboard.signed_in("editor")
        shown = editor.get("/sites/docs/settings").text
        assert "(cookies, basic_auth) cannot be decrypted" in shown and "an address that cannot be decrypted" in shown
        assert editor.submit("/sites/docs/settings/sources", sources="https://b.localhost/").status_code == 403
        assert "cannot be decrypted" in cli("site", "list").stdout

        assert cli("site", "edit", "docs", "--basic-auth", "c:d", "--set", "cookies=").returncode == 0
        watch.push(site, "post", links=[link])
        site = watch.fresh(site)
        assert (site.settings.basic_auth, site.unreadable) == ("c:d", {})
        assert [each.secret_url for each in watch.links(site).values()] == [link]


def test_a_key_file_that_cannot_be_made_is_named_and_nothing_is_half_done(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("MENDLINK_DB", url := f"sqlite:///{tmp_path}/db")
    monkeypatch.setenv("MENDLINK_KEY_FILE", unusable := f"{tmp_path}/db/key")
    added = cli("site", "add", "docs", "--webhook", "http://127.0.0.1:9/", "--allow-network", "127.0.0.0/8")
    assert added.returncode == 2 and "the setting is key_file" in added.stderr
    watch = Watch(url, key_file=unusable)
    with watch.service, pytest.raises(MendlinkError, match="key_file") as raised:
        add_channel(watch.service, watch.add("https://docs.localhost/"), ChannelKind.SLACK, "http://127.0.0.1:9/")
    assert lacking_resource(raised.value) is None  # The error is its own cause.


def test_a_site_is_not_accepted_while_its_key_is_lost_and_accepting_is_audited(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("MENDLINK_DB", url := f"sqlite:///{tmp_path}/db")
    watch, key = Watch(url), tmp_path / "db.key"
    with watch.service:
        watch.add("https://docs.localhost/", basic_auth="a:b")
        key.rename(tmp_path / "elsewhere")
        assert "cannot be accepted" in cli("sweep", "docs", "--accept", "--background").stderr
        (tmp_path / "elsewhere").rename(key)
        assert cli("sweep", "docs", "--accept", "--background").returncode == 0
        [entry] = watch.read(list_entries, sites.get_organisation(watch.service, "default")).items
        assert (entry.actor, entry.action) == ("(command line)", "site.accept")
