"""The API's reference. It tells nothing that `/openapi.json` does not, so anyone may read it."""

from fastapi import Response

from mendlink.store.queries.sites import list_sites
from mendlink.web.api_reference import ApiReference
from mendlink.web.routing import Anyone, page_router

router = page_router()


@router.get("/api")
def api_page(context: Anyone) -> Response:
    with context.service.reading() as db:
        sites = list_sites(db, context.caller.organisation) if context.caller else []
    example_site = sites[0].name if sites else "docs"
    reference = ApiReference(context.request.app.openapi(), context.origin, example_site)
    return context.page("api.html", groups=reference.groups(), example_site=example_site)
