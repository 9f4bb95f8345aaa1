"""What the service keeps, as plain data. A class's fields are its table's columns, in order; times are Unix times."""

import datetime as dt
from enum import StrEnum

from msgspec import Struct

from mendlink.judge.mending import Withheld, why_withheld
from mendlink.judge.standing import History
from mendlink.model import Finding, Kind, Problem, Reason, Standing
from mendlink.settings.check import WORDPRESS
from mendlink.settings.service import SiteSettings
from mendlink.urls import has_web_scheme, serialise


class State(StrEnum):
    """How a link stands for one site: its standing, unless a decision or a setting overrides it. Worst first."""

    DEAD = "dead"
    FAILING = "failing"
    DRIFTED = "drifted"  # It answers, but with another page than the one in its fingerprint.
    UNVERIFIED = "unverified"  # The last check could not tell, and no failure is counted.
    PENDING = "pending"  # Not checked yet.
    HEALTHY = "healthy"
    FINE = "fine"  # A person has overruled the checks.
    IGNORED = "ignored"
    SKIPPED = "skipped"  # Not a web link, or outbound checking is off.
    UNCITED = "uncited"  # Written nowhere any more. It is kept for a while, unseen, in case it comes back.


BROKEN = (State.DEAD, State.FAILING)
CITED = tuple(state for state in State if state is not State.UNCITED)


