"""The dashboard and the HTTP API.

A file in `pages` or `api` makes its `router` with `routing.page_router` or `routing.api_router`, and `app` finds it.
Every route says who may use it by the type of one parameter: `Anyone`, `Viewer`, `Editor` or `Admin`.
A parameter of the type `SiteInPath` gives the caller's site that `{name}` names.

Pages and the API change things through `mendlink.accounts`, which writes the audit log.
"""
