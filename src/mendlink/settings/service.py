"""The settings of the service, and those that each site can have of its own."""

import datetime as dt
from typing import Annotated
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct, structs

from mendlink import urls
from mendlink.settings.check import HostSettings, ProjectKind, RenderMode
from mendlink.settings.fix import FixSettings
from mendlink.settings.values import DURATION, Count, PositiveCount, Seconds, Share

DAY = 86400.0
MAX_SITE_INTERVAL = 60.0  # Hosts are shared, so no site may make the others wait longer than this.
# These settings of a site, and the headers in its `hosts`, are stored encrypted and never shown.
SECRET_SETTINGS = ("headers", "cookies", "basic_auth", "wordpress_auth")

Period = Annotated[float, Meta(ge=1, le=10 * 365 * DAY, title=DURATION)]


class ServiceSettings(FixSettings, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/watching.md describes them."""

    db: str | None = None
    key_file: str | None = None
    smtp_url: str | None = None
    mail_from: str = "mendlink@localhost"
    # The schedule of every site that has none of its own. An empty cron expression means never.
    sweep_cron: str = "0 3 * * *"
    report_cron: str = "0 8 * * 1"
    timezone: str = "UTC"
    healthy_every: Period = 7 * DAY
    failing_every: Period = DAY
    replaced_every: Period = 30 * DAY
    retention: Period = 90 * DAY
    accept_after: Period = 7 * DAY

    def __post_init__(self) -> None:
        super().__post_init__()
        # These two hold passwords, so their messages never repeat a value.
        if self.smtp_url and not self.smtp_url.lower().startswith(("smtp://", "smtps://")):
            raise ValueError("smtp_url: write smtp://[user:password@]host[:port], or smtps://...")
        if self.db and not self.db.startswith(("sqlite:///", "postgresql://", "postgres://")):
            raise ValueError("db: write sqlite:///PATH, or postgresql://[user:password@]host/database")
        if "@" not in self.mail_from or not self.mail_from.isprintable():
            raise ValueError("mail_from: write one e-mail address, on one line")
        _zone(self.timezone)
        for key in "sweep_cron", "report_cron":
            try:
                next_tick(getattr(self, key), self.timezone, 0)
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None

    @property
    def keeps_screenshots(self) -> bool:
        return True


class SiteSettings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is one site's alone. None means the service's setting of the same name."""

    # What is read
    root_dir: str | None = None
    built: str | None = None
    base_url: str | None = None
    project: ProjectKind = "auto"
    exclude: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()
    also_read: tuple[str, ...] = ()
    own_media: bool = True
    # Crawling
    depth: Count | None = None
    max_pages: PositiveCount | None = None
    obey_robots: bool | None = None
    crawl_all: bool | None = None
    headers: tuple[str, ...] = ()
    cookies: tuple[str, ...] = ()
    basic_auth: str | None = None
    always_sign_in: bool = False
    content_urls: tuple[str, ...] = ()
    wordpress_auth: str | None = None
    # Checking
    anchors: bool | None = None
    soft_404: bool | None = None
    soft_404_threshold: Share | None = None
    render: RenderMode | None = None
    drift: bool | None = None
    confirm_after: Seconds | None = None
    hosts: dict[str, HostSettings] = {}
    preserve: bool = False
    # The schedule
    sweep_cron: str | None = None
    report_cron: str | None = None
    timezone: str | None = None
    healthy_every: Period | None = None
    failing_every: Period | None = None
    replaced_every: Period | None = None

    def shown(self) -> dict[str, str]:
        """Those that are set, as JSON, without their secrets."""
        hosts = {
            name: structs.replace(host, headers=dict.fromkeys(host.headers, "(hidden)"))
            for name, host in self.hosts.items()
        }
        base_url = self.base_url and urls.without_credentials(self.base_url)
        return {
            key: "(hidden)" if key in SECRET_SETTINGS else msgspec.json.encode(value).decode()
            for key, value in msgspec.to_builtins(structs.replace(self, hosts=hosts, base_url=base_url)).items()
            if value != () and value != {}
        }

    def over(self, service: ServiceSettings) -> ServiceSettings:
        """The settings in force for the site, but for `hosts`. Raises `ValueError` if one of them is wrong.

        The service's own crawl credentials and folders never pass to a site: anyone who can add one would get them.
        """
        own = {
            key: value for key, value in structs.asdict(self).items() if value is not None or key in _NEVER_INHERITED
        }
        del own["own_media"], own["hosts"], own["preserve"]
        own["exclude"] = tuple(dict.fromkeys(service.exclude + self.exclude))
        return ServiceSettings(**structs.asdict(service) | own)


_NEVER_INHERITED = ("root_dir", "built", "base_url", "basic_auth", "wordpress_auth")


def next_tick(cron: str, timezone: str, after: float) -> float | None:
    """The first Unix time after `after` that a cron expression names; None for an empty one."""
    from cronsim import CronSim, CronSimError

    if cron.strip().lower() in ("", "never"):
        return None
    to_the_minute = cron.split(maxsplit=1)[1] if has_seconds(cron) else cron
    try:
        return next(CronSim(to_the_minute, dt.datetime.fromtimestamp(after, _zone(timezone)))).timestamp()
    except (CronSimError, StopIteration) as error:
        fault = str(error).lower() or "it never comes"
        raise ValueError(f"{cron!r} is not a cron expression such as '0 3 * * *' ({fault})") from None


def has_seconds(cron: str) -> bool:
    """Some schedulers put a field for seconds before the usual five. `next_tick` passes over it."""
    return len(cron.split()) == 6


def _zone(name: str) -> dt.tzinfo:
    try:
        return dt.UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"timezone: {name!r} is unknown; write a name such as Europe/Berlin") from None
