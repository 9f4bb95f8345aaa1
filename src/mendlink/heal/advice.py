"""Advice on a draft's links, from what the site already knows. Nothing is asked of any host, and nothing is stored."""

import re
from typing import Literal

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink import urls
from mendlink.heal.redirects.rules import read_table
from mendlink.heal.site_address import SiteAddress, origins_of, page_key
from mendlink.model import Kind, Occurrence, Reason, Target, Verdict
from mendlink.store.healing.known_pages import withdrawal_times
from mendlink.store.queries import views
from mendlink.store.queries.views import any_page_url
from mendlink.store.records import Site, SiteLink, State, StoredDocument
from mendlink.urls.media import may_be_a_page
from mendlink.urls.queries import parameters
from mendlink.watch.ingest.pushing import PushedDocument, read_document
from mendlink.watch.policy import Policy
from mendlink.watch.service import Service

Outcome = Literal["ok", "missing", "unpublished", "redirected", "dead", "failing", "invalid", "unknown", "skipped"]


class Advice(Struct, frozen=True):
    """`suggestion` is what to write instead."""

    outcome: Outcome
    detail: str
    suggestion: str | None = None


class LinkAdvice(Struct, frozen=True):
    url: str
    internal: bool
    advice: Advice
    occurrences: list[Occurrence]


_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_SERVES_MANY_PAGES = re.compile(r"^/$|\.(?:php|aspx?|jsp|cgi|cfm|pl)$")
_ITSELF = Advice("ok", "It leads to this document.")
_REDIRECTED = "The site sends readers on to another address."
_UNKNOWN = Advice("unknown", "Nothing is known of it yet; it is checked once the document is published.")


def advise(service: Service, site: Site, draft: PushedDocument) -> list[LinkAdvice]:
    """Each link once, in the order in which they are written."""
    with service.reading() as db:
        policy, a_page = service.policy(db, site), any_page_url(db, site)
    if a_page and not policy.own_urls:
        site = structs.replace(site, settings=structs.replace(site.settings, base_url=urls.origin_of(a_page) + "/"))
    scanned = read_document(site, draft)
    cited: dict[Target, list[Occurrence]] = {}
    for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True):
        cited.setdefault(target, []).append(occurrence)
    with service.reading() as db:
        known = _Adviser(
            db, policy, a_page, scanned.document.url, [target.url for target in cited if not target.finding]
        )
    return [known.about(target, occurrences) for target, occurrences in cited.items()]


