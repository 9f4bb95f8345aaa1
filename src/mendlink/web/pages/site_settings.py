"""A site's settings: one page, with a form for each part."""

from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import changes
from mendlink.model import MendlinkError
from mendlink.store.queries.outbox import list_channels
from mendlink.store.queries.sites import list_ignores
from mendlink.store.records import ChannelKind, IgnoreKind, Site
from mendlink.watch.notify.delivery import send_test
from mendlink.watch.preserving import obstacle_of, status_of
from mendlink.web.context import MemberContext
from mendlink.web.pages.add_site import sources_in
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Admin, Editor, Field, SiteInPath, Viewer, key_from_id, page_router

router = page_router("/sites/{name}/settings")


@router.get("")
def settings_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    return _page(context, site, page)


@router.post("/sources")
def set_sources(context: Editor, site: SiteInPath, sources: Field = "", base_url: Field = "") -> Response:
    changes.set_sources(context.caller, site, sources_in(sources), base_url.strip() or None)
    return _done(context, site, "The sources are saved. The next sweep reads them.")


@router.post("/schedule")
def set_schedule(context: Editor, site: SiteInPath) -> Response:
    given = {key: str(context.form[key]).strip() or None for key in changes.SCHEDULE if key in context.form}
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
    changes.ignore(context.caller, site, rule_kind, [value], note)
    return _done(context, site, "The rule is on the ignore list.")


@router.post("/ignores/{rule}/remove")
def remove_ignore(context: Editor, site: SiteInPath, rule: str, next: Field = "") -> Response:
    changes.unignore(context.caller, site, key_from_id(rule))
    return context.redirect(next or f"/sites/{site.name}/settings", "The rule is off the ignore list.")


@router.post("/pacing")
def set_pacing(
    context: Editor, site: SiteInPath, host: Field = "", interval: Field = "", concurrency: Field = ""
) -> Response:
    if not interval.strip() and not concurrency.strip():
        raise MendlinkError("give the gap between requests, or how many there may be at once")
    changes.set_pacing(context.caller, site, host, interval.strip() or None, concurrency.strip() or None)
    return _done(context, site, "The override is saved.")


@router.post("/pacing/remove")
def remove_pacing(context: Editor, site: SiteInPath, host: Field = "") -> Response:
    changes.set_pacing(context.caller, site, host, None, None)
    return _done(context, site, "The override is removed.")


@router.post("/channels")
def add_channel(
    context: Editor, site: SiteInPath, kind: Annotated[ChannelKind, Form()], address: Field = ""
) -> Response:
    _, secret = changes.add_channel(context.caller, site, kind, address)
    if secret:
        return context.show_once(f"/sites/{site.name}/settings", secret)
    return _done(context, site, "The channel is added.")


@router.post("/channels/{channel}/test")
def try_channel(context: Editor, site: SiteInPath, channel: str) -> Response:
    send_test(context.service, site, channel)
    return _done(context, site, "The test message was sent.")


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


def _done(context: MemberContext, site: Site, notice: str) -> Response:
    return context.redirect(f"/sites/{site.name}/settings", notice)


def _page(context: MemberContext, site: Site, page: int = 1) -> Response:
    offset, limit = window(page)
    with context.service.reading() as db:
        rules, channels = list_ignores(db, site)[::-1], list_channels(db, site)
        preserving = status_of(db, site)
    return context.page(
        "site_settings.html",
        site=site,
        base_url=changes.shown_base_url(site),
        defaults=context.service.settings,
        rules=rules[offset : offset + limit],
        total_rules=len(rules),
        paced=changes.paced_hosts(site),
        channels=channels,
        preserving=preserving,
        preserving_obstacle=obstacle_of(context.service, site),
        page=page,
    )
