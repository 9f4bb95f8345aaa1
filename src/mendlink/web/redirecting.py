"""What the dashboard and the API both do with a site's redirects. Changes are logged."""

from fastapi import Response

from mendlink.heal.redirects import exports, rules
from mendlink.heal.redirects.reports import RedirectReport, report_on
from mendlink.store.healing.redirects import StoredRedirect
from mendlink.store.records import Site
from mendlink.watch.service import Service
from mendlink.web.accounts.callers import Caller


def set_redirect(caller: Caller, site: Site, path: str, target: str) -> RedirectReport:
    redirect = rules.set_redirect(caller.service, site, path, target, caller.name)
    caller.log("redirect.set", f"Redirected {redirect.path} to {redirect.target}", site)
    return _report(caller, site, redirect)


def revoke_redirect(caller: Caller, site: Site, path: str) -> RedirectReport:
    redirect = rules.revoke_redirect(caller.service, site, path, caller.name)
    caller.log("redirect.revoke", f"Revoked the redirect from {redirect.path} to {redirect.target}", site)
    return _report(caller, site, redirect)


def exported(service: Service, site: Site, format: exports.Format) -> Response:
    text = exports.export(rules.active_redirects(service, site), format)
    download = {"Content-Disposition": f'attachment; filename="{exports.FILE_NAMES[format]}"'}
    return Response(text, media_type="text/plain", headers=download)


def _report(caller: Caller, site: Site, redirect: StoredRedirect) -> RedirectReport:
    with caller.service.reading() as db:
        return report_on(db, site, [redirect])[0]
