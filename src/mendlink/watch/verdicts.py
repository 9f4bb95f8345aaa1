"""The verdict of any one URL, asked for now, as the service would check it for a site."""

import asyncio

from msgspec.structs import replace

from mendlink import urls
from mendlink.engine.checker import check_links
from mendlink.model import Finding, Reason, Target
from mendlink.settings.service import SECRET_SETTINGS, SiteSettings
from mendlink.store.records import Site
from mendlink.watch.addresses import web_url
from mendlink.watch.gateways import Gateways
from mendlink.watch.policy import OUTBOUND_OFF, Policy
from mendlink.watch.service import Service

MAX_SECONDS = 90

_TOO_SLOW = Finding(Reason.INTERRUPTED, f"The check did not end within {MAX_SECONDS} s; the host may be slow or busy.")


async def verdict_of(service: Service, site: Site, written: str, *, signed_in: bool) -> tuple[str, Finding]:
    """The URL as it is to be shown, and its finding, which is not stored. `signed_in` sends the site's credentials."""
    url = web_url(written, "url: write a whole http:// or https:// address")
    policy = await service.read(service.policy, site)
    finding = policy.ignored(url) or (
        policy.url_filter.finding_of(Target(url)) if policy.may_ask(url) else OUTBOUND_OFF
    )
    if finding is None:
        policy = policy if signed_in else Policy(_without_credentials(site), (), service.settings)
        async with Gateways(service) as gateways, gateways.of_site(policy) as gateway:
            try:
                finding = (await asyncio.wait_for(check_links(gateway, [url]), MAX_SECONDS))[url]
            except TimeoutError:
                finding = _TOO_SLOW
    return urls.without_credentials(url), finding


def _without_credentials(site: Site) -> Site:
    hosts = {name: replace(host, headers={}) for name, host in site.settings.hosts.items()}
    settings = replace(site.settings, hosts=hosts, **{key: getattr(SiteSettings(), key) for key in SECRET_SETTINGS})
    return replace(site, logins={}, settings=settings, unreadable={})
