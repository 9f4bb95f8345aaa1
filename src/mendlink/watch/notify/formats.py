"""A notification, formatted for e-mail, Slack and webhooks. No I/O."""

import email.policy
import email.utils
from email.message import EmailMessage
from enum import StrEnum
from html import escape

import msgspec

from mendlink.model import Link, Reason, Report
from mendlink.report import csv
from mendlink.report.grouping import cause_title
from mendlink.report.phrases import clipped
from mendlink.report.text import counted, printable
from mendlink.store.queries.views import LinksOfCause
from mendlink.store.records import State, datetime_of

LISTED = 20  # Links of each kind in a message that people read.
MAX_WEBHOOK_BYTES = 20_000  # As Standard Webhooks advises.
_SHOWN_LENGTH = 300


class Topic(StrEnum):
    CHANGES = "links.changed"
    REPORT = "site.report"
    FAILING = "sweep.failing"
    RECOVERED = "sweep.recovered"
    TEST = "test"


class LinkGroup(msgspec.Struct, frozen=True):
    """`links` may be only the first of `total`."""

    name: str
    title: str
    total: int
    links: list[Link]


class Notification(msgspec.Struct, frozen=True):
    topic: Topic
    site: str
    at: float
    totals: dict[State, int]
    causes: list[LinksOfCause]
    groups: list[LinkGroup]
    sweep_error: str | None = None  # Why the last sweep failed.

    @property
    def broken(self) -> int:
        return self.totals.get(State.DEAD, 0) + self.totals.get(State.FAILING, 0)

    @property
    def subject(self) -> str:
        broken = counted(self.broken, "broken link")
        if self.topic is Topic.CHANGES:
            changes = ", ".join(f"{group.total:,} {group.title.lower()}" for group in self.groups if group.total)
            return f"{self.site}: {broken} ({changes})"
        others = {
            Topic.REPORT: broken,
            Topic.FAILING: "sweeps are failing",
            Topic.RECOVERED: "sweeps work again",
            Topic.TEST: "a test from mendlink",
        }
        return f"{self.site}: {others[self.topic]}"

    @property
    def summary(self) -> str:
        dead, failing = self.totals.get(State.DEAD, 0), self.totals.get(State.FAILING, 0)
        counts = f"{self.site} has {counted(self.broken, 'broken link')} among {sum(self.totals.values()):,}"
        return f"{counts}: {dead:,} dead, {failing:,} failing but not yet confirmed." if self.broken else f"{counts}."

    def sections(self) -> list[tuple[str, list[str]]]:
        """Headings, each with its lines of plain text."""
        sections = [
            ("By cause", [f"{cause.links:,} {cause_title(cause.reason, cause.status)}" for cause in self.causes])
        ]
        if self.sweep_error:
            sections.insert(0, ("The last sweep failed", [printable(clipped(self.sweep_error, 2 * _SHOWN_LENGTH))]))
        for group in self.groups:
            lines = [_line(link) for link in group.links[:LISTED]]
            more = [f"and {group.total - len(lines):,} more"] if group.total > len(lines) else []
            sections.append((group.title, lines + more))
        return [(heading, lines) for heading, lines in sections if lines]


def as_email(notification: Notification, sender: str, recipient: str, name: str) -> bytes:
    message = EmailMessage(email.policy.SMTP.clone(cte_type="7bit"))
    message["Subject"], message["From"], message["To"] = notification.subject, sender, recipient
    message["Date"] = email.utils.formatdate(notification.at)
    message["Message-ID"] = f"<{name}@{email.utils.parseaddr(sender)[1].rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    sections = notification.sections()
    blocks = ["\n".join([heading, *(f"  {line}" for line in lines)]) for heading, lines in sections]
    message.set_content("\n\n".join([notification.summary, *blocks]) + "\n")
    lists = "".join(
        f"<h2 style='font-size:1.1em'>{heading}</h2><ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"
        for heading, lines in sections
    )
    style = "font-family:system-ui,sans-serif;line-height:1.5;overflow-wrap:anywhere"
    body = f"<body style='{style}'><p>{escape(notification.summary)}</p>{lists}</body>"
    message.add_alternative(f"<!doctype html><html lang='en'>{body}</html>", subtype="html")
    if notification.groups:
        report = Report(tuple(link for group in notification.groups for link in group.links))
        table = "".join(csv.render(report, everything=True))
        message.add_attachment(table, "csv", filename=f"{notification.site}-links.csv")
    return message.as_bytes()


def as_slack(notification: Notification) -> bytes:
    def plain(text: str) -> str:
        return escape(text, quote=False)

    blocks = [
        "\n".join([f"*{heading}*", *(f"• {plain(line)}" for line in lines)])
        for heading, lines in notification.sections()
    ]
    text = "\n\n".join([f"*{plain(notification.subject)}*\n{plain(notification.summary)}", *blocks])
    return msgspec.json.encode({"text": text, "unfurl_links": False, "unfurl_media": False})


def as_webhook(notification: Notification) -> bytes:
    data: dict[str, object] = {
        "site": notification.site,
        "broken": notification.broken,
        "totals": notification.totals,
        "causes": notification.causes,
        "sweep_error": notification.sweep_error and clipped(notification.sweep_error, 2 * _SHOWN_LENGTH),
    }
    event = {"type": notification.topic, "timestamp": datetime_of(notification.at), "data": data}
    data |= {group.name: {"total": group.total, "links": []} for group in notification.groups}
    groups = [group for group in notification.groups if group.links]
    room = MAX_WEBHOOK_BYTES - len(msgspec.json.encode(event))
    for group in groups:
        data[group.name] = {"total": group.total, "links": _facts_within(group.links, room // len(groups))}
    return msgspec.json.encode(event)


def _facts_within(links: list[Link], room: int) -> list[dict[str, object]]:
    """Those of the first links that fit in so many bytes. A link that is too long does not keep later ones out."""
    fitting = []
    for facts in map(_facts, links):
        if (size := len(msgspec.json.encode(facts)) + 1) < room:
            fitting.append(facts)
            room -= size
    return fitting


def _line(link: Link) -> str:
    where = f", in {clipped(link.occurrences[0].source, _SHOWN_LENGTH)}" if link.occurrences else ""
    how = f". {link.detail}" if link.reason is Reason.DRIFTED else ""
    return printable(f"{clipped(link.url, _SHOWN_LENGTH)} - {link.reason.label}{where}{how}")


def _facts(link: Link) -> dict[str, object]:
    sources = list(dict.fromkeys(occurrence.source for occurrence in link.occurrences))[:LISTED]
    names = ("url", "verdict", "reason", "detail", "status", "standing")
    return {name: getattr(link, name) for name in names} | {"sources": sources}
