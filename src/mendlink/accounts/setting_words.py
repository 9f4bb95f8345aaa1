"""A site's settings, as the audit log words them for people who know only the dashboard's forms."""

from mendlink.report.durations import period
from mendlink.report.text import counted
from mendlink.settings.check import HostSettings
from mendlink.settings.service import SiteSettings

SCHEDULE = {
    "sweep_cron": "the schedule of sweeps",
    "report_cron": "the schedule of reports",
    "timezone": "the time zone",
    "healthy_every": "the time between checks of a working link",
    "failing_every": "the time between checks of a broken link",
}


def setting_change(key: str, settings: SiteSettings) -> str:
    """A setting that only the command line changes keeps the key that is typed there."""
    if key not in SCHEDULE:
        return f"Set {key} to {settings.shown().get(key, 'the default')}."
    value = getattr(settings, key)
    words = "the default" if value is None else f"“{value}”" if isinstance(value, str) else period(value)
    return f"Set {SCHEDULE[key]} to {words}."


def pace(host: HostSettings) -> str:
    gap = [] if host.interval is None else [f"{period(host.interval)} between requests"]
    at_once = [] if host.concurrency is None else [f"{counted(host.concurrency, 'request')} at once"]
    return " and ".join(gap + at_once) or "the default"
