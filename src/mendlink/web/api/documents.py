"""For a CMS: pushing and withdrawing documents, and advice on a draft's links."""

import datetime as dt
from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field, field_validator

from mendlink.accounts import documents
from mendlink.heal.advice import Outcome, advise
from mendlink.watch.ingest import pushing
from mendlink.web.api.bodies import RequestBody, ResponseBody
from mendlink.web.routing import BODY_LIMIT, Editor, SiteInPath, Viewer, api_router

router = api_router("documents")

MAX_DOCUMENTS = 1_000
_LARGE = {BODY_LIMIT: 16 << 20}

# Only the first wrong entry is described: a large body could hold millions.
Addresses = Annotated[tuple[str, ...], Field(fail_fast=True)]


class Draft(RequestBody):
    """Its links are those of `body` and those of the three lists."""

    id: str = "draft"
    url: str | None = Field(
        None, description="Where readers find it. It may be relative to the site's own address.", examples=["/hello"]
    )
    title: str = ""
    text: str = Field("", description="Its opening words, if it has no HTML body to give them.")
    date: dt.datetime | None = Field(None, description="When it was written; this picks a dead link's archived copy.")
    language: str | None = None
    published: bool = Field(True, description="If not, its address is kept and its links are not.")
    body: str = Field("", examples=['<a href="/about">About us</a>'])
    format: Literal["html", "markdown", "text"] = "html"
    links: Addresses = ()
    embeds: Addresses = ()
    citations: Addresses = ()

    @field_validator("id", mode="before")
    @classmethod
    def _number_as_text(cls, id: object) -> object:
        """Most CMSs number their documents."""
        return str(id) if type(id) is int else id


class Document(Draft):
    id: str = Field(description="The CMS's own. A document replaces the one with the same id.", examples=["17"])
    noindex: bool = Field(False, description="If so, or if its HTML says so, the 404 page never suggests it.")
    canonical: str | None = Field(None, description="The address under which it is suggested, if that is not `url`.")


class Documents(RequestBody):
    documents: list[Document] = Field(max_length=MAX_DOCUMENTS, fail_fast=True)


class Pushed(ResponseBody):
    pushed: int


class Withdrawn(ResponseBody):
    withdrawn: int = Field(description="The number that were there.")


class DraftOccurrence(ResponseBody):
    line: int
    column: int
    written: str
    text: str


class AdvisedLink(ResponseBody):
    url: str
    internal: bool
    advice: Outcome
    detail: str
    suggestion: str | None = Field(description="What to write instead.")
    occurrences: list[DraftOccurrence]


class AdvisedLinks(ResponseBody):
    links: list[AdvisedLink]


@router.post("/sites/{name}/documents", openapi_extra=_LARGE)
def push_documents(context: Editor, site: SiteInPath, given: Documents) -> Pushed:
    """If one is refused, none is taken. Their links are checked in the background."""
    pushed = [pushing.PushedDocument(**dict(each)) for each in given.documents]
    return Pushed(pushed=documents.push_documents(context.caller, site, pushed))


@router.delete("/sites/{name}/documents")
def withdraw_documents(
    context: Editor,
    site: SiteInPath,
    id: Annotated[list[str], Query(max_length=MAX_DOCUMENTS, description="Repeatable.", examples=[["17"]])],
) -> Withdrawn:
    return Withdrawn(withdrawn=documents.withdraw_documents(context.caller, site, list(dict.fromkeys(id))))


@router.post("/sites/{name}/advice", openapi_extra=_LARGE)
def advise_on_draft(context: Viewer, site: SiteInPath, draft: Draft) -> AdvisedLinks:
    """Answered from what the site already knows: no host is asked, and nothing is stored."""
    links = [
        AdvisedLink(
            url=each.url,
            internal=each.internal,
            advice=each.advice.outcome,
            detail=each.advice.detail,
            suggestion=each.advice.suggestion,
            occurrences=[DraftOccurrence.model_validate(at) for at in each.occurrences],
        )
        for each in advise(context.service, site, pushing.PushedDocument(**dict(draft)))
    ]
    return AdvisedLinks(links=links)
