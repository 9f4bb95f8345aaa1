"""The application: every router, behind the same headers and the same handling of errors."""

import importlib
import pkgutil
from collections import Counter

from fastapi import FastAPI
from starlette.types import ASGIApp

from mendlink import __version__
from mendlink.accounts.rate_limits import RateLimiter
from mendlink.heal.static_sites import StaticSites
from mendlink.model import MendlinkError
from mendlink.settings.web import WebSettings
from mendlink.watch.service import Service
from mendlink.web import api, operations, pages
from mendlink.web.errors import handle_errors
from mendlink.web.headers import CommonHeaders
from mendlink.web.path_prefix import PathPrefix

MENDS_A_MINUTE = 120  # From one address.
VERDICTS_A_MINUTE = 30  # For one token.
_MODULES = [
    importlib.import_module(found.name)
    for package in (pages, api)
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
]
ROUTERS = [module.router for module in (*_MODULES, operations) if hasattr(module, "router")]


class Application(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        # Outside all else, so that the answer to a fault has the headers too.
        app = CommonHeaders(super().build_middleware_stack(), self.state.statuses)
        prefix = self.state.settings.path_prefix
        return PathPrefix(app, prefix) if prefix else app


def check_path_prefix(settings: WebSettings) -> None:
    """Under `/sites`, a request for `/sites/docs` could be one with the prefix or one without it."""
    prefix = settings.path_prefix
    for route in (route for router in ROUTERS for route in router.routes):
        if prefix and prefix.split("/")[1] == route.path.split("/")[1]:
            raise MendlinkError(f"public_url: the dashboard has a path like {prefix} itself; choose another")


def create_app(service: Service, settings: WebSettings | None = None) -> FastAPI:
    """It only answers requests; sweeps and checks need a worker."""
    app = Application(title="mendlink", version=__version__, openapi_url=None)
    app.state.service, app.state.settings, app.state.statuses = service, settings or WebSettings(), Counter()
    app.state.mends_limiter, app.state.verdicts_limiter = RateLimiter(MENDS_A_MINUTE), RateLimiter(VERDICTS_A_MINUTE)
    app.state.static_sites = StaticSites()
    app.router.routes.extend(route for router in ROUTERS for route in router.routes)
    handle_errors(app)
    return app
