"""The settings of `check`, which every other command builds on."""

import ipaddress
import re
from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from mendlink import urls
from mendlink.lazy_regex import lazy_regex
from mendlink.settings.values import Count, PositiveCount, PositiveSeconds, Seconds, Share

WORDPRESS = "wordpress:"  # Before the address of a source that is read through its API.

ProjectKind = Literal[
    "auto",
    "repository",
    "site",
    "mkdocs",
    "mdbook",
    "docusaurus",
    "hugo",
    "jekyll",
    "sphinx",
    "vitepress",
    "starlight",
    "nextra",
    "fumadocs",
    "mintlify",
    "zola",
    "hexo",
    "docsify",
    "quarto",
    "obsidian",
    "foam",
    "antora",
]
RenderMode = Literal["never", "doubts", "all"]
WAYBACK = "https://web.archive.org/web"
WAYBACK_CDX = "https://web.archive.org/cdx/search/cdx"

_WEB_ADDRESS = r"(?i)https?://[^\s/?#@]+(?:[/?][^\s#]*)?"
_HEADER_NAME = lazy_regex(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = lazy_regex(r"[\x00-\x08\x0a-\x1f\x7f]")


class HostSettings(Struct, frozen=True, kw_only=True):
    """Overrides for one host."""

    interval: Seconds | None = None
    concurrency: PositiveCount | None = None
    headers: dict[str, str] = {}
    accept: tuple[Annotated[int, Meta(ge=100, le=999)], ...] = ()

    def __post_init__(self) -> None:
        for name, value in self.headers.items():
            _check_header(name, value)


class GeneratorSettings(Struct, frozen=True, kw_only=True):
    """The rules of a site generator that mendlink lacks. `pages` and `assets` map folders to paths in the site."""

    pages: dict[str, str] = {}
    assets: dict[str, str] = {}
    page_ending: Literal["/", "", ".html"] = "/"
    heading_ids: Literal["github", "mkdocs", "vitepress"] = "github"
    generated: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.pages and (self.assets or self.generated):
            raise ValueError('it needs pages, such as pages = { docs = "/" }')
        for path in [*self.pages.values(), *self.assets.values(), *self.generated]:
            if not path.startswith("/") or path.startswith("//"):
                raise ValueError(f"{path!r} must be a path in the site, such as /docs/")

    def __bool__(self) -> bool:
        return bool(self.pages)

    def with_folders(self, moved: Callable[[str], str]) -> "GeneratorSettings":
        pages, assets = ({moved(folder): path for folder, path in each.items()} for each in (self.pages, self.assets))
        return replace(self, pages=pages, assets=assets)


class CheckSettings(Struct, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/reference.md describes them."""

    # What is read
    root_dir: str | None = None
    built: str | None = None
    base_url: str | None = None
    project: ProjectKind = "auto"
    generator: GeneratorSettings = GeneratorSettings()
    exclude: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()
    also_read: tuple[str, ...] = ()
    remap: dict[str, str] = {}
    remap_repository: bool = True
    tracked_only: bool = False
    # What is checked
    include: tuple[str, ...] = ()
    only: Literal["all", "internal", "external"] = "all"
    offline: bool = False
    anchors: bool = True
    skip_anchors: tuple[str, ...] = ()
    soft_404: bool = True
    soft_404_threshold: Share = 0.9
    render: RenderMode = "never"
    browser: str | None = None
    drift: bool = False
    # The archive
    archive: bool = True
    archive_url: str = WAYBACK
    archive_cdx: str | None = None
    archive_interval: Seconds = 2.5
    # How hosts are asked
    contact: str | None = None
    timeout: PositiveSeconds = 30.0
    retries: Annotated[int, Meta(ge=0, le=10)] = 3
    retry_wait: Seconds = 1.0
    max_wait: Seconds = 60.0
    host_interval: Seconds | None = None
    host_concurrency: PositiveCount = 4
    concurrency: PositiveCount = 256
    hosts: dict[str, HostSettings] = {}
    private: bool = True
    allow_networks: tuple[str, ...] = ()
    # Crawling
    depth: Count | None = None
    max_pages: PositiveCount = 100_000
    obey_robots: bool = True
    crawl_all: bool = False
    headers: tuple[str, ...] = ()
    cookies: tuple[str, ...] = ()
    basic_auth: str | None = None
    always_sign_in: bool = False
    content_urls: tuple[str, ...] = ()
    # A CMS. `wordpress_auth` is a secret: never show it.
    wordpress_auth: str | None = None
    # Memory between runs
    cache: bool = True
    cache_dir: str | None = None
    cache_max_age: Seconds = 86400.0
    confirm_after: Seconds = 20 * 3600.0
    # What fails, and how it is told
    fail_on: tuple[Literal["broken", "unreachable", "unverified", "drifted", "none"], ...] = ("broken", "unreachable")
    permanent_redirects: Literal["allow", "list", "fail"] = "allow"
    baseline: str | None = None
    since: str | None = None
    changed_only: bool = False
    format: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    all: bool = False

    @property
    def index_url(self) -> str:
        """Where captures are looked up. Another archive's index is taken to be where pywb keeps it."""
        archive = self.archive_url.rstrip("/")
        return self.archive_cdx or (WAYBACK_CDX if archive == WAYBACK else f"{archive}/cdx")

    @property
    def leads_to_mending(self) -> bool:
        """Whether a link that fails may be changed for it."""
        return False

    @property
    def keeps_screenshots(self) -> bool:
        return False

    def checks_anchor(self, link: str) -> bool:
        """Whether the fragment of this resolved URL is looked for."""
        return self.anchors and not (self.skip_anchors and any(re.search(each, link) for each in self.skip_anchors))

    def wait_before(self, retry: int) -> float:
        """The seconds before a retry, counted from 0."""
        return self.retry_wait * 2.0**retry

    def interval_of(self, *overrides: HostSettings, default: float) -> float:
        """The gap between requests to a host: that of the first override which has one, else `host_interval`."""
        chosen = (*(override.interval for override in overrides), self.host_interval, default)
        return next(interval for interval in chosen if interval is not None)

    def __post_init__(self) -> None:
        for key in "exclude", "include", "skip_anchors", "content_urls":
            for pattern in getattr(self, key):
                try:
                    re.compile(pattern)
                except re.error as error:
                    raise ValueError(f"{key}: {pattern!r} is not a regular expression ({error})") from None
        if stranger := next((name for name in self.hosts if "/" in name or "@" in name), None):
            raise ValueError(f"hosts: {stranger.rpartition('@')[2]!r} must be a host, host:port or *.domain, not a URL")
        for network in self.allow_networks:
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError:
                raise ValueError(f"allow_networks: {network!r} is not a network such as 10.0.0.0/8") from None
        # These three hold secrets, so their messages never repeat a value.
        for header in self.headers:
            name, colon, value = header.partition(":")
            _check_header(name.strip() if colon else "", value)
        if any("=" not in cookie or _CONTROL.search(cookie) for cookie in self.cookies):
            raise ValueError("cookies: write each as name=value, on one line")
        if self.basic_auth is not None and ":" not in self.basic_auth:
            raise ValueError("basic_auth: write it as user:password")
        if self.wordpress_auth and not re.fullmatch(r"[^:]+:.+", self.wordpress_auth.strip()):
            raise ValueError("wordpress_auth: write it as user:application-password")
        if self.contact and _CONTROL.search(self.contact):
            raise ValueError("contact: write one URL or e-mail address, on one line")
        for prefix in self.remap:
            if not urls.has_web_scheme(prefix) or not urls.serialise(prefix):
                raise ValueError(f"remap: {prefix!r} must be the start of a URL, with http:// or https:// and a host")
        check_address("archive_url", self.archive_url)
        check_address("archive_cdx", self.index_url)
        if "?" in self.archive_url:
            raise ValueError(f"archive_url: write the address that timestamps follow, such as {WAYBACK}")
        if self.base_url and not urls.has_web_scheme(self.base_url):
            raise ValueError(f"base_url: {self.base_url!r} must start with http:// or https://")


def check_address(key: str, address: str) -> None:
    """It is written into documents, so it must hold no password; nor may the message repeat one."""
    if not re.fullmatch(_WEB_ADDRESS, address):
        raise ValueError(f"{key}: write an http:// or https:// address, with no credentials, space or #")


def _check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name) or _CONTROL.search(value):
        raise ValueError("headers: write each as 'Name: value', on one line")
