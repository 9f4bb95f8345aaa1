"""The dashboard: a file for each page, with the forms that are sent from it."""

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

_MODULES = (
    assets,
    sign_in,
    account,
    overview,
    add_site,
    links,
    link,
    rollups,
    sweeps,
    site_settings,
    organisation,
    missing,
)
ROUTERS = [module.router for module in _MODULES]
