"""Whatever goes wrong, as a page for people and as JSON for programs."""

import json
import math
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from mendlink.accounts.callers import Forbidden, RateLimited
from mendlink.model import MendlinkError
from mendlink.watch.logs import log_failure
from mendlink.watch.service import NotFound, StoreError
from mendlink.web.context import RequestContext
from mendlink.web.routing import JsonRoute

_HEADINGS = {
    403: "Not allowed",
    404: "Not found",
    422: "That was not understood",
    500: "Something went wrong",
    503: "Not available just now",
}


def handle_errors(app: FastAPI) -> None:
    for kind in MendlinkError, HTTPException, RequestValidationError, ClientDisconnect, Exception:
        app.add_exception_handler(kind, _answer)


def _answer(request: Request, error: Exception) -> Response:
    status, message, headers = _describe(error)
    if isinstance(request.scope.get("route"), JsonRoute) or request.scope["path"].startswith("/api/"):
        return Response(json.dumps({"detail": message}), status, headers, "application/json")
    context: RequestContext = getattr(request.state, "context", None) or RequestContext(request)
    if isinstance(error, RequestValidationError):
        message = _message_for_people(error.errors()[0])
    if request.method == "POST" and hasattr(request.state, "context"):
        # The form's page is sound even if the server failed at the form.
        return context.refuse(
            status if status < 500 else 200, message, int(headers["Retry-After"]) if status == 429 else None
        )
    if status >= 500:
        context.keep_outcome()
    response = context.page("error.html", heading=_HEADINGS.get(status, "That could not be done"), message=message)
    response.status_code = status
    response.headers.update(headers)
    return response


def _describe(error: Exception) -> tuple[int, str, Mapping[str, str]]:
    match error:
        case HTTPException(status_code=404, detail="Not Found"):
            return 404, "there is nothing at this address", {}
        case HTTPException():
            return error.status_code, error.detail, error.headers or {}
        case RequestValidationError():
            return 422, "; ".join(map(_validation_message, error.errors()[:5])), {}
        case StoreError():
            log_failure("request.failed", error)  # Its message names the database, which is the operator's business.
            return 503, "the database cannot be used just now; try again in a moment", {"Retry-After": "5"}
        case RateLimited():
            return 429, str(error), {"Retry-After": str(math.ceil(error.seconds))}
        case NotFound():
            return 404, str(error), {}
        case Forbidden():
            return 403, str(error), {}
        case MendlinkError() | ClientDisconnect():
            return 400, str(error), {}
    return 500, "mendlink has a fault; the server's log has the details", {}


def _message_for_people(fault: Mapping[str, Any]) -> str:
    """The dashboard's own links and forms never cause one, so the names of fields would tell its user nothing."""
    if fault["loc"][0] == "body":
        return "the form was incomplete or out of date, so nothing was changed; send it again"
    return f"{str(fault.get('input') or '')[:60]!r} in this page's address is not valid there; it may be mistyped"


def _validation_message(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"the body is not valid JSON at character {fault['loc'][-1] + 1}: {fault['ctx']['error']}"
    if isinstance(fault.get("input"), bytes):  # FastAPI parses only a body that says it is JSON.
        return "send the body as JSON, with the header Content-Type: application/json"
    return f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg'].removeprefix('Value error, ')}"
