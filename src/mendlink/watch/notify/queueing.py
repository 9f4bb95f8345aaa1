"""Putting notifications into the outbox, in the transaction that marks their links, so that each is sent once."""

import itertools
import secrets
from collections.abc import Sequence

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.store.queries import outbox, sweeps, views
from mendlink.store.queries.links import save_links, unnotified_drift, unnotified_links
from mendlink.store.queries.sites import update_site
from mendlink.store.records import Channel, ChannelKind, OutboxMessage, Site, SiteLink, State
from mendlink.watch.health import health_of
from mendlink.watch.notify.formats import LinkGroup, Notification, Topic, as_email, as_slack, as_webhook
from mendlink.watch.reports import as_links
from mendlink.watch.service import Service

# So that the attachment stays within what mail servers take.
MAX_LINKS = 5_000
MAX_ROWS = 20_000
_FAILURES_TOLD = 2  # In a row. One failed sweep is often a restart.


def queue_changes(service: Service, db: sa.Connection, site: Site) -> None:
    """For the links that have died, drifted or recovered. The site must be locked."""
    links, drifted = unnotified_links(db, site), unnotified_drift(db, site)
    if (links or drifted) and (channels := _channels(db, site)):
        dead, recovered = [link for link in links if not link.told_dead], [link for link in links if link.told_dead]
        groups = [
            _group(service, db, "dead", "Newly dead", dead, len(dead)),
            _group(service, db, "drifted", "Newly drifted", drifted, len(drifted)),
            _group(service, db, "recovered", "Recovered", recovered, len(recovered)),
        ]
        notification = notification_of(service, db, site, Topic.CHANGES, groups)
        outbox.add_messages(db, [message_for(service, channel, notification) for channel in channels])
    told = [(link, replace(link, told_dead=not link.told_dead)) for link in links]
    told += [(link, replace(link, drift=replace(link.drift, is_told=True))) for link in drifted if link.drift]
    save_links(db, site, told, service.clock.now())
    update_site(db, site.id, news_since=None)


def queue_sweep_news(service: Service, db: sa.Connection, site: Site) -> None:
    """Tells once of sweeps that keep failing, and then of the first that does not. The site must be locked."""
    ended = [sweep for sweep in sweeps.list_sweeps(db, site, limit=_FAILURES_TOLD + 3) if sweep.is_over]
    has_failed = ended[0].error is not None
    failures = len(list(itertools.takewhile(lambda sweep: sweep.error, ended if has_failed else ended[1:])))
    if failures == _FAILURES_TOLD or (failures > _FAILURES_TOLD and not has_failed):
        notification = notification_of(service, db, site, Topic.FAILING if has_failed else Topic.RECOVERED, [])
        outbox.add_messages(db, [message_for(service, channel, notification) for channel in _channels(db, site)])


def queue_report(service: Service, db: sa.Connection, site: Site) -> None:
    """Lists every failing, dead and drifted link."""
    if channels := _channels(db, site):
        broken = views.list_links(db, site, views.LinkFilter(), limit=MAX_LINKS)
        drifted = views.list_links(db, site, views.LinkFilter(states=(State.DRIFTED,)), limit=MAX_LINKS)
        groups = [
            _group(service, db, "links", "Broken links", broken.items, broken.total),
            _group(service, db, "drifted", "Drifted links", drifted.items, drifted.total),
        ]
        notification = notification_of(service, db, site, Topic.REPORT, groups)
        outbox.add_messages(db, [message_for(service, channel, notification) for channel in channels])


def notification_of(
    service: Service, db: sa.Connection, site: Site, topic: Topic, groups: list[LinkGroup]
) -> Notification:
    health = health_of(db, site)
    error = health.last.error if health.last else None
    totals, causes = dict(health.totals), views.by_cause(db, site)
    return Notification(topic, site.name, service.clock.now(), totals, causes, groups, error)


def message_for(service: Service, channel: Channel, notification: Notification) -> OutboxMessage:
    name = f"msg_{secrets.token_hex(16)}"
    if channel.kind is ChannelKind.EMAIL:
        body = as_email(notification, service.settings.mail_from, channel.address, name)
    else:
        body = as_slack(notification) if channel.kind is ChannelKind.SLACK else as_webhook(notification)
    return OutboxMessage(name, channel.id, body, notification.at, notification.at)


def _channels(db: sa.Connection, site: Site) -> list[Channel]:
    return [channel for channel in outbox.list_channels(db, site) if channel.enabled]


def _group(
    service: Service, db: sa.Connection, name: str, title: str, links: Sequence[SiteLink], total: int
) -> LinkGroup:
    shown = as_links(service, db, links[:MAX_LINKS])
    each = MAX_ROWS // max(len(shown), 1)
    return LinkGroup(name, title, total, [replace(link, occurrences=link.occurrences[:each]) for link in shown])
