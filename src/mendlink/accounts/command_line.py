"""The audit log's entries for `mendlink site`, which may change any of a site's settings at once."""

from mendlink.accounts.callers import Caller
from mendlink.accounts.setting_words import setting_change
from mendlink.settings.service import SiteSettings
from mendlink.store.records import Site


def audit_new_site(caller: Caller, site: Site) -> None:
    words = f"Added the site, with outbound checking {'on' if site.outbound else 'off'}."
    settings = _changed_settings(SiteSettings(), site.settings)
    caller.audit("site.add", " ".join([words, _sources(site), *settings]), site)


def audit_edit(caller: Caller, before: Site, site: Site) -> None:
    if (before.sources, before.logins) != (site.sources, site.logins):
        caller.audit("site.sources", _sources(site), site)
    if before.outbound != site.outbound:
        caller.audit("site.outbound", f"Turned outbound checking {'on' if site.outbound else 'off'}.", site)
    removed = [f"Removed the unreadable {name}." for name in before.unreadable if name not in site.unreadable]
    if settings := removed + _changed_settings(before.settings, site.settings):
        caller.audit("site.settings", " ".join(settings), site)


def _sources(site: Site) -> str:
    return f"Sources: {' '.join(site.sources) or 'none'}"


def _changed_settings(old: SiteSettings, new: SiteSettings) -> list[str]:
    return [
        setting_change(key, new) for key in SiteSettings.__struct_fields__ if getattr(old, key) != getattr(new, key)
    ]
