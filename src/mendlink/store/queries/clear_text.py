"""Encrypting what an earlier release stored in the clear. It needs the key, so it is no migration."""

import sqlalchemy as sa

from mendlink.store.database import writing
from mendlink.store.queries.sites import all_site_ids, lock_sites, update_site
from mendlink.store.secrets.keys import PREFIX
from mendlink.store.tables import service as t


def may_remain(db: sa.Connection) -> bool:
    return db.execute(sa.select(t.clear_text)).first() is not None


def encrypt_all(db: sa.Connection) -> None:
    for site in lock_sites(db, all_site_ids(db)):
        update_site(db, site.id, settings=site.settings)
    for column in t.channel.c.address, t.channel.c.secret, t.site_link.c.secret_url:
        id, as_stored = column.table.c.id, sa.type_coerce(column, sa.Text)
        for row in db.execute(sa.select(id, column).where(as_stored != "", ~as_stored.startswith(PREFIX))).all():
            db.execute(sa.update(column.table).where(id == row[0]).values({column: row[1]}))


def erase_old_copies(engine: sa.Engine) -> None:
    """Both databases keep old versions of rows in their files until these are written anew."""
    connection = engine.raw_connection()
    connection.detach()  # It runs outside any transaction, so it is not fit for the pool afterwards.
    try:
        cursor = connection.cursor()
        if engine.dialect.name == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if (row := cursor.fetchone()) and row[0]:
                return  # A reader is in the way, so it is left for the next start.
        else:
            connection.dbapi_connection.autocommit = True  # type: ignore[union-attr]
            cursor.execute("VACUUM (FULL, ANALYZE) site, channel")
            cursor.execute("SELECT 1 FROM site_link WHERE secret_url IS NOT NULL LIMIT 1")
            if cursor.fetchone():  # It may be large, and is locked meanwhile.
                cursor.execute("VACUUM (FULL, ANALYZE) site_link")
    finally:
        connection.close()
    with writing(engine) as db:
        db.execute(sa.delete(t.clear_text))
