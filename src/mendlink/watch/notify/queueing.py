"""Putting news into the outbox. That happens in the transaction that marks it as told, so it is told once."""

import secrets
from collections.abc import Sequence

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.store.queries import outbox, views
from mendlink.store.queries.links import save_links, untold_links
from mendlink.store.queries.sites import update_site
from mendlink.store.records import Channel, ChannelKind, OutboxMessage, Site, SiteLink
from mendlink.watch.notify.formats import Group, News, Topic, as_email, as_slack, as_webhook
from mendlink.watch.reports import as_links
from mendlink.watch.service import Service

# So that the attachment stays within what mail servers take.
MAX_LINKS = 5_000
MAX_ROWS = 20_000


def post_changes(service: Service, db: sa.Connection, site: Site) -> None:
    """Tells of the links that have died or recovered. The site must be locked."""
    links = untold_links(db, site)
    if links and (channels := _channels(db, site)):
        dead, recovered = [link for link in links if not link.told_dead], [link for link in links if link.told_dead]
        groups = [
            _group(service, db, "dead", "Newly dead", dead, len(dead)),
            _group(service, db, "recovered", "Recovered", recovered, len(recovered)),
        ]
        _post(service, db, channels, news_of(service, db, site, Topic.CHANGES, groups))
    save_links(db, site, [(link, replace(link, told_dead=not link.told_dead)) for link in links], service.clock.now())
    update_site(db, site.id, news_since=None)


def post_report(service: Service, db: sa.Connection, site: Site) -> None:
    """Tells of every failing and dead link."""
    if channels := _channels(db, site):
        broken = views.list_links(db, site, views.LinkFilter(), limit=MAX_LINKS)
        group = _group(service, db, "links", "Broken links", broken.items, broken.total)
        _post(service, db, channels, news_of(service, db, site, Topic.REPORT, [group]))


def news_of(service: Service, db: sa.Connection, site: Site, topic: Topic, groups: list[Group]) -> News:
    return News(topic, site.name, service.clock.now(), dict(views.totals(db, site)), views.by_cause(db, site), groups)


def letter_to(service: Service, channel: Channel, news: News) -> OutboxMessage:
    name = f"msg_{secrets.token_hex(16)}"
    if channel.kind is ChannelKind.EMAIL:
        body = as_email(news, service.settings.mail_from, channel.address, name)
    else:
        body = as_slack(news) if channel.kind is ChannelKind.SLACK else as_webhook(news)
    return OutboxMessage(name, channel.id, body, news.at, news.at)


def _channels(db: sa.Connection, site: Site) -> list[Channel]:
    return [channel for channel in outbox.list_channels(db, site) if channel.enabled]


def _group(service: Service, db: sa.Connection, name: str, title: str, links: Sequence[SiteLink], total: int) -> Group:
    shown = as_links(service, db, links[:MAX_LINKS])
    each = MAX_ROWS // max(len(shown), 1)
    return Group(name, title, total, [replace(link, occurrences=link.occurrences[:each]) for link in shown])


def _post(service: Service, db: sa.Connection, channels: list[Channel], news: News) -> None:
    outbox.post_letters(db, [letter_to(service, channel, news) for channel in channels])
