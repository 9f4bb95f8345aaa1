"""What the findings of one run say about each other."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import structs

from mendlink import urls
from mendlink.judge.mending import OTHERS_RESOLVE
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.doubts import is_named_as_home
from mendlink.judge.url_pattern import UrlPattern
from mendlink.model import Finding, Reason
from mendlink.urls.networks import is_public_name

CAN_BE_BORNE_OUT = (Reason.DNS, Reason.SOFT_404)

_HOSTS_WITH_ONE_ISSUER = 3


def intercepting_issuer(findings: Mapping[str, Finding]) -> str | None:
    """The unknown issuer that many hosts show, and no fewer than show a trusted one, as behind a company's proxy."""
    hosts: defaultdict[str, set[str]] = defaultdict(set)
    for link, finding in findings.items():
        if finding.issuer:
            hosts[finding.issuer].add(urls.authority_of(_end(link, finding)))
    issuer = max(hosts, key=lambda name: len(hosts[name]), default=None)
    if issuer is None or len(hosts[issuer]) < _HOSTS_WITH_ONE_ISSUER:
        return None
    trusted = {urls.authority_of(link) for link, found in findings.items() if found.status and urls.is_https(link)}
    return issuer if len(hosts[issuer]) >= len(trusted) else None


def interception_notice(issuer: str) -> str:
    return (
        f"many hosts show a certificate from one unknown issuer, {issuer}, so a proxy on this side probably intercepts "
        "TLS; those failures were not recorded. To trust it, add its certificate to the system's store, or name that "
        "file in SSL_CERT_FILE"
    )


def second_signs(findings: Mapping[str, Finding], *, names_resolve: bool = False) -> dict[str, Finding]:
    """Those of the findings that others bear out. `names_resolve` says that this is known from elsewhere."""
    doubtful = {
        link: finding
        for link, finding in findings.items()
        if finding.reason in CAN_BE_BORNE_OUT and not finding.second_sign
    }
    if not doubtful:
        return {}
    names_resolve = names_resolve or any(
        found.status and is_public_name(urls.host_of(link)) for link, found in findings.items()
    )
    living = _living_pages(findings, {urls.origin_of(link) for link in doubtful})
    borne_out = {}
    for link, finding in doubtful.items():
        if finding.reason is Reason.DNS:
            # A name of an inner network resolves for those who are in it.
            if names_resolve and is_public_name(urls.host_of(_end(link, finding))):
                borne_out[link] = structs.replace(finding, second_sign=OTHERS_RESOLVE)
        elif "?" not in link and (other := living.get(sections.path_section(link))):
            sign = f"Other pages of the folder, such as {urls.without_credentials(other)}, can be told from it."
            borne_out[link] = structs.replace(finding, second_sign=sign)
    return borne_out


def _living_pages(findings: Mapping[str, Finding], origins: set[str]) -> dict[UrlPattern, str]:
    pages = (
        link.partition("#")[0]
        for link, finding in findings.items()
        if finding.reason is Reason.OK and not finding.redirects and urls.origin_of(link) in origins
    )
    return {sections.path_section(url): url for url in sorted(pages, reverse=True) if not is_named_as_home(url)}


def _end(link: str, finding: Finding) -> str:
    return finding.redirects[-1].url if finding.redirects else link
