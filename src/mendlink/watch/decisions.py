"""People's decisions on links: fine, ignored, replaced, or to be checked now. Each applies to one site only.

Links are named by their keys. A key that the site does not cite is skipped; functions return the number changed.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from mendlink.model import MendlinkError
from mendlink.store.columns import storable
from mendlink.store.database import batches
from mendlink.store.queries import documents, sites
from mendlink.store.queries.due import NOW
from mendlink.store.queries.links import addresses_after, ignored_for_their_target, links_by_key, save_links
from mendlink.store.queries.views import find_links
from mendlink.store.records import BROKEN, Ignore, IgnoreKind, Site, SiteLink, State
from mendlink.store.tables.cache import key_of
from mendlink.watch.addresses import web_url
from mendlink.watch.ignore_rules import rule_value
from mendlink.watch.ignores import IgnoreList
from mendlink.watch.policy import without_drift
from mendlink.watch.service import NotFound, Service
from mendlink.watch.sweeps import queue_in

MAX_REREAD = 100  # Pages. For a link that is written on more, the whole site is swept.
MAX_NOTE = 1_000
MAX_IGNORES = 10_000

Action = Literal["check", "fine", "not-fine", "ignore", "unignore", "still-fine"]


class RuleChange(NamedTuple):
    """Rules that were added or removed, and how many of the site's links they match."""

    rules: list[Ignore]
    links: int


def would_change(action: Action, link: SiteLink, note: str = "") -> bool:
    """Whether the action means anything for the link as it stands."""
    match action:
        case "fine" if link.state is State.FINE:
            return note.strip() not in ("", link.overruled)
        case "fine":
            return link.state not in (State.IGNORED, State.SKIPPED, State.UNCITED)
        case "not-fine":
            return link.overruled is not None
        case "ignore":
            return link.state not in (State.IGNORED, State.UNCITED)
        case "unignore":
            return link.state is State.IGNORED
        case "still-fine":
            return link.drift is not None
    return link.state not in (State.IGNORED, State.SKIPPED)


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
        # No other anchor helps where the page itself is refused.
        is_same_page = url is not None and url.partition("#")[0] == link.url.partition("#")[0]
        if url == link.url or (is_same_page and link.state in BROKEN and (link.status or 0) >= 400):
            raise MendlinkError("a link cannot be its own replacement; if it works, mark it fine")
        return replace(link, replacement=url, drift=link.drift and replace(link.drift, is_confirmed=url is not None))

    return _change(service, site, [key], replaced)


def ignore(
    service: Service, site: Site, kind: IgnoreKind, values: Sequence[str], note: str = "", author: str = ""
) -> RuleChange:
    """Ignored links are neither checked nor counted. The same rule again only replaces its note."""
    # An invalid link has no usual form, so what the site cites is taken as it stands.
    with service.reading() as db:
        cited = find_links(db, site, values) if kind is IgnoreKind.LINK else {}
    meant = [value if value in cited else rule_value(site, kind, value) for value in values]
    return _add_rules(service, site, kind, meant, note, author)


def ignore_links(service: Service, site: Site, links: Sequence[SiteLink], note: str, author: str) -> RuleChange:
    return _add_rules(service, site, IgnoreKind.LINK, [link.url for link in links], note, author)


def unignore(service: Service, site: Site, key: bytes) -> RuleChange:
    removed = _remove_rules(service, site, lambda rules: [rule for rule in rules if rule.key == key])
    if not removed.rules:
        raise NotFound("the site has no such ignore rule")
    return removed


def unignore_links(service: Service, site: Site, links: Sequence[SiteLink]) -> RuleChange:
    """Removes the links' own rules; but not where a host or a pattern would leave the link ignored all the same."""

    def own_rules(rules: list[Ignore]) -> list[Ignore]:
        wider = IgnoreList(rule for rule in rules if rule.kind is not IgnoreKind.LINK)
        wanted = {link.url for link in links if not wider.finding_of(link.url)}
        return [rule for rule in rules if rule.kind is IgnoreKind.LINK and rule.value in wanted]

    return _remove_rules(service, site, own_rules)


def undo_ignore(service: Service, site: Site, added_at: float, author: str) -> RuleChange:
    """Removes the rules that one action added, which share their time and their author."""
    action = (added_at, storable(author))
    removed = _remove_rules(service, site, lambda rules: [r for r in rules if (r.created_at, r.author) == action])
    if not removed.rules:
        raise NotFound("there is nothing to undo: those rules are off the ignore list already")
    return removed


def replan_links(service: Service, site: Site, concerns: Callable[[str], object] = lambda _: True) -> int:
    """Applies the site's settings again to the links whose URL it `concerns`, in short transactions."""
    after, done = b"", 0
    while True:
        with service.reading() as db:
            addresses = addresses_after(db, site, after)
        if not addresses:
            return done
        done += replan_keys(service, site, [key for key, url in addresses if concerns(url)])
        after = addresses[-1][0]


def replan_keys(service: Service, site: Site, keys: Sequence[bytes]) -> int:
    return _change(service, site, keys, lambda link: link)


def _add_rules(
    service: Service, site: Site, kind: IgnoreKind, values: Sequence[str], note: str, author: str
) -> RuleChange:
    now, note = service.clock.now(), _note(note)
    given = {key_of(f"{kind} {value}"): value for value in values}
    with service.changing(site.id) as (db, site):
        known = {rule.key: rule for rule in sites.list_ignores(db, site)}
        rules = [
            replace(known[key], note=note or known[key].note)
            if key in known
            else Ignore(site.id, key, kind, value, note, storable(author), now)
            for key, value in given.items()
        ]
        if len(known.keys() | given.keys()) > MAX_IGNORES:
            raise MendlinkError(f"a site may have at most {MAX_IGNORES:,} ignore rules; use a host or a pattern")
        sites.save_ignores(db, rules)
        sites.raise_revision(db, site.id)
    return RuleChange(rules, _replan_matches(service, site, rules))


def _remove_rules(service: Service, site: Site, chosen: Callable[[list[Ignore]], list[Ignore]]) -> RuleChange:
    with service.changing(site.id) as (db, site):
        if rules := chosen(sites.list_ignores(db, site)):
            sites.delete_ignores(db, site, [rule.key for rule in rules])
            sites.raise_revision(db, site.id)
        redirected = ignored_for_their_target(db, site)
    # Only a check can tell how a link stands that was ignored for where it leads.
    removed = IgnoreList(rules)
    hops = ((link.key, hop.url) for link in redirected if link.finding for hop in link.finding.redirects)
    check_now(service, site, list({key for key, url in hops if removed.finding_of(url)}))
    return RuleChange(rules, _replan_matches(service, site, rules))


def _replan_matches(service: Service, site: Site, rules: list[Ignore]) -> int:
    keys = [key_of(rule.value) for rule in rules]
    only_links = all(rule.kind is IgnoreKind.LINK for rule in rules)
    if only_links and replan_keys(service, site, keys) == len(keys):
        return len(keys)
    return replan_links(service, site, IgnoreList(rules).finding_of)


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
