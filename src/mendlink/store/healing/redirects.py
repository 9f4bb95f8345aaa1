"""A site's redirects, and the secret that signs its clicks. Change them under the site's lock."""

import secrets
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec import Struct

from mendlink.store.database import insert_into, upsert
from mendlink.store.records import Site
from mendlink.store.rows import Paged, count_rows, first, paged, rows_in, values_of
from mendlink.store.tables import healing as t
from mendlink.store.tables.service import document
from mendlink.urls.secrets import holds_secret

_redirect, _heal = t.redirect.c, t.heal_site.c


class RedirectState(StrEnum):
    ACTIVE = "active"
    WITHDRAWN = "withdrawn"  # Its target has gone. It is active again if that comes back.
    REVOKED = "revoked"  # By a person. Nothing is learned or guessed for its path until a person sets another.


class StoredRedirect(Struct, frozen=True):
    """A learned one has no `author`. `page_key` is the `url_key` of its target, if that was among the site's documents;
    `unlisted`, which is no column, says that it no longer is, or for a learned one that it has become `noindex`.
    `gone_at` is when the target was seen to answer 404. `key` is made of `path` with its parameters sorted."""

    site_id: int
    key: bytes
    path: str
    target: str
    author: str | None
    changed_at: float
    page_key: bytes | None = None
    gone_at: float | None = None
    revoked_at: float | None = None
    unlisted: bool = False

    @property
    def state(self) -> RedirectState:
        if self.revoked_at is not None:
            return RedirectState.REVOKED
        is_gone = self.unlisted or self.gone_at is not None or (self.author is None and holds_secret(self.target))
        return RedirectState.WITHDRAWN if is_gone else RedirectState.ACTIVE


class SigningKey(NamedTuple):
    secret: bytes
    revision: int


def signing(db: sa.Connection, site: Site) -> SigningKey | None:
    return first(db, SigningKey, sa.select(_heal.secret, _heal.revision).where(_heal.site_id == site.id))


def raise_revision(db: sa.Connection, site: Site) -> SigningKey:
    """The first time, this makes the secret."""
    insert = insert_into(db, t.heal_site).values(site_id=site.id, secret=secrets.token_bytes(32), revision=1)
    raised = insert.on_conflict_do_update(index_elements=["site_id"], set_={"revision": _heal.revision + 1})
    return SigningKey(*db.execute(raised.returning(_heal.secret, _heal.revision)).one())


def all_redirects(db: sa.Connection, site: Site) -> list[StoredRedirect]:
    return [StoredRedirect(*row) for row in db.execute(_select(site).order_by(_redirect.path))]


def latest_redirects(db: sa.Connection, site: Site, offset: int = 0, limit: int = 50) -> Paged[StoredRedirect]:
    query = _select(site).order_by(_redirect.changed_at.desc(), _redirect.key)
    return paged(db, StoredRedirect, query, offset, limit)


def redirects_by_key(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> dict[bytes, StoredRedirect]:
    return {row.key: StoredRedirect(*row) for row in rows_in(db, _select(site), _redirect.key, keys)}


def redirects_by_lower_path(db: sa.Connection, site: Site, paths: Sequence[str]) -> list[StoredRedirect]:
    """Those whose path is one of these, once it is in lower case and has no final slash."""
    folded = sa.func.rtrim(sa.func.lower(_redirect.path), "/", type_=sa.Text)
    return [StoredRedirect(*row) for row in rows_in(db, _select(site), folded, paths)]


def count(db: sa.Connection, site: Site) -> int:
    return count_rows(db, _redirect.site_id == site.id)


def save_redirects(db: sa.Connection, site: Site, redirects: Sequence[StoredRedirect]) -> None:
    if redirects:
        upsert(db, t.redirect, [values_of(redirect, without="unlisted") for redirect in redirects])
        raise_revision(db, site)


def _select(site: Site) -> sa.Select[*tuple[Any, ...]]:
    page = document.c
    listed = sa.exists().where(page.site_id == site.id, page.url_key == _redirect.page_key, page.published)
    is_hidden = sa.and_(_redirect.author.is_(None), listed.where(page.noindex))
    unlisted = sa.and_(_redirect.page_key.is_not(None), sa.or_(~listed, is_hidden))
    return sa.select(t.redirect, unlisted).where(_redirect.site_id == site.id)