class Role(StrEnum):
    """Each may do all that the ones before it may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"

    def covers(self, needed: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(needed)


NO_KEY = (
    "cannot be decrypted, as the key file is missing or is another one. "
    "Put the key back, keeping any that the file holds (the setting is key_file)"
)


class Unreadable(str):
    """A secret as it is stored, because this process has no key for it."""


class Organisation(Struct, frozen=True):
    id: int
    name: str


class Site(Struct, frozen=True):
    """`sources` are URLs and absolute paths, fit to be shown; `logins` maps such a URL to itself with its password.

    The files' names are kept relative to `folder`. Each revision rises when its part changes: `revision` with the
    settings and the ignore list, `mends_revision` with the dead links and their replacements, `pages_revision` with
    the documents. `news_since` is when the oldest change happened that no notification has reported.
    """

    id: int
    organisation_id: int
    name: str
    sources: tuple[str, ...]
    logins: dict[str, str]
    folder: str | None
    outbound: bool
    settings: SiteSettings
    created_at: float
    next_sweep_at: float | None
    next_report_at: float | None
    news_since: float | None
    revision: int
    mends_revision: int
    pages_revision: int
    outage_since: float | None = None  # When sweeps first found that much of it had collapsed.
    scope: bytes | None = None  # A digest of the sources and settings that the last sweep read it by.
    unreadable: dict[str, str] = {}  # Those of the column `secrets` that this process has no key for.

    @property
    def has_address(self) -> bool:
        """Whether anything tells its own links from those to other sites."""
        return bool(self.sources or self.settings.base_url)

    @property
    def web_address(self) -> str | None:
        """What a path that is given for it is relative to."""
        return self.settings.base_url or next(iter(self.source_urls), None)

    @property
    def source_urls(self) -> list[str]:
        """The addresses of the sources that are crawled, and that of its CMS."""
        addresses = (source.removeprefix(WORDPRESS) for source in self.sources)
        return list(filter(has_web_scheme, addresses))

    @property
    def cms_source(self) -> str | None:
        return next((source for source in self.sources if source.startswith(WORDPRESS)), None)

    @property
    def folders(self) -> list[str]:
        """The sources that are on disk, files included."""
        return [source for source in self.sources if not has_web_scheme(source.removeprefix(WORDPRESS))]

    @property
    def signs_in(self) -> bool:
        """Whether its own pages are asked for with credentials."""
        settings = self.settings
        return bool(self.logins or settings.headers or settings.cookies or settings.basic_auth or self.lacks_sign_in)

    @property
    def own_urls(self) -> list[str]:
        return [*self.source_urls, *filter(None, [serialise(self.settings.base_url or "")])]

    @property
    def lacks_sign_in(self) -> bool:
        """Whether credentials for its own pages cannot be decrypted."""
        return any(not name.startswith(("hosts ", "wordpress_auth")) for name in self.unreadable)

    @property
    def warning_of_unreadable(self) -> str | None:
        if not self.unreadable:
            return None
        names = ", ".join(self.unreadable)
        return f"Credentials of the site ({names}) {NO_KEY}, or set them again with `mendlink site edit`."


class DriftedPage(Struct, frozen=True, omit_defaults=True):
    """What a drifted link showed when it was last read."""

    detail: str
    title: str
    opening: str
    fingerprint: bytes
    is_told: bool = False  # A notification has reported it.
    is_confirmed: bool = False  # A person has set the link's replacement since it drifted.


class SiteLink(Struct, frozen=True, gc=False):
    """A link as one site knows it. Nothing in it stems from before the site cited it.

    Outside the store it is named by `key.hex()`: `id` would tell how many links others have. `url` is fit to be
    shown; `secret_url` is there if it was written with a password. `reason` and `status` are those of `shown`.
    """

    id: int
    site_id: int
    key: bytes
    url: str
    host: str  # Empty unless it is a web link.
    cited_at: float  # Or, if it is uncited, when that began.
    secret_url: str | None = None
    local: bool = False  # Scans decide it, and no request does.
    example: bool = False  # It leads to localhost and is written in prose only.
    subject: bytes | None = None  # Rows with the same subject share their checks. None if it is not checked.
    due_at: float | None = None
    state: State = State.PENDING
    reason: Reason | None = None
    status: int | None = None
    finding: Finding | None = None
    checked_at: float | None = None
    lendable: bool = False  # A site that starts to cite the subject may take this finding as its first.
    history: History = History()
    skip: Finding | None = None  # Why it is not checked.
    overruled: str | None = None  # The note of the person who says that it is fine.
    replacement: str | None = None  # Set by a person.
    proposed: str | None = None  # Found by the service; other dates may have others.
    remedy_due_at: float | None = None
    told_dead: bool = False  # The last notification about it said that it is dead.
    looked_up_at: float | None = None  # When a lookup of its replacement last came to a conclusion.
    fingerprint: bytes | None = None  # Of the page that was cited.
    drift: DriftedPage | None = None
    candidates: tuple[str, ...] | None = None  # Likely new homes, which only a person may choose.
    search_text: str | None = None  # What a search looks through in place of `url`. The store derives it.

    @property
    def shown(self) -> Finding | None:
        return self.skip or self.finding

    @property
    def standing(self) -> Standing:
        return Standing.HEALTHY if self.overruled is not None else self.history.standing

    @property
    def remedy_found(self) -> str | None:
        """`proposed`, unless the link may not be mended; an earlier release proposed on weaker evidence."""
        return None if self.withheld else self.proposed

    @property
    def remedy(self) -> str | None:
        """What lists and exports give as its replacement. A person's is given before the link is dead, too."""
        if self.state is State.DEAD:
            return self.replacement or self.remedy_found
        is_in_doubt = self.state in (State.FAILING, State.UNVERIFIED) or self.is_replaced_for_drift
        return self.replacement if is_in_doubt else None

    @property
    def awaits_lookup(self) -> bool:
        """Whether a replacement may yet be found: the archive has not been asked, or has not answered."""
        return self.remedy_due_at is not None and self.looked_up_at is None

    @property
    def is_replaced_for_drift(self) -> bool:
        """The person's decision holds through a passing failure of the page that took its place."""
        return self.drift is not None and self.drift.is_confirmed and self.state in (State.DRIFTED, State.FAILING)

    @property
    def has_untold_drift(self) -> bool:
        return self.state is State.DRIFTED and self.drift is not None and not self.drift.is_told

    @property
    def withheld(self) -> Withheld | None:
        """Why it may not be mended. A person who sets a replacement confirms that it is dead."""
        if self.state is State.DRIFTED or self.is_replaced_for_drift:
            return why_withheld(Finding(Reason.DRIFTED), self.standing, overruled=self.is_replaced_for_drift)
        if self.state is not State.DEAD or self.finding is None:
            return Withheld.MAY_PASS if self.state is State.FAILING else Withheld.NOT_FAILING
        return why_withheld(self.finding, self.standing, overruled=self.replacement is not None)


class Check(Struct, frozen=True, gc=False):
    link_id: int
    at: float
    finding: Finding


class StoredDocument(Struct, frozen=True, gc=False):
    """`name` is its source, or the id that a CMS pushed it under. The counts are of its distinct links.

    `canonical` is a URL, or as it is written if the document has none.
    """

    id: int
    site_id: int
    key: bytes
    name: str
    pushed: bool
    url: str | None
    url_key: bytes | None
    title: str
    text: str
    language: str | None
    date: float | None
    published: bool
    stamp: int
    updated_at: float
    links: int
    broken: int
    dead: int
    unverified: int
    noindex: bool = False
    canonical: str | None = None
    unread_since: float | None = None  # When a sweep first kept it without having read it.
    reread_at: float | None = None  # When it is due to be read again, because a person has asked for that.
    # Of a post or comment in a CMS: its id there, what changes when it does, and the screen where it is edited.
    entry_id: str | None = None
    entry_stamp: str | None = None
    edit_url: str | None = None


