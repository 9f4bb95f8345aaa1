"""A site's settings: one page, with a form for each part."""

import re
from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import changes
from mendlink.accounts.setting_words import SCHEDULE
from mendlink.model import MendlinkError
from mendlink.report.phrases import clipped
from mendlink.report.text import counted
from mendlink.settings.service import next_tick
from mendlink.store.queries.outbox import list_channels
from mendlink.store.queries.sites import list_ignores
from mendlink.store.records import ChannelKind, IgnoreKind, Site
from mendlink.watch.addresses import host_name
from mendlink.watch.decisions import RuleChange
from mendlink.watch.notify.delivery import send_test
from mendlink.watch.pacing_overrides import warning_of
from mendlink.watch.preserving import obstacle_of, status_of
from mendlink.watch.sweeps import queue_sweep
from mendlink.web.context import MemberContext
from mendlink.web.form_errors import labelled
from mendlink.web.outcomes import Notice
from mendlink.web.pages.add_site import sources_in, wordpress_auth
from mendlink.web.pages.link_actions import undo_path
from mendlink.web.paging import PageNumber, last_page, window
from mendlink.web.routing import Admin, Editor, Field, SiteInPath, Viewer, key_from_id, page_router

router = page_router("/sites/{name}/settings")

LABELS = {
    "base_url": "The site's own address",
    "sweep_cron": "Sweep",
    "report_cron": "Send a report",
    "timezone": "Time zone",
    "healthy_every": "Check a working link every",
    "failing_every": "Check a broken link every",
    "interval": "Seconds between requests",
    "concurrency": "Requests at once",
}
_PERIOD = re.compile(r"(?i)(\d+\.?\d*|\.\d+)\s*[smhdw]")


@router.get("")
def settings_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    return _page(context, site, page)


@router.post("/sources")
def set_sources(context: Editor, site: SiteInPath, sources: Field = "", base_url: Field = "") -> Response:
    if not sources.strip() and not base_url.strip():
        raise MendlinkError("give an address to crawl; or, if a CMS pushes the documents, the site's own address")
    with labelled(LABELS):
        site = changes.set_sources(context.caller, site, sources_in(sources), base_url.strip() or None)
    return _done(context, site, "The sources are saved." + (" The next sweep reads them." if site.sources else ""))


@router.post("/wordpress")
def set_wordpress_account(
    context: Editor, site: SiteInPath, wordpress_user: Field = "", wordpress_password: Field = "", remove: Field = ""
) -> Response:
    auth = None if remove else wordpress_auth(wordpress_user, wordpress_password)
    if not (auth or remove):
        raise MendlinkError("give the WordPress user name and the application password")
    changes.set_wordpress_auth(context.caller, site, auth)
    if auth:
        queue_sweep(context.service, site)
    return _done(context, site, "The account is saved; a sweep is trying it." if auth else "The account is removed.")


@router.post("/schedule")
def set_schedule(context: Editor, site: SiteInPath) -> Response:
    given = {key: str(context.form[key]).strip() or None for key in SCHEDULE if key in context.form}
    with labelled(LABELS):
        for key in "healthy_every", "failing_every":
            _check_period(key, given.get(key))
        changes.set_schedule(context.caller, site, given)
    return _done(context, site, "The schedule is saved.")


@router.post("/outbound")
def set_outbound(context: Admin, site: SiteInPath, outbound: Annotated[bool, Form()]) -> Response:
    changes.set_outbound(context.caller, site, outbound)
    return _done(context, site, f"Outbound checking is {'on' if outbound else 'off'}.")


@router.post("/drift")
def set_drift(context: Editor, site: SiteInPath, drift: Annotated[bool, Form()]) -> Response:
    changes.set_drift(context.caller, site, drift)
    return _done(context, site, f"Watching for drift is {'on' if drift else 'off'}.")


@router.post("/preserve")
def set_preserve(context: Admin, site: SiteInPath, preserve: Annotated[bool, Form()]) -> Response:
    changes.set_preserve(context.caller, site, preserve)
    return _done(context, site, f"Preserving is {'on' if preserve else 'off'}.")


@router.post("/ignores")
def add_ignore(
    context: Editor, site: SiteInPath, rule_kind: Annotated[IgnoreKind, Form()], value: Field = "", note: Field = ""
) -> Response:
    """The list of hosts has this form too."""
    [rule], links = changes.ignore(context.caller, site, rule_kind, [value], note)
    named = f"{rule.kind} {clipped(rule.value, 150)}"
    matches = f"It matches {counted(links, 'link') if links else 'no link so far; check its spelling and letter case'}."
    if rule.created_at < context.now:
        return context.redirect(context.form_page, f"The {named} is on the ignore list already. {matches}")
    notice = Notice(f"Added the {named} to the ignore list. {matches}", not links, undo_path(site, rule.created_at))
    return context.redirect(context.form_page, notice)


