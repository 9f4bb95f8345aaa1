"""Setting, revoking and withdrawing a site's redirects. Like the service's other changes, these block."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink import urls
from mendlink.heal.pages.stored import live_pages
from mendlink.heal.redirects.table import MAX_HOPS, RedirectTable, sources_for
from mendlink.heal.site_address import SiteAddress, as_location, encode_path, page_key, page_name, without_tracking
from mendlink.model import MendlinkError
from mendlink.store.columns import storable
from mendlink.store.healing import missing
from mendlink.store.healing import redirects as store
from mendlink.store.healing.redirects import RedirectState, StoredRedirect
from mendlink.store.queries import views
from mendlink.store.records import Site
from mendlink.store.tables.cache import key_of
from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.suggest.pages import is_own_path
from mendlink.watch.service import NotFound, Service

MAX_REDIRECTS = 20_000

_ENDINGS = ("", ".html", ".htm", ".php", "/index.html", "/index.htm", "/index.php")


def set_redirect(service: Service, site: Site, path: str, target: str, author: str) -> StoredRedirect:
    """Each is a path, or a URL of the site's own. It takes the place of whatever was set, learned or revoked."""
    site_address = SiteAddress.of(site)
    path, target = without_tracking(_own_path(path, site_address, "from")), _own_path(target, site_address, "to")
    with service.changing(site.id) as (db, site):
        return save_redirect(db, site, site_address, path, target, storable(author), service.clock.now())


def revoke_redirect(service: Service, site: Site, path: str, author: str) -> StoredRedirect:
    """From now on the path is not redirected, not even to a page that the suggester is sure of."""
    path = without_tracking(_own_path(path, SiteAddress.of(site), "from"))
    key, now = key_of(page_key(path)), service.clock.now()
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
    """Those that are in force, each with the end of its chain as its target."""
    with service.reading() as db:
        table = read_table(db, site, SiteAddress.of(site))
    return [replace(rule, target=end) for rule in table.rules.values() if (end := table.destination(rule.path))]


def secret_of(service: Service, site: Site) -> bytes:
    """The key that signs the site's clicks. It is made on first use."""
    with service.reading() as db:
        if signing := store.signing(db, site):
            return signing.secret
    with service.changing(site.id) as (db, site):
        return store.raise_revision(db, site).secret


def read_table(
    db: sa.Connection, site: Site, site_address: SiteAddress, starts: Collection[str] | None = None
) -> RedirectTable:
    """All the rules, or those that a request for one of `starts` can meet."""
    if starts is None:
        table = RedirectTable(store.all_redirects(db, site))
    else:
        respelled = [rule.path for rule in store.redirects_by_lower_path(db, site, _other_spellings(starts))]
        table = RedirectTable(_rules_from(db, site, [*starts, *respelled]))
    passed = [rule.target for rule in table.rules.values() if table.rule_for(page_key(rule.target))]
    table.live = frozenset(live_pages(db, site, site_address, passed))
    return table


def save_redirect(
    db: sa.Connection, site: Site, site_address: SiteAddress, path: str, target: str, author: str | None, now: float
) -> StoredRedirect:
    """It is kept as it is written, and no other rule changes, so that revoking it undoes all that it did."""
    key = key_of(page_key(path))
    listed = _listed(db, site, site_address, target)
    saved = StoredRedirect(site.id, key, path, as_location(target), author, now, listed)
    others = _rules_from(db, site, [path], saved)
    if RedirectTable([*others, saved]).loops(path):
        advice = "; revoke a redirect that leads back to it first" if page_key(target) != page_key(path) else ""
        raise MendlinkError(f"that would send {path[:200]} round in a loop{advice}")
    if not store.redirects_by_key(db, site, [key]):
        _check_room(db, site)
    store.save_redirects(db, site, [saved])
    missing.delete_visits(db, site, key)
    return saved


def _other_spellings(addresses: Collection[str]) -> list[str]:
    """The usual ones, as `redirects_by_lower_path` wants them."""
    stems = {encode_path(page_name(each.partition("?")[0])).rstrip("/").lower() for each in addresses}
    return [stem + ending for stem in stems for ending in _ENDINGS]


def _rules_from(
    db: sa.Connection, site: Site, starts: Collection[str], unsaved: StoredRedirect | None = None
) -> list[StoredRedirect]:
    table, asked = RedirectTable([unsaved] if unsaved else []), {unsaved.key} if unsaved else set()
    addresses = set(starts)
    for _ in range(MAX_HOPS + 1):
        keys = {key_of(source) for address in addresses for source in sources_for(page_key(address))} - asked
        asked |= keys
        table.add(store.redirects_by_key(db, site, list(keys)).values())
        addresses = {onward for address in addresses if (onward := table.next_address(address))}
    return list(table.rules.values())


def record_targets(db: sa.Connection, site: Site, is_there: Mapping[str, bool], now: float) -> None:
    """Withdraws the redirects to pages that have answered 404, and restores those to pages that are back."""
    changed = []
    for found in store.all_redirects(db, site):
        seen = is_there.get(page_key(found.target))
        if seen and found.state is RedirectState.WITHDRAWN:
            # A learned one waits for its target to be listed again, which a page that has become `noindex` is not.
            keeps = found.author is None or not found.unlisted
            back = replace(found, gone_at=None, page_key=found.page_key if keeps else None)
            changed += [back] if back != found else []
        elif seen is False and found.gone_at is None:
            changed.append(replace(found, gone_at=now))
    store.save_redirects(db, site, changed)


def _listed(db: sa.Connection, site: Site, site_address: SiteAddress, target: str) -> bytes | None:
    url = urls.serialise(site_address.origin + target.partition("#")[0]) or ""
    return next((page.url_key for page in views.documents_at(db, site, [url]) if page.published), None)


def _check_room(db: sa.Connection, site: Site) -> None:
    if store.count(db, site) >= MAX_REDIRECTS:
        raise MendlinkError(f"a site may have at most {MAX_REDIRECTS:,} redirects")


def _own_path(written: str, site_address: SiteAddress, role: str) -> str:
    path = written.strip()
    if urls.has_web_scheme(path):
        path = site_address.key_of(urls.serialise(path) or "")
    if len(path) > MAX_PATH_LENGTH:
        raise MendlinkError(f"a redirect's paths may have at most {MAX_PATH_LENGTH:,} characters")
    if is_own_path(path):
        path = site_address.key_of(urls.join(site_address.origin, path) or "")  # As a browser reads it, without `..`.
    if not is_own_path(path) or not is_own_path(page_key(path)):
        raise MendlinkError(f"a redirect must lead {role} a path of this site, such as /docs/install/")
    return path
