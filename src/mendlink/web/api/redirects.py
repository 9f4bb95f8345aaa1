"""A site's 404s and redirects."""

from typing import Annotated, Self

from fastapi import Query, Response
from fastapi.responses import PlainTextResponse
from msgspec import structs
from pydantic import Field

from mendlink.accounts import redirects
from mendlink.heal.not_found.overview import MissingPath, missing_paths
from mendlink.heal.redirects.reports import latest_reports
from mendlink.hosting.writers import Format
from mendlink.store.healing.redirects import RedirectState
from mendlink.web import downloads
from mendlink.web.api.bodies import RequestBody, ResponseBody, Time
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Editor, SiteInPath, Viewer, api_router

router = api_router("redirects")


class NewRedirect(RequestBody):
    path: str = Field(description="The path that answers 404.", examples=["/old"])
    target: str = Field(description="A path of the same site.", examples=["/new"])


class SiteRedirect(ResponseBody):
    path: str
    target: str = Field(description="As it was set.")
    destination: str | None = Field(
        description="Where visitors end up after any further redirects; null unless active."
    )
    warnings: list[str] = Field(description="Such as that the path is a live page, or that the target is not.")
    state: RedirectState
    author: str | None = Field(description="Null if it was learned from visitors' clicks.")
    changed_at: Time


class SuggestedPage(ResponseBody):
    path: str
    title: str
    score: float = Field(description="The chance that it is the page that was wanted.")
    shown: int = Field(description="How many of the latest visitors were shown it.")
    clicks: int = Field(description="How many of those chose it.")


class NotFoundPath(ResponseBody):
    path: str
    hits: int
    seen_at: Time
    suggestions: list[SuggestedPage]
    sure: str | None = Field(description="The page that it was last sent to with a 302.")
    redirect: SiteRedirect | None

    @classmethod
    def of(cls, found: MissingPath) -> Self:
        suggestions = [structs.asdict(page) | votes._asdict() for page, votes in found.suggestions]
        return cls.model_validate(
            structs.asdict(found.missing) | {"suggestions": suggestions, "redirect": found.redirect}
        )


class NotFoundPaths(ResponseBody):
    paths: list[NotFoundPath]
    total: int


class SiteRedirects(ResponseBody):
    redirects: list[SiteRedirect]
    total: int


@router.get("/sites/{name}/404s")
def list_404s(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> NotFoundPaths:
    """The paths that visitors asked for in vain, the most frequent first."""
    with context.service.reading() as db:
        paths = missing_paths(db, site, offset, limit)
    return NotFoundPaths(paths=list(map(NotFoundPath.of, paths.items)), total=paths.total)


@router.get("/sites/{name}/redirects")
def list_redirects(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> SiteRedirects:
    """The latest first."""
    with context.service.reading() as db:
        redirects = latest_reports(db, site, offset, limit)
    return SiteRedirects(redirects=list(map(SiteRedirect.model_validate, redirects.items)), total=redirects.total)


@router.put("/sites/{name}/redirects")
def set_redirect(context: Editor, site: SiteInPath, redirect: NewRedirect) -> SiteRedirect:
    """Accepts a suggestion, or sets or changes a redirect."""
    return SiteRedirect.model_validate(redirects.set_redirect(context.caller, site, redirect.path, redirect.target))


@router.delete("/sites/{name}/redirects")
def revoke_redirect(context: Editor, site: SiteInPath, path: Annotated[str, Query(examples=["/old"])]) -> SiteRedirect:
    """Nothing is learned or guessed for the path until a redirect is set again."""
    return SiteRedirect.model_validate(redirects.revoke_redirect(context.caller, site, path))


@router.get("/sites/{name}/redirects/export", response_class=PlainTextResponse)
def export_redirects(context: Viewer, site: SiteInPath, format: Format = "nginx") -> Response:
    """The active redirects, as a web server's configuration. `netlify` and `cloudflare` are `_redirects`."""
    return downloads.redirects(context.service, site, format)
