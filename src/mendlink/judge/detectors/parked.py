"""Pages that a registrar or a freshly installed server shows where a site used to be."""

import re

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.judge.soft404.sections import is_home as is_home_page
from mendlink.model import Reason
from mendlink.urls import host_of

_SHORT_PAGE_WORDS, _BARE_PAGE_WORDS = 300, 40
_MARKETS = r"(?:sedoparking\.com|parkingcrew\.net|bodis\.com|hugedomains\.com|afternic\.com|dan\.com|parklogic\.com)"
_MARKET_HOST = re.compile(rf"(?:.*\.)?(?:{_MARKETS}|sedo\.com|forsale\.godaddy\.com)")
_PARKING_CODE = re.compile(
    rb"<html[^>]{0,300}\sdata-adblockkey\b|window\.LANDER_SYSTEM|location\.href\s*=\s*[\"']/lander[\"'?]"
    rb"|\ssrc=[\"']?[^\"'\s>]{0,100}(?:adsense/domains/caf\.js|wsimg\.com/parking-lander|[/.]%b/)" % _MARKETS.encode()
)
_FOR_SALE = re.compile(
    r"(?:this (?:domain(?: name)?|web ?(?:site|page))|the domain (?:name )?[\w.-]+|(?P<name>[\w-]+(?:\.[\w-]+)+)) "
    r"(?:is|may be|might be|has) (?:for sale|available for (?:sale|purchase)|parked|expired)\b.{0,60}"
    r"|buy this domain\W*|domain (?:is )?(?:for sale|parked|expired)\W*|parked domain\W*"
    r"|diese domain (?:steht zum verkauf|kaufen).{0,40}|ce (?:nom de )?domaine est à vendre\W*"
    r"|este dominio está (?:a la|en) venta\W*",
    re.IGNORECASE,
)
_USUAL_DOMAIN = re.compile(r"(?i)\.(?:com|net|org|info|biz|example|io|co|uk|de|fr|es|it|nl|eu|us)$")
_DEFAULT_TITLE = re.compile(
    r"welcome to (?:nginx|openresty|tengine|centos)(?: on \w+)?!?|apache2 \w+ default page.*|it works!"
    r"|(?:apache )?http server test page.*|test page for the (?:apache|nginx|http).*|iis windows(?: server)?|iis[78].*"
    r"|account suspended|caddy works!"
    r"|default web ?site page|(?:web server's|domain) default page|default parallels plesk.*",
    re.IGNORECASE,
)


def is_domain_market(url: str) -> bool:
    return _MARKET_HOST.fullmatch(host_of(url)) is not None


def parked(asked: str, reached: str, body: bytes, page: Page | None) -> tuple[Reason, str] | None:
    """Why the page is no site, if it is not."""
    if reached != asked and is_domain_market(reached) and not is_domain_market(asked):
        return Reason.PARKED, f"The domain is parked: it redirects to {host_of(reached)}."
    if page is None:
        return None
    # A post may be titled "It works!" or tell of a sale; it has more to say than these pages do.
    is_home = is_home_page(reached)
    name = page.title or page.heading
    longest = 600 if "apache" in name.lower() else 200 if is_home or name.lower() != "it works!" else _BARE_PAGE_WORDS
    if _DEFAULT_TITLE.fullmatch(name) and page.has_fewer_words_than(longest):
        return Reason.DEFAULT_PAGE, f"The server shows its default page, “{name[:80]}”."
    if not page.has_fewer_words_than(_SHORT_PAGE_WORDS):
        return None
    if _PARKING_CODE.search(body):
        return Reason.PARKED, "The domain is parked: the page runs a parking service's code."
    if page.has_fewer_words_than(150 if is_home else 60):
        for text in [*page.title[:200].split(" - "), *(block[:200] for block in page.blocks[:10])]:
            found = _FOR_SALE.fullmatch(text)
            if found and ("expired" not in text.lower() or _may_be_a_domain(found["name"], asked, reached)):
                return Reason.PARKED, f"The domain is parked: the page says “{text[:80]}”."
    return None


def _may_be_a_domain(name: str | None, *addresses: str) -> bool:
    """A page that says "server.crt has expired" is speaking of a file."""
    if name is None or _USUAL_DOMAIN.search(name):
        return True
    domain = "." + urls.without_www(name.lower())
    return any(f".{host_of(url)}".endswith(domain) for url in addresses)
