"""What the script on a static site asks, and the verdict of any one URL."""

from typing import Annotated

from fastapi import Form, Query, Response
from pydantic import BaseModel, Field

from mendlink import urls
from mendlink.heal.not_found.clicks import VisitorIdentifier
from mendlink.heal.rewrite.mends import LinkRewrite
from mendlink.heal.static_sites import public_name
from mendlink.model import Basis, Reason, Verdict
from mendlink.watch.verdicts import verdict_of
from mendlink.web.routing import BODY_LIMIT, Anyone, SiteInPath, Viewer, api_router

MAX_LINKS = 500
MAX_FORM_BYTES = 256 << 10

router = api_router("healing")


class PageLinks(BaseModel):
    site: str = Field(description="The script's `data-site`.", examples=["SITE"])
    page: str = Field("/", description="The path of the page that holds the links. Its date chooses the snapshot.")
    links: list[str] = Field(
        [], max_length=MAX_LINKS, description="URLs, or paths of the site's own.", examples=[["/old"]]
    )
    images: list[str] = Field([], max_length=MAX_LINKS)


class LinkRemedy(BaseModel):
    link: str = Field(description="As it was sent.")
    url: str | None = Field(description="Null if it has no remedy.")
    note: str
    attributes: dict[str, str] = Field(description="Those of Robust Links.")


class PageRemedies(BaseModel):
    links: list[LinkRemedy]
    images: list[LinkRemedy]


class Script(BaseModel):
    src: str
    site: str = Field(description="The value of its `data-site`.")


class VerdictHop(BaseModel):
    status: int
    url: str


class UrlVerdict(BaseModel):
    url: str
    verdict: Verdict
    basis: Basis | None
    second_sign: str
    reason: Reason
    detail: str = Field(description="The evidence; for a soft 404, how like a made-up address's page this one is.")
    status: int | None
    redirects: list[VerdictHop]
    latency_ms: int | None


@router.post("/public/mends", openapi_extra={BODY_LIMIT: MAX_FORM_BYTES})
def find_mends(context: Anyone, asked: Annotated[PageLinks, Form()], response: Response) -> PageRemedies:
    """Those of a page's links that the site is known to cite and that are dead. Nothing is fetched or stored."""
    state = context.request.app.state
    state.mends_limiter.count_request(VisitorIdentifier(()).network_of(context.address, ""), context.now)
    links, images = state.static_sites.remedies(context.service, asked.site, asked.page, asked.links, asked.images)
    response.headers["Access-Control-Allow-Origin"] = "*"
    return PageRemedies(links=_listed(links), images=_listed(images))


@router.get("/sites/{name}/script")
def get_script(context: Viewer, site: SiteInPath) -> Script:
    """What the tag needs that mends a statically hosted site in the browser."""
    name = public_name(context.service, context.caller.organisation.name, site)
    return Script(src=f"{context.origin}/static/heal.js", site=name)


@router.get("/sites/{name}/verdict")
async def get_verdict(
    context: Viewer, site: SiteInPath, url: Annotated[str, Query(examples=["https://example.org/"])]
) -> UrlVerdict:
    """Checks any one URL now, with the site's settings. Only for an editor are the site's credentials sent."""
    caller = context.caller
    context.request.app.state.verdicts_limiter.count_request(f"{caller.organisation.id} {caller.name}", context.now)
    shown, found = await verdict_of(context.service, site, url, signed_in=context.may("editor"))
    return UrlVerdict(
        url=shown,
        verdict=found.verdict,
        basis=found.basis,
        second_sign=found.second_sign,
        reason=found.reason,
        detail=urls.without_credentials(found.detail),
        status=found.status,
        redirects=[VerdictHop(status=hop.status, url=urls.without_credentials(hop.url)) for hop in found.redirects],
        latency_ms=found.latency_ms,
    )


def _listed(remedies: dict[str, LinkRewrite]) -> list[LinkRemedy]:
    return [
        LinkRemedy(link=link, url=remedy.url, note=remedy.note, attributes=remedy.attributes if remedy.url else {})
        for link, remedy in remedies.items()
    ]
