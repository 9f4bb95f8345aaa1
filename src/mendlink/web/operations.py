"""What machines ask of the server itself: its health, its metrics, and the description of its API."""

from typing import Any

from fastapi.responses import PlainTextResponse

from mendlink.store.accounts.users import organisations_with_users
from mendlink.watch.metrics import metrics_of
from mendlink.web.routing import Anyone, api_router

router = api_router("operations", prefix="")


@router.get("/healthz")
def health(context: Anyone) -> dict[str, str]:
    """200 if the database answers, and 503 if it does not."""
    with context.service.reading() as db:
        organisations_with_users(db, 1)
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse, openapi_extra={"security": [{}, {"token": []}]})
def metrics(context: Anyone) -> PlainTextResponse:
    """For Prometheus. A token adds the series of its organisation's sites."""
    organisation = context.caller.organisation if context.caller else None
    lines = metrics_of(context.service, organisation, context.request.app.state.statuses.copy())
    return PlainTextResponse("".join(lines), media_type="text/plain; version=0.0.4")


@router.get("/openapi.json", include_in_schema=False)
def openapi(context: Anyone) -> dict[str, Any]:
    described: dict[str, Any] = context.request.app.openapi()
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return described | {"servers": [{"url": context.settings.path_prefix or "/"}]}
