"""The page that a registrar or a domain market shows where a site used to be."""

import re

from mendlink import urls
from mendlink.judge.evidence import Evidence, Observation
from mendlink.judge.soft404.sections import is_home
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Reason
from mendlink.urls import host_of

_SHORT_PAGE_WORDS = 300
_MARKETS = r"(?:sedoparking\.com|parkingcrew\.net|bodis\.com|hugedomains\.com|afternic\.com|dan\.com|parklogic\.com)"
_MARKET_HOST = lazy_regex(rf"(?:.*\.)?(?:{_MARKETS}|sedo\.com|forsale\.godaddy\.com)")
_PARKING_CODE = lazy_regex(
    rb"<html[^>]{0,300}\sdata-adblockkey\b|window\.LANDER_SYSTEM|location\.href\s*=\s*[\"']/lander[\"'?]"
    rb"|\ssrc=[\"']?[^\"'\s>]{0,100}(?:adsense/domains/caf\.js|wsimg\.com/parking-lander|[/.]%b/)" % _MARKETS.encode()
)
_FOR_SALE = lazy_regex(
    r"(?:this (?:domain(?: name)?|web ?(?:site|page))|the domain (?:name )?[\w.-]+|(?P<name>[\w-]+(?:\.[\w-]+)+)) "
    r"(?:is|may be|might be|has) (?:for sale|available for (?:sale|purchase)|parked|expired)\b.{0,60}"
    r"|buy this domain\W*|domain (?:is )?(?:for sale|parked|expired)\W*|parked domain\W*"
    r"|diese domain (?:steht zum verkauf|kaufen).{0,40}|ce (?:nom de )?domaine est à vendre\W*"
    r"|este dominio está (?:a la|en) venta\W*",
    re.IGNORECASE,
)
_USUAL_DOMAIN = lazy_regex(r"(?i)\.(?:com|net|org|info|biz|example|io|co|uk|de|fr|es|it|nl|eu|us)$")


class SentToMarket(Evidence, frozen=True):
    sentence = "The domain is parked: it redirects to {host}."
    host: str


class ParkingCode(Evidence, frozen=True):
    sentence = "The domain is parked: the page runs a parking service's code."


class ForSale(Evidence, frozen=True):
    sentence = "The domain is parked: the page says “{words:.80}”."
    words: str


def is_domain_market(url: str) -> bool:
    return _MARKET_HOST.fullmatch(host_of(url)) is not None


def detect(seen: Observation) -> Evidence | None:
    reached, page = seen.response.url, seen.response.page
    if seen.response.redirects and is_domain_market(reached) and not is_domain_market(seen.url):
        return SentToMarket(Reason.PARKED, host_of(reached))
    # Parking pages are short. A long page with the same words is an article about selling domains.
    if page is None or not page.has_fewer_words_than(_SHORT_PAGE_WORDS):
        return None
    if _PARKING_CODE.search(seen.response.reply.body):
        return ParkingCode(Reason.PARKED)
    if page.has_fewer_words_than(150 if is_home(reached) else 60):
        for text in [*page.title[:200].split(" - "), *(block[:200] for block in page.blocks[:10])]:
            found = _FOR_SALE.fullmatch(text)
            if found and ("expired" not in text.lower() or _may_be_a_domain(found["name"], seen.url, reached)):
                return ForSale(Reason.PARKED, text)
    return None


def _may_be_a_domain(name: str | None, *addresses: str) -> bool:
    """A page that says "server.crt has expired" is speaking of a file."""
    if name is None or _USUAL_DOMAIN.search(name):
        return True
    domain = "." + urls.without_www(name.lower())
    return any(f".{host_of(url)}".endswith(domain) for url in addresses)
