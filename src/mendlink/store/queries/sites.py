"""Organisations, their sites, and the sites' ignore lists."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.columns import storable
from mendlink.store.database import batches, insert_into, upsert
from mendlink.store.records import Ignore, Organisation, Site
from mendlink.store.rows import first, values_of
from mendlink.store.secrets.credentials import stored_columns, with_credentials
from mendlink.store.secrets.keys import key_file_of
from mendlink.store.tables import service as t


def find_organisation(db: sa.Connection, name: str) -> Organisation | None:
    return first(db, Organisation, sa.select(t.organisation).where(t.organisation.c.name == storable(name)))


def ensure_organisation(db: sa.Connection, name: str) -> Organisation:
    db.execute(insert_into(db, t.organisation).values(name=name).on_conflict_do_nothing())
    return Organisation(*db.execute(sa.select(t.organisation).where(t.organisation.c.name == name)).one())


def find_site(db: sa.Connection, organisation: Organisation, name: str) -> Site | None:
    return next(iter(_sites(db, t.site.c.organisation_id == organisation.id, t.site.c.name == storable(name))), None)


def find_site_by_names(db: sa.Connection, organisation: str, name: str) -> Site | None:
    owner = find_organisation(db, organisation)
    return find_site(db, owner, name) if owner else None


def site_by_id(db: sa.Connection, site_id: int) -> Site | None:
    """The site as it is now; cheap enough to poll for its revisions."""
    return next(iter(_sites(db, t.site.c.id == site_id)), None)


def list_sites(db: sa.Connection, organisation: Organisation) -> list[Site]:
    return _sites(db, t.site.c.organisation_id == organisation.id)


def preserving_sites(db: sa.Connection) -> list[Site]:
    return [site for site in _sites(db, t.site.c.outbound) if site.settings.preserve]


def all_site_ids(db: sa.Connection) -> list[int]:
    return list(db.scalars(sa.select(t.site.c.id)))


def sites_due(db: sa.Connection, now: float, changed_before: float) -> list[int]:
    """Those that are due for a sweep, a report, or a notification of changes."""
    site = t.site.c
    owed = sa.or_(site.next_sweep_at <= now, site.next_report_at <= now, site.news_since <= changed_before)
    return list(db.scalars(sa.select(site.id).where(owed)))


def lock_sites(db: sa.Connection, ids: Iterable[int]) -> list[Site]:
    """Whoever changes anything of a site takes this lock first, so that its counts add up and nothing deadlocks."""
    query = sa.select(t.site).where(t.site.c.id.in_(set(ids))).order_by(t.site.c.id).with_for_update(key_share=True)
    return [_site(db, row) for row in db.execute(query)]


def insert_site(db: sa.Connection, site: Site) -> Site | None:
    """None if the name is taken."""
    values = values_of(site) | stored_columns(site, key_file_of(db.dialect))
    del values["unreadable"]
    row = db.execute(insert_into(db, t.site).values(values).on_conflict_do_nothing().returning(*t.site.c)).first()
    return _site(db, row) if row else None


def update_site(db: sa.Connection, site_id: int, **values: Any) -> Site:
    if changed := {key: values[key] for key in ("sources", "logins", "settings", "unreadable") if key in values}:
        (current,) = lock_sites(db, [site_id])
        values |= stored_columns(structs.replace(current, **changed), key_file_of(db.dialect))
        values.pop("unreadable", None)
    update = sa.update(t.site).where(t.site.c.id == site_id).values(values)
    return _site(db, db.execute(update.returning(*t.site.c)).one())


def raise_revision(db: sa.Connection, site_id: int, column: str = "revision") -> Site:
    return update_site(db, site_id, **{column: t.site.c[column] + 1})


def delete_site(db: sa.Connection, site_id: int) -> None:
    db.execute(sa.delete(t.site).where(t.site.c.id == site_id))


def list_ignores(db: sa.Connection, site: Site) -> list[Ignore]:
    rule = t.ignore_rule.c
    query = sa.select(t.ignore_rule).where(rule.site_id == site.id).order_by(rule.created_at, rule.key)
    return [Ignore(*row) for row in db.execute(query)]


def save_ignores(db: sa.Connection, rules: Sequence[Ignore]) -> None:
    upsert(db, t.ignore_rule, [structs.asdict(rule) for rule in rules])


def delete_ignores(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> None:
    rule = t.ignore_rule.c
    for batch in batches(keys):
        db.execute(sa.delete(t.ignore_rule).where(rule.site_id == site.id, rule.key.in_(batch)))


def _sites(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Site]:
    return [_site(db, row) for row in db.execute(sa.select(t.site).where(*conditions).order_by(t.site.c.name))]


def _site(db: sa.Connection, row: Iterable[Any]) -> Site:
    site = Site(*row)
    return with_credentials(site, key_file_of(db.dialect)) if site.unreadable else site
