"""Setting and revoking a site's redirects, each with its entry in the audit log."""

from mendlink.accounts.callers import Caller
from mendlink.heal.redirects import rules as redirects
from mendlink.heal.redirects.reports import RedirectReport, report_of
from mendlink.store.records import Site


def set_redirect(caller: Caller, site: Site, path: str, target: str) -> RedirectReport:
    redirect = redirects.set_redirect(caller.service, site, path, target, caller.name.strip("()"))
    caller.audit("redirect.set", f"Redirected {redirect.path} to {redirect.target}", site)
    return report_of(caller.service, site, redirect)


def revoke_redirect(caller: Caller, site: Site, path: str) -> RedirectReport:
    redirect = redirects.revoke_redirect(caller.service, site, path, caller.name.strip("()"))
    caller.audit("redirect.revoke", f"Revoked the redirect from {redirect.path} to {redirect.target}", site)
    return report_of(caller.service, site, redirect)
