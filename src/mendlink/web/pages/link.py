"""One link: the evidence, its history, where it is written, and what can be done about it."""

import itertools
from typing import Annotated

import sqlalchemy as sa
from fastapi import Form, Response
from msgspec import Struct

from mendlink.accounts import changes
from mendlink.model import Finding, MendlinkError
from mendlink.store.queries import screenshots, views
from mendlink.store.queries.due import NOW
from mendlink.store.queries.links import links_by_key
from mendlink.store.queries.sites import list_ignores
from mendlink.store.records import BROKEN, Check, Site, SiteLink, State
from mendlink.watch.decisions import Action
from mendlink.watch.earlier_copies import earlier_page
from mendlink.watch.health import is_being_read
from mendlink.watch.ignores import IgnoreList
from mendlink.watch.posts.edits import may_be_replaced
from mendlink.watch.service import NotFound
from mendlink.web.listing import get_link
from mendlink.web.outcomes import Notice
from mendlink.web.pages.link_actions import act
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Editor, Field, SiteInPath, Viewer, key_from_id, page_router

router = page_router("/sites/{name}/links/{link}")


class CheckRun(Struct, frozen=True):
    """Checks in a row that found the same."""

    finding: Finding
    first: float
    last: float
    checks: int


@router.get("")
def link_page(context: Viewer, site: SiteInPath, link: str, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        if any(each.state is State.UNCITED for each in links_by_key(db, site, [key_from_id(link)])):
            return context.redirect(f"/sites/{site.name}", "That link is not written on any page any more.")
        found = get_link(db, site, link)
    proposals = context.request.app.state.static_sites.proposals(context.service, site, found)
    with context.service.reading() as db:
        rules = list_ignores(db, site) if found.state is State.IGNORED else []
        policy = context.service.policy(db, site)
        return context.page(
            "link.html",
            site=site,
            link=found,
            is_asked_for=found.due_at == NOW or is_being_read(db, site),
            check_runs=_check_runs(views.history(db, found)),
            places=views.occurrences(db, found, *window(page)),
            proposals=list({proposal.url: proposal for proposal in proposals}.values()),
            rule=next((rule for rule in rules if IgnoreList([rule]).finding_of(found.url)), None),
            confirm_after=policy.settings.confirm_after,
            then=earlier_page(policy, found),
            screenshot_at=screenshots.screenshot_time(db, found),
            may_be_replaced=may_be_replaced(found),
            page=page,
        )


@router.get("/screenshot")
def link_screenshot(context: Viewer, site: SiteInPath, link: str) -> Response:
    with context.service.reading() as db:
        image = screenshots.screenshot_of(db, get_link(db, site, link))
    if image is None:
        raise NotFound("this link has no screenshot")
    return Response(image, media_type="image/jpeg")


@router.post("/actions")
def act_on_link(
    context: Editor, site: SiteInPath, link: str, action: Annotated[Action, Form()], note: Field = ""
) -> Response:
    with context.service.reading() as db:
        found = get_link(db, site, link)
    notice = act(context, site, action, [found.key], note)
    return context.redirect(f"/sites/{site.name}/links/{found.key.hex()}", "" if action == "check" else notice)


@router.post("/replacement")
def set_replacement(
    context: Editor, site: SiteInPath, link: str, replacement: Field = "", remove: Field = ""
) -> Response:
    with context.service.reading() as db:
        found = get_link(db, site, link)
    url = None if remove else replacement.strip() or None
    if url is None and found.replacement is None:
        raise MendlinkError(
            "the link has no replacement to remove" if remove else "give the address of the replacement"
        )
    changes.set_replacement(context.caller, site, found.key, found.url, url)
    with context.service.reading() as db:
        notice = _replacement_notice(db, site, get_link(db, site, link))
    return context.redirect(f"/sites/{site.name}/links/{found.key.hex()}", notice)


@router.post("/earlier-copy")
async def use_earlier_copy(context: Editor, site: SiteInPath, link: str) -> Response:
    found = await context.service.read(get_link, site, link)
    await changes.use_earlier_copy(context.caller, site, found)
    return context.redirect(f"/sites/{site.name}/links/{found.key.hex()}", "The copy from then is the replacement.")


def _replacement_notice(db: sa.Connection, site: Site, link: SiteLink) -> Notice:
    if link.replacement is None:
        return Notice("The replacement is removed.")
    if any(cited.state in BROKEN for cited in views.find_links(db, site, [link.replacement]).values()):
        return Notice("The replacement is set, but it is one of this site's broken links too.", is_warning=True)
    is_used = link.state is State.DEAD or link.is_replaced_for_drift
    return Notice("The replacement is set." + ("" if is_used else " It is used once the link is dead."))


def _check_runs(newest_first: list[Check]) -> list[CheckRun]:
    alike = itertools.groupby(newest_first, lambda check: (check.finding.reason, check.finding.status))
    runs = (list(checks) for _, checks in alike)
    return [CheckRun(run[0].finding, run[-1].at, run[0].at, len(run)) for run in runs]
