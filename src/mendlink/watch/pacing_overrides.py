"""A site may go easier on any host than the service does, but harder only on its own."""

from mendlink import urls
from mendlink.net.gateway import SERVICE_INTERVAL, override_for
from mendlink.report.durations import period
from mendlink.report.text import counted
from mendlink.settings.check import HostSettings
from mendlink.settings.service import ServiceSettings
from mendlink.store.records import Site


def permitted(name: str, wanted: HostSettings, site: Site, service: ServiceSettings) -> HostSettings:
    """What is in force for the host, given what the site wants."""
    usual, interval, concurrency = _usual(name, service), wanted.interval, wanted.concurrency
    if not _is_own(name, site):
        least, most = _limits(usual, service)
        # An interval of its own would also overrule the host's Crawl-delay.
        interval = interval if interval is not None and interval > least else None
        concurrency = concurrency and min(concurrency, most)
    return HostSettings(
        interval=usual.interval if interval is None else interval,
        concurrency=concurrency or usual.concurrency,
        headers=wanted.headers,
        accept=wanted.accept + usual.accept,
    )


def warning_of(name: str, site: Site, service: ServiceSettings) -> str | None:
    """Says what holds instead, if the site's override for the host cannot apply in full."""
    wanted, (least, most) = site.settings.hosts[name], _limits(_usual(name, service), service)
    limits = []
    if wanted.interval is not None and wanted.interval < least:
        limits.append(f"at least {period(least)} between requests")
    if wanted.concurrency is not None and wanted.concurrency > most:
        limits.append(f"at most {counted(most, 'request')} at once")
    if not limits or _is_own(name, site):
        return None
    return f"{name} is not the site's own host, so the server keeps to {' and '.join(limits)}."


def _usual(name: str, service: ServiceSettings) -> HostSettings:
    hosts = {written.lower(): host for written, host in service.hosts.items()}
    return override_for(hosts, f"http://{name}/") if name else HostSettings()


def _limits(usual: HostSettings, service: ServiceSettings) -> tuple[float, int]:
    """The shortest gap between requests, and the most of them at once."""
    return service.interval_of(usual, default=SERVICE_INTERVAL), usual.concurrency or service.host_concurrency


def _is_own(name: str, site: Site) -> bool:
    return any(name in (urls.host_of(own), urls.authority_of(own)) for own in site.own_urls)