class _Adviser:
    def __init__(self, db: sa.Connection, policy: Policy, a_page: str | None, draft: str | None, cited: list[str]):
        self._policy, self._has_pages = policy, a_page is not None
        self._itself = _spellings(draft) if draft else []
        own_urls = [*policy.own_urls, draft] if policy.own_urls else [a_page, draft]
        self._own = {urls.site_of(url) for url in own_urls if url}
        self._links = views.find_links(db, policy.site, [*cited, *(url.partition("#")[0] for url in cited)])
        internal = [url for url in cited if urls.site_of(url) in self._own]
        self._redirects = read_table(db, policy.site, SiteAddress.of(policy.site), list(map(_path_key, internal)))
        # Where pages are named by a parameter, as in `/?p=12`, another value names another page or none.
        starts = {_up_to_first_value(url) for url in internal if parameters(url)}
        self._naming = {start for start in starts if views.has_page_starting_with(db, policy.site, start)}
        addresses = [each for url in internal for each in self._addresses_of(url)]
        found = sorted(views.documents_at(db, policy.site, addresses), key=lambda document: document.published)
        self._documents = {document.url: document for document in found}  # A published one wins over a draft.
        self._withdrawn = withdrawal_times(db, policy.site, addresses)

    def about(self, target: Target, occurrences: list[Occurrence]) -> LinkAdvice:
        url = target.url
        internal = target.finding is None and urls.site_of(url) in self._own
        if all(at.written.lstrip().startswith("#") for at in occurrences):  # A new draft may have no address yet.
            internal, advice = True, _ITSELF
        elif finding := target.finding or self._policy.ignored(url):
            outcomes: dict[Verdict, Outcome] = {Verdict.BROKEN: "invalid", Verdict.SKIPPED: "skipped"}
            advice = Advice(outcomes.get(finding.verdict, "unknown"), finding.detail)
        else:
            link = self._links.get(url) or self._links.get(url.partition("#")[0])
            advice = self._internal(url, link, occurrences) if internal else _from_checks(link)
        return LinkAdvice(urls.without_credentials(url), internal, advice, occurrences)

    def _internal(self, url: str, link: SiteLink | None, occurrences: list[Occurrence]) -> Advice:
        spellings = self._addresses_of(url)
        if any(each in self._itself for each in spellings):
            return _ITSELF
        document: StoredDocument | None = next(filter(None, map(self._documents.get, spellings)), None)
        if document and not document.published:
            return Advice("unpublished", "The page is a draft, so readers cannot reach it yet.")
        if not document and (target := self._redirects.destination(_path_key(url))):
            return Advice("redirected", _REDIRECTED, urls.join(urls.origin_of(url), target))
        checked = _from_checks(link)
        withdrawn_at = max((self._withdrawn.get(each, 0) for each in spellings), default=0)
        if not document and withdrawn_at and withdrawn_at >= ((link and link.checked_at) or 0):
            return Advice("missing", "The page has been withdrawn.")
        if link and link.finding and link.finding.redirects and checked.outcome == "ok":
            return Advice("redirected", _REDIRECTED, link.finding.redirects[-1].url)
        # The CMS knows better than an earlier check that a page is there, but not what is in it.
        lacks_anchor = link is not None and link.reason is Reason.MISSING_ANCHOR
        if document and (checked.outcome in ("ok", "unknown") or (document.pushed and not lacks_anchor)):
            return Advice("ok", "It leads to a published page.")
        if link and link.reason and link.reason.verdict is Verdict.BROKEN and checked.outcome in ("dead", "failing"):
            return structs.replace(checked, outcome="missing")
        is_a_page = may_be_a_page(url) and any(at.kind is not Kind.EMBED for at in occurrences)
        is_entry = _SERVES_MANY_PAGES.search(urls.path_of(url)) and (urls.path_of(url) == "/" or parameters(url))
        if checked is _UNKNOWN and self._has_pages and is_a_page and (not is_entry or self._is_named_by_parameter(url)):
            return Advice("missing", "No page that is known of the site has this address.")
        return checked

    def _is_named_by_parameter(self, url: str) -> bool:
        return bool(parameters(url)) and _up_to_first_value(url) in self._naming

    def _addresses_of(self, url: str) -> list[str]:
        """A page may take parameters that mean nothing to it."""
        may_name_another = self._is_named_by_parameter(url) or _SERVES_MANY_PAGES.search(urls.path_of(url))
        return _spellings(url) + ([] if may_name_another else _spellings(url.partition("?")[0]))


def _from_checks(link: SiteLink | None) -> Advice:
    if link is None:
        return _UNKNOWN
    detail = link.finding.detail if link.finding else ""
    match link.state:
        case State.DEAD:
            return Advice("dead", detail, link.replacement or link.remedy_found)
        case State.FAILING:
            return Advice("failing", detail, link.replacement)
        case State.HEALTHY:
            return Advice("ok", "It worked when it was last checked.")
        case State.FINE:
            return Advice("ok", "A person has marked it as fine.")
        case State.DRIFTED:
            return Advice("unknown", detail, link.replacement if link.is_replaced_for_drift else None)
        case State.UNVERIFIED:
            return Advice("unknown", detail)
    return _UNKNOWN


def _up_to_first_value(url: str) -> str:
    return url.partition("?")[0] + "?" + parameters(url)[0].partition("=")[0] + "="


def _path_key(url: str) -> str:
    return page_key(urls.target_of(url))


def _spellings(url: str) -> list[str]:
    """The addresses under which the same page may be known, the likeliest first."""
    address = urls.without_credentials(url.partition("#")[0])
    name, path = urls.site_of(address), urls.path_of(address)
    query = "?" + "&".join(counted) if (counted := parameters(address)) else ""
    other_path = path.removesuffix("/") if path.endswith("/") else path + "/"
    paths = (urls.target_of(address), path + query, other_path + query)
    cased = [spelling for each in paths for spelling in _escapes_in_each_case(each)]
    return list(dict.fromkeys([address, *(origin + each for each in cased for origin in origins_of(name))]))


def _escapes_in_each_case(path: str) -> list[str]:
    """WordPress writes `%c3%a9` where a browser writes `%C3%A9`."""
    if "%" not in path:
        return [path]
    return [path, _ESCAPE.sub(lambda found: found[0].upper(), path), _ESCAPE.sub(lambda found: found[0].lower(), path)]
