"""The application: every router, behind the same headers and the same handling of errors."""

from collections import Counter

from fastapi import FastAPI
from starlette.types import ASGIApp

from mendlink import __version__
from mendlink.settings.web import WebSettings
from mendlink.watch.service import Service
from mendlink.web import operations
from mendlink.web.api import documents as documents_api
from mendlink.web.api import healing as healing_api
from mendlink.web.api import links as links_api
from mendlink.web.api import organisation as organisation_api
from mendlink.web.api import redirects as redirects_api
from mendlink.web.api import rollups as rollups_api
from mendlink.web.api import site_settings as site_settings_api
from mendlink.web.api import sites as sites_api
from mendlink.web.api import sweeps as sweeps_api
from mendlink.web.errors import handle_errors
from mendlink.web.headers import CommonHeaders
from mendlink.web.pages import (
    account,
    add_site,
    assets,
    link,
    links,
    missing,
    organisation,
    overview,
    rollups,
    sign_in,
    site_settings,
    sweeps,
)

ROUTERS = [
    assets.router,
    sign_in.router,
    account.router,
    overview.router,
    add_site.router,
    links.router,
    link.router,
    rollups.router,
    sweeps.router,
    site_settings.router,
    organisation.router,
    sites_api.router,
    links_api.router,
    rollups_api.router,
    sweeps_api.router,
    site_settings_api.router,
    documents_api.router,
    organisation_api.router,
    missing.router,
    redirects_api.router,
    healing_api.router,
    operations.router,
]


class Application(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        # Outside all else, so that the answer to a fault has the headers too.
        return CommonHeaders(super().build_middleware_stack(), self.state.statuses)


def create_app(service: Service, settings: WebSettings | None = None) -> FastAPI:
    """It only answers requests; sweeps and checks need a worker."""
    app = Application(title="mendlink", version=__version__, openapi_url=None)
    app.state.service, app.state.settings, app.state.statuses = service, settings or WebSettings(), Counter()
    app.router.routes.extend(route for router in ROUTERS for route in router.routes)
    handle_errors(app)
    return app
