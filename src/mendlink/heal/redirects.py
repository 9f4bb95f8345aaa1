"""Setting, revoking and withdrawing a site's redirects. Like the service's other changes, these block."""

from collections.abc import Mapping

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.heal.home import Home, as_location, page_key
from mendlink.judge import urls
from mendlink.model import MendlinkError
from mendlink.store import missing, views
from mendlink.store import redirects as store
from mendlink.store.columns import storable
from mendlink.store.records import Site
from mendlink.store.redirects import RedirectState, StoredRedirect
from mendlink.store.schema import key_of
from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.suggest.pages import is_own_path
from mendlink.watch.service import NotFound, Service

MAX_REDIRECTS = 20_000


def set_redirect(service: Service, site: Site, path: str, target: str, author: str) -> StoredRedirect:
    """Each is a path, or a URL of the site's own. It takes the place of whatever was set, learned or revoked."""
    home = Home.of(site)
    path, target = page_key(_own_path(path, home, "from")), _own_path(target, home, "to")
    with service.changing(site.id) as (db, site):
        return save_redirect(db, site, home, path, target, storable(author), service.clock.now())


def revoke_redirect(service: Service, site: Site, path: str, author: str) -> StoredRedirect:
    """From now on the path is not redirected, not even to a page that the suggester is sure of."""
    path = page_key(_own_path(path, Home.of(site), "from"))
    key, now = key_of(path), service.clock.now()
    with service.changing(site.id) as (db, site):
        known = store.redirects_by_key(db, site, [key]).get(key)
        target = known.target if known else missing.sure_page(db, site, key)
        if target is None:
            raise NotFound(f"the site has no redirect from {path[:200]}")
        if known is None:
            _check_room(db, site)
        revoked = StoredRedirect(site.id, key, path, target, storable(author), now, revoked_at=now)
        store.save_redirects(db, site, [revoked])
    return revoked


def active_redirects(service: Service, site: Site) -> list[StoredRedirect]:
    with service.reading() as db:
        return [found for found in store.all_redirects(db, site) if found.state is RedirectState.ACTIVE]


def save_redirect(
    db: sa.Connection, site: Site, home: Home, path: str, target: str, author: str | None, now: float
) -> StoredRedirect:
    """No redirect ever leads to another, so there can be no loop: each is made to lead to the end at once."""
    key, onward_key = key_of(path), key_of(page_key(target))
    known = store.redirects_by_key(db, site, [key, onward_key])
    onward = known.get(onward_key)
    if onward and onward.state is RedirectState.ACTIVE and onward_key != key:
        target = onward.target
    if page_key(target) == path:
        raise MendlinkError(f"that would send {path[:200]} round in a loop")
    if key not in known:
        _check_room(db, site)
    target, listed = as_location(target), _listed(db, site, home, target)
    saved = StoredRedirect(site.id, key, path, target, author, now, listed)
    changes = {key: saved}
    for earlier in store.redirects_to(db, site, path):
        if earlier.revoked_at is None and page_key(earlier.target) == path and earlier.key != key:
            revoked_at = now if earlier.path == page_key(target) else None
            changes[earlier.key] = replace(earlier, target=target, page_key=listed, gone_at=None, revoked_at=revoked_at)
    store.save_redirects(db, site, list(changes.values()))
    missing.forget_visits(db, site, key)
    return saved


def note_targets(db: sa.Connection, site: Site, is_there: Mapping[str, bool], now: float) -> None:
    """Withdraws the redirects to pages that have answered 404, and restores those to pages that are back."""
    changed = []
    for found in store.all_redirects(db, site):
        seen = is_there.get(page_key(found.target))
        if seen and found.state is RedirectState.WITHDRAWN:
            changed.append(replace(found, gone_at=None, page_key=None if found.unlisted else found.page_key))
        elif seen is False and found.gone_at is None:
            changed.append(replace(found, gone_at=now))
    store.save_redirects(db, site, changed)


def _listed(db: sa.Connection, site: Site, home: Home, target: str) -> bytes | None:
    url = urls.serialise(home.origin + target.partition("#")[0]) or ""
    return next((page.url_key for page in views.documents_at(db, site, [url]) if page.published), None)


def _check_room(db: sa.Connection, site: Site) -> None:
    if store.count(db, site) >= MAX_REDIRECTS:
        raise MendlinkError(f"a site may have at most {MAX_REDIRECTS:,} redirects")


def _own_path(written: str, home: Home, role: str) -> str:
    path = written.strip()
    if urls.scheme_of(path) in ("http", "https"):
        path = home.key_of(urls.serialise(path) or "")
    if len(path) > MAX_PATH_LENGTH:
        raise MendlinkError(f"a redirect's paths may have at most {MAX_PATH_LENGTH:,} characters")
    if is_own_path(path):
        path = home.key_of(urls.join(home.origin, path) or "")  # As a browser reads it, without `..`.
    if not is_own_path(path) or not is_own_path(page_key(path)):
        raise MendlinkError(f"a redirect must lead {role} a path of this site, such as /docs/install/")
    return path