class OccurrenceInDocument(Struct, frozen=True, gc=False):
    """An occurrence, with what is known of its document."""

    document_key: bytes
    source: str
    url: str | None
    title: str
    date: float | None
    line: int
    column: int
    written: str
    text: str
    kind: Kind
    edit_url: str | None = None


class Proposal(Struct, frozen=True, gc=False):
    """What was found for a dead link as cited on one day (counted from 1970; `UNDATED` if that is unknown).

    `kind` is `moved` or `archived`.
    """

    link_id: int
    day: int
    embed: bool
    kind: str
    url: str
    reason: str
    captured_at: float | None


UNDATED = -1_000_000


def day_of(date: float | None) -> int:
    return UNDATED if date is None else int(date // 86400)


def datetime_of(unix: float) -> dt.datetime:
    """A page may date itself before 1970, which `fromtimestamp` refuses on Windows."""
    return dt.datetime(1970, 1, 1, tzinfo=dt.UTC) + dt.timedelta(seconds=unix)


class IgnoreKind(StrEnum):
    LINK = "link"
    HOST = "host"  # With its subdomains.
    PATTERN = "pattern"  # The whole URL, where `*` stands for any text.


class Ignore(Struct, frozen=True):
    """`key.hex()` names the rule."""

    site_id: int
    key: bytes
    kind: IgnoreKind
    value: str
    note: str
    author: str
    created_at: float


NOTHING_TO_READ = "has nothing to read"  # The problem of a source that is empty.


class SweepState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"


class Sweep(Struct, frozen=True):
    """A site's sweeps are numbered from 1. A running one scans until `scanned_at`, then checks what was due by then.

    `documents` and `occurrences` rise during the scan, and `checked` towards `to_check` after it. `removed` counts the
    occurrences that had gone, and `unread` the documents that were kept as an earlier sweep had read them. With
    `accepts`, a person has said that the site is meant to be as this sweep finds it. `totals` are those at its end.
    """

    site_id: int
    number: int
    state: SweepState
    everything: bool
    queued_at: float
    started_at: float | None = None
    scanned_at: float | None = None
    finished_at: float | None = None
    documents: int = 0
    occurrences: int = 0
    removed: int = 0
    whole: bool = False
    checked: int = 0
    to_check: int = 0
    totals: dict[State, int] = {}
    notes: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    orphans: tuple[str, ...] = ()
    error: str | None = None
    attempts: int = 0
    holder: str | None = None
    leased_until: float = 0.0
    accepts: bool = False
    unread: int = 0

    @property
    def may_be_accepted(self) -> bool:
        """Whether a sweep that `accepts` would drop what this one kept. It keeps a source that is down."""
        is_down = any(each.fatal and each.message != NOTHING_TO_READ for each in self.problems)
        return self.unread > 0 and not is_down

    @property
    def is_over(self) -> bool:
        return self.state in (SweepState.COMPLETED, SweepState.FAILED)


class ChannelKind(StrEnum):
    EMAIL = "email"
    SLACK = "slack"
    WEBHOOK = "webhook"


class Channel(Struct, frozen=True):
    """Where notifications go. `name` is random. A Slack `address` is a secret, as is a webhook's signing `secret`."""

    id: int
    site_id: int
    name: str
    kind: ChannelKind
    address: str
    secret: str
    enabled: bool
    last_sent_at: float | None
    last_error: str | None

    @property
    def is_unreadable(self) -> bool:
        return isinstance(self.address, Unreadable) or isinstance(self.secret, Unreadable)

    @property
    def shown_address(self) -> str:
        """The path of a hook's URL is often its password."""
        if self.kind is ChannelKind.EMAIL:
            return self.address
        if isinstance(self.address, Unreadable):
            return "(an address that cannot be decrypted)"
        scheme, _, authority, *_ = self.address.split("/", 3)
        return f"{scheme}//{authority.rpartition('@')[2]}/…"


class OutboxMessage(Struct, frozen=True):
    """A notification in the outbox. `name` stays the same through its retries."""

    name: str
    channel_id: int
    body: bytes
    created_at: float
    due_at: float
    attempts: int = 0
    leased_until: float = 0.0