@router.post("/ignores/undo")
def undo_ignore(context: Editor, site: SiteInPath, added: float) -> Response:
    return context.redirect(context.form_page, _removed(changes.undo_ignore(context.caller, site, added)))


@router.post("/ignores/{rule}/remove")
def remove_ignore(context: Editor, site: SiteInPath, rule: str, next: Field = "") -> Response:
    removed = changes.unignore(context.caller, site, key_from_id(rule))
    return context.redirect(next or context.form_page, _removed(removed))


@router.post("/pacing")
def set_pacing(
    context: Editor, site: SiteInPath, host: Field = "", interval: Field = "", concurrency: Field = ""
) -> Response:
    if not interval.strip() and not concurrency.strip():
        raise MendlinkError("give the gap between requests, or how many there may be at once")
    with labelled(LABELS):
        site = changes.set_pacing(context.caller, site, host, interval.strip() or None, concurrency.strip() or None)
    if warning := warning_of(host_name(host), site, context.service.settings):
        return _done(context, site, Notice(f"The override is saved, but {warning}", is_warning=True))
    return _done(context, site, "The override is saved.")


@router.post("/pacing/remove")
def remove_pacing(context: Editor, site: SiteInPath, host: Field = "") -> Response:
    changes.set_pacing(context.caller, site, host, None, None)
    return _done(context, site, "The override is removed.")


@router.post("/channels")
def add_channel(
    context: Editor, site: SiteInPath, kind: Annotated[ChannelKind, Form()], address: Field = ""
) -> Response:
    _, secret, is_change = changes.add_channel(context.caller, site, kind, address)
    if secret:
        return context.show_once(f"/sites/{site.name}/settings", secret)
    return _done(context, site, "The channel is added." if is_change else "The site has that channel already.")


@router.post("/channels/{channel}/test")
def try_channel(context: Editor, site: SiteInPath, channel: str) -> Response:
    was_on = send_test(context.service, site, channel).enabled
    return _done(context, site, "The test message was sent" + ("." if was_on else ", so the channel is on again."))


@router.post("/channels/{channel}/remove")
def remove_channel(context: Editor, site: SiteInPath, channel: str) -> Response:
    changes.remove_channel(context.caller, site, channel)
    return _done(context, site, "The channel is removed.")


@router.post("/remove")
def remove_site(context: Admin, site: SiteInPath, confirm: Field = "") -> Response:
    if confirm.strip() != site.name:
        raise MendlinkError(f"type {site.name} to confirm")
    changes.remove_site(context.caller, site)
    return context.redirect("/", f"{site.name} is removed.")


def _removed(change: RuleChange) -> str:
    rules, links = counted(len(change.rules), "rule"), counted(change.links, "link")
    return f"Took {rules} off the ignore list. {'It' if len(change.rules) == 1 else 'They'} matched {links}."


def _check_period(key: str, written: str | None) -> None:
    """Elsewhere a number without a unit is seconds, which nobody who types 7 here means."""
    if written and not _PERIOD.fullmatch(written):
        raise MendlinkError(
            f"{key}: write a number with its unit, such as 7d for days, 12h for hours or 30m for minutes"
        )


def _gap_after(tick: float | None, cron: str, timezone: str) -> float | None:
    """Until the next one, by which a cron expression that does not mean what was intended shows."""
    following = tick and next_tick(cron, timezone, tick)
    return following - tick if tick and following else None


def _done(context: MemberContext, site: Site, notice: Notice | str) -> Response:
    return context.redirect(f"/sites/{site.name}/settings", notice)


def _page(context: MemberContext, site: Site, page: int = 1) -> Response:
    with context.service.reading() as db:
        rules, channels = list_ignores(db, site)[::-1], list_channels(db, site)
        preserving, in_force = status_of(db, site), context.service.policy(db, site).settings
    page = min(page, last_page(len(rules)))  # The last rule of the last page may just have been removed.
    offset, limit = window(page)
    return context.page(
        "site_settings.html",
        site=site,
        base_url=changes.shown_base_url(site),
        defaults=context.service.settings,
        labels=LABELS,
        sweep_gap=_gap_after(site.next_sweep_at, in_force.sweep_cron, in_force.timezone),
        report_gap=_gap_after(site.next_report_at, in_force.report_cron, in_force.timezone),
        rules=rules[offset : offset + limit],
        total_rules=len(rules),
        paced=changes.paced_hosts(site),
        pacing_warnings={name: warning_of(name, site, context.service.settings) for name in changes.paced_hosts(site)},
        channels=channels,
        preserving=preserving,
        preserving_obstacle=obstacle_of(context.service, site),
        page=page,
    )
