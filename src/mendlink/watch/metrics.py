"""The service's metrics, in Prometheus's text format."""

from collections.abc import Iterable, Iterator, Mapping

from mendlink import __version__
from mendlink.store.queries import sites, sweeps
from mendlink.store.records import CITED, Organisation, SweepState
from mendlink.watch.health import health_of
from mendlink.watch.service import Service


def metrics_of(service: Service, organisation: Organisation | None, statuses: Mapping[int, int]) -> Iterator[str]:
    """`statuses` counts this process's HTTP responses. Only the organisation's own sites are named."""
    with service.reading() as db:
        waiting = [sweep.queued_at for sweep in sweeps.open_sweeps(db) if sweep.state is SweepState.QUEUED]
        healths = [health_of(db, site) for site in sites.list_sites(db, organisation)] if organisation else []
    now, responses = service.clock.now(), sorted(statuses.items())
    waited = now - min(waiting, default=now)
    yield from _family("build_info", "The version that is running.", [({"version": __version__}, 1)])
    yield from _family("http_responses_total", "Responses of this process.", [({"code": c}, n) for c, n in responses])
    yield from _family("sweep_wait_seconds", "How long the oldest queued sweep has waited.", [({}, waited)])
    if organisation:
        links = [({"site": each.site.name, "state": state}, each.totals[state]) for each in healths for state in CITED]
        last = [({"site": each.site.name}, each.last) for each in healths if each.last]
        finished = [(labels, sweep.finished_at or 0) for labels, sweep in last]
        failed = [(labels, int(sweep.state is SweepState.FAILED)) for labels, sweep in last]
        yield from _family("links", "A site's links in each state.", links)
        yield from _family("last_sweep_timestamp_seconds", "When a site's last sweep ended.", finished)
        yield from _family("last_sweep_failed", "1 if a site's last sweep failed.", failed)


def _family(name: str, meaning: str, samples: Iterable[tuple[Mapping[str, object], float]]) -> Iterator[str]:
    """No label needs escaping: a site's name is letters, digits and `._-`."""
    yield f"# HELP mendlink_{name} {meaning}\n"
    yield f"# TYPE mendlink_{name} {'counter' if name.endswith('_total') else 'gauge'}\n"
    for labels, value in samples:
        pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
        braces = f"{{{pairs}}}" if pairs else ""
        yield f"mendlink_{name}{braces} {round(value, 3)}\n"
