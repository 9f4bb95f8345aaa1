"""The JSON API under /api/v1."""

from mendlink.web.api import documents, healing, links, organisation, redirects, rollups, site_settings, sites, sweeps

_MODULES = sites, links, rollups, sweeps, site_settings, documents, organisation, redirects, healing
ROUTERS = [module.router for module in _MODULES]
