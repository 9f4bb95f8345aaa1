"""A site's 404s and redirects."""

import datetime as dt
from typing import Annotated, Self

from fastapi import Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from mendlink.heal.exports import Format
from mendlink.heal.overview import MissingPath, missing_paths
from mendlink.store.redirects import RedirectState, StoredRedirect, latest_redirects
from mendlink.web import redirecting
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Editor, SiteInPath, Viewer, api_router

router = api_router("redirects")


class NewRedirect(BaseModel):
    path: str = Field(description="The path that answers 404.", examples=["/old"])
    target: str = Field(description="A path of the same site.", examples=["/new"])


class SiteRedirect(NewRedirect):
    state: RedirectState
    author: str | None = Field(description="Null if it was learned from visitors' clicks.")
    changed_at: dt.datetime

    @classmethod
    def of(cls, found: StoredRedirect) -> Self:
        at = dt.datetime.fromtimestamp(found.changed_at, dt.UTC)
        return cls(path=found.path, target=found.target, state=found.state, author=found.author, changed_at=at)


class SuggestedPage(BaseModel):
    path: str
    title: str
    score: float = Field(description="The chance that it is the page that was wanted.")
    shown: int = Field(description="How many of the latest visitors were shown it.")
    clicks: int = Field(description="How many of those chose it.")


class NotFoundPath(BaseModel):
    path: str
    hits: int
    seen_at: dt.datetime
    suggestions: list[SuggestedPage]
    sure: str | None = Field(description="The page that it was last sent to with a 302.")
    redirect: SiteRedirect | None

    @classmethod
    def of(cls, found: MissingPath) -> Self:
        return cls(
            path=found.missing.path,
            hits=found.missing.hits,
            seen_at=dt.datetime.fromtimestamp(found.missing.seen_at, dt.UTC),
            suggestions=[
                SuggestedPage(
                    path=page.path, title=page.title, score=page.score, shown=votes.shown, clicks=votes.clicks
                )
                for page, votes in found.suggestions
            ],
            sure=found.missing.sure,
            redirect=SiteRedirect.of(found.redirect) if found.redirect else None,
        )


class NotFoundPaths(BaseModel):
    items: list[NotFoundPath]
    total: int


class SiteRedirects(BaseModel):
    items: list[SiteRedirect]
    total: int


@router.get("/sites/{name}/404s")
def list_404s(visit: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> NotFoundPaths:
    """The paths that visitors asked for in vain, the most frequent first."""
    with visit.service.reading() as db:
        paths = missing_paths(db, site, offset, limit)
    return NotFoundPaths(items=list(map(NotFoundPath.of, paths.items)), total=paths.total)


@router.get("/sites/{name}/redirects")
def list_redirects(visit: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> SiteRedirects:
    """The latest first."""
    with visit.service.reading() as db:
        redirects = latest_redirects(db, site, offset, limit)
    return SiteRedirects(items=list(map(SiteRedirect.of, redirects.items)), total=redirects.total)


@router.put("/sites/{name}/redirects")
def set_redirect(visit: Editor, site: SiteInPath, redirect: NewRedirect) -> SiteRedirect:
    """Accepts a suggestion, or sets or changes a redirect."""
    return SiteRedirect.of(redirecting.set_redirect(visit.caller, site, redirect.path, redirect.target))


@router.delete("/sites/{name}/redirects")
def revoke_redirect(visit: Editor, site: SiteInPath, path: Annotated[str, Query(examples=["/old"])]) -> SiteRedirect:
    """Nothing is learned or guessed for the path until a redirect is set again."""
    return SiteRedirect.of(redirecting.revoke_redirect(visit.caller, site, path))


@router.get("/sites/{name}/redirects/export", response_class=PlainTextResponse)
def export_redirects(visit: Viewer, site: SiteInPath, format: Format = "nginx") -> Response:
    """The active redirects, as a web server's configuration. `netlify` is the `_redirects` file."""
    return redirecting.exported(visit.service, site, format)
