"""People's decisions on links: fine, ignored, replaced, or to be checked now. Each applies to one site only.

Links are named by their keys. A key that the site does not cite is skipped; functions return the number changed.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from mendlink import urls
from mendlink.model import MendlinkError
from mendlink.store.columns import storable
from mendlink.store.database import batches
from mendlink.store.queries import documents, sites
from mendlink.store.queries.due import NOW
from mendlink.store.queries.links import addresses_after, links_by_key, save_links
from mendlink.store.records import Ignore, IgnoreKind, Site, SiteLink, State
from mendlink.store.tables.cache import key_of
from mendlink.watch.addresses import host_name, web_url
from mendlink.watch.ignores import IgnoreList
from mendlink.watch.policy import without_drift
from mendlink.watch.service import NotFound, Service
from mendlink.watch.sweeps import queue_in

MAX_REREAD = 100  # Pages. For a link that is written on more, the whole site is swept.
MAX_NOTE = 1_000
MAX_IGNORES = 10_000
MAX_PATTERN = 1_000


def check_now(service: Service, site: Site, keys: Sequence[bytes]) -> int:
    """Puts them first in the queue. Local and ignored links are not in it, and are not counted."""
    return _change(service, site, keys, lambda link: replace(link, due_at=NOW) if link.subject else None)


def ask_to_reread(service: Service, site: Site, keys: Sequence[bytes]) -> int:
    """For the documents that hold these links. Gives the number of local links, which only that can check.

    Files are left to a sweep, since their links depend on the whole project. Only its CMS can renew a pushed document.
    """
    with service.changing(site.id) as (db, site):
        links, now = links_by_key(db, site, keys), service.clock.now()
        names = documents.scanned_documents_citing(db, [link.id for link in links], MAX_REREAD + 1)
        if len(names) > MAX_REREAD or not all(map(service.policy(db, site).is_crawled, names.values())):
            queue_in(db, site, False, now)
        else:
            documents.set_reread_time(db, list(names), now)
    return sum(link.local and not link.skip for link in links) if names else 0


def mark_fine(service: Service, site: Site, keys: Sequence[bytes], note: str = "") -> int:
    """Overrules the checks, which go on, until `unmark_fine`."""
    note = _note(note)
    return _change(service, site, keys, lambda link: replace(link, overruled=note))


def unmark_fine(service: Service, site: Site, keys: Sequence[bytes]) -> int:
    return _change(service, site, keys, lambda link: replace(link, overruled=None))


def mark_still_fine(service: Service, site: Site, keys: Sequence[bytes]) -> int:
    """Takes what drifted links show now for the pages that were cited. Other links are not counted."""

    def renewed(link: SiteLink) -> SiteLink | None:
        if link.drift is None:
            return None
        replacement = None if link.drift.is_confirmed else link.replacement
        return replace(without_drift(link), fingerprint=link.drift.fingerprint, replacement=replacement)

    return _change(service, site, keys, renewed)


def set_replacement(service: Service, site: Site, key: bytes, url: str | None) -> int:
    """What the link is to become while it is dead, and for as long as a present drift lasts; None takes that back."""
    error = "a replacement must be a whole http:// or https:// address, with no password in it"
    url = None if url is None else web_url(url, error)
    if url and "@" in url.split("/")[2]:
        raise MendlinkError(error)

    def replaced(link: SiteLink) -> SiteLink:
        return replace(link, replacement=url, drift=link.drift and replace(link.drift, is_confirmed=url is not None))

    return _change(service, site, [key], replaced)


def ignore(
    service: Service, site: Site, kind: IgnoreKind, values: Sequence[str], note: str = "", author: str = ""
) -> list[Ignore]:
    """Ignored links are neither checked nor counted. The same rule again only replaces its note."""
    now, note = service.clock.now(), _note(note)
    normalised = dict.fromkeys(_normalised(kind, storable(value).strip()) for value in values)
    rules = [
        Ignore(site.id, key_of(f"{kind} {value}"), kind, value, note, storable(author), now) for value in normalised
    ]
    with service.changing(site.id) as (db, site):
        if len({rule.key for rule in sites.list_ignores(db, site) + rules}) > MAX_IGNORES:
            raise MendlinkError(f"a site may have at most {MAX_IGNORES:,} ignore rules; use a host or a pattern")
        for rule in rules:
            sites.save_ignore(db, rule)
        sites.raise_revision(db, site.id)
    _replan_matches(service, site, rules)
    return rules


def unignore(service: Service, site: Site, key: bytes) -> Ignore:
    with service.changing(site.id) as (db, site):
        rule = sites.delete_ignore(db, site, key)
        if rule is None:
            raise NotFound("the site has no such ignore rule")
        sites.raise_revision(db, site.id)
    _replan_matches(service, site, [rule])
    return rule


def replan_links(service: Service, site: Site, concerns: Callable[[str], object] = lambda _: True) -> None:
    """Applies the site's settings again to the links whose URL it `concerns`, in short transactions."""
    after = b""
    while True:
        with service.reading() as db:
            addresses = addresses_after(db, site, after)
        if not addresses:
            return
        replan_keys(service, site, [key for key, url in addresses if concerns(url)])
        after = addresses[-1][0]


def replan_keys(service: Service, site: Site, keys: Sequence[bytes]) -> int:
    return _change(service, site, keys, lambda link: link)


def _replan_matches(service: Service, site: Site, rules: list[Ignore]) -> None:
    keys = [key_of(rule.value) for rule in rules]
    only_links = all(rule.kind is IgnoreKind.LINK for rule in rules)
    if not only_links or replan_keys(service, site, keys) < len(keys):
        replan_links(service, site, IgnoreList(rules).finding_of)


def _change(service: Service, site: Site, keys: Sequence[bytes], change: Callable[[SiteLink], SiteLink | None]) -> int:
    done = 0
    for batch in batches(keys):
        with service.changing(site.id) as (db, site):
            policy, now = service.policy(db, site), service.clock.now()
            cited = [link for link in links_by_key(db, site, batch) if link.state is not State.UNCITED]
            edits = [(link, policy.replan(changed, now)) for link in cited if (changed := change(link))]
            save_links(db, site, edits, now)
        done += len(edits)
    return done


def _note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise MendlinkError(f"a note may hold at most {MAX_NOTE:,} characters")
    return storable(note.strip())


def _normalised(kind: IgnoreKind, value: str) -> str:
    """The value as it will stand in the links that it is meant for."""
    limit = MAX_PATTERN if kind is IgnoreKind.PATTERN else urls.MAX_URL_LENGTH
    if not 0 < len(value) <= limit:
        raise MendlinkError(f"the {kind} to ignore must have 1 to {limit:,} characters")
    if kind is IgnoreKind.PATTERN:
        return value if "*" in value else f"*{value}*"
    if kind is IgnoreKind.LINK:
        return urls.without_credentials(urls.resolve(value).url if urls.has_web_scheme(value) else value)
    return host_name(value.removeprefix("*."))
