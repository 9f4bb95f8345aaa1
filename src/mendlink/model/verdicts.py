"""What one check finds, and what a history of checks says."""

from enum import StrEnum
from typing import Self

from msgspec import Struct

MAX_REDIRECTS = 20  # As in the Fetch standard.


class Verdict(StrEnum):
    """What one check found."""

    OK = "ok"
    BROKEN = "broken"
    UNREACHABLE = "unreachable"
    UNVERIFIED = "unverified"
    SKIPPED = "skipped"


class Standing(StrEnum):
    """What the history of checks says."""

    UNKNOWN = "unknown"
    HEALTHY = "healthy"
    FAILING = "failing"
    DEAD = "dead"


class Basis(StrEnum):
    """What a failing verdict rests on."""

    PROOF = "proof"  # The host, the built site, or rules that we know say so.
    INFERENCE = "inference"  # It is concluded from likeness, wording or assumed rules.
    VANTAGE = "vantage"  # It may be so only for us.


class Reason(StrEnum):
    """The cause of a verdict. Each has one verdict, and a label for people.

    One that fails must name its usual basis. `PROOF` lets a link be mended, so a match of wording is `INFERENCE`.
    """

    verdict: Verdict
    label: str
    _basis: Basis | None

    def __new__(cls, value: str, verdict: Verdict = Verdict.OK, label: str = "", basis: Basis | None = None) -> Self:
        if (basis is None) == (verdict in (Verdict.BROKEN, Verdict.UNREACHABLE)):
            raise TypeError(f"the reason {value} must have a basis if it fails, and none otherwise")
        member = str.__new__(cls, value)
        member._value_, member.verdict, member.label, member._basis = value, verdict, label, basis
        return member

    OK = "ok", Verdict.OK, "fine"
    ACCEPTED_STATUS = "accepted-status", Verdict.OK, "status accepted for this host"
    PERMANENT_REDIRECT = "permanent-redirect", Verdict.OK, "permanent redirect"

    NOT_FOUND = "not-found", Verdict.BROKEN, "not found (404)", Basis.PROOF
    GONE = "gone", Verdict.BROKEN, "gone (410)", Basis.PROOF
    SOFT_404 = "soft-404", Verdict.BROKEN, "soft 404", Basis.INFERENCE
    PARKED = "parked", Verdict.BROKEN, "parked domain", Basis.INFERENCE
    DEFAULT_PAGE = "default-page", Verdict.BROKEN, "default server page", Basis.INFERENCE
    VIDEO_REMOVED = "video-removed", Verdict.BROKEN, "video removed", Basis.PROOF
    MISSING_FILE = "missing-file", Verdict.BROKEN, "missing file", Basis.PROOF
    UNTRACKED_FILE = "untracked-file", Verdict.BROKEN, "file not in git", Basis.PROOF
    MISSING_ANCHOR = "missing-anchor", Verdict.BROKEN, "missing anchor", Basis.PROOF
    INVALID_URL = "invalid-url", Verdict.BROKEN, "invalid URL", Basis.PROOF
    # The brackets may be meant as text.
    UNDEFINED_REFERENCE = "undefined-reference", Verdict.BROKEN, "undefined reference", Basis.INFERENCE
    # A browser has scripts and lasting cookies, which often end these two.
    REDIRECT_LOOP = "redirect-loop", Verdict.BROKEN, "redirect loop", Basis.VANTAGE
    TOO_MANY_REDIRECTS = "too-many-redirects", Verdict.BROKEN, "too many redirects", Basis.VANTAGE
    BAD_REDIRECT = "bad-redirect", Verdict.BROKEN, "redirect to nowhere", Basis.PROOF

    DNS = "dns", Verdict.UNREACHABLE, "host name not found", Basis.VANTAGE
    REFUSED = "refused", Verdict.UNREACHABLE, "connection refused", Basis.VANTAGE
    RESET = "reset", Verdict.UNREACHABLE, "connection dropped", Basis.VANTAGE
    TIMEOUT = "timeout", Verdict.UNREACHABLE, "timed out", Basis.VANTAGE
    # Every browser refuses these two.
    TLS_EXPIRED = "tls-expired", Verdict.UNREACHABLE, "certificate expired", Basis.PROOF
    TLS_WRONG_HOST = "tls-wrong-host", Verdict.UNREACHABLE, "certificate for another host", Basis.PROOF
    TLS_UNTRUSTED = "tls-untrusted", Verdict.UNREACHABLE, "certificate not trusted", Basis.VANTAGE
    TLS = "tls", Verdict.UNREACHABLE, "TLS handshake failed", Basis.VANTAGE
    SERVER_ERROR = "server-error", Verdict.UNREACHABLE, "server error (5xx)", Basis.VANTAGE

    BOT_WALL = "bot-wall", Verdict.UNVERIFIED, "bot wall"
    LOGIN_WALL = "login-wall", Verdict.UNVERIFIED, "login wall"
    RATE_LIMITED = "rate-limited", Verdict.UNVERIFIED, "rate limited"
    UNCLEAR_STATUS = "unclear-status", Verdict.UNVERIFIED, "request turned down"
    SCRIPT_ONLY = "script-only", Verdict.UNVERIFIED, "page built by a script"
    POSSIBLE_SOFT_404 = "possible-soft-404", Verdict.UNVERIFIED, "possible soft 404"
    DRIFTED = "drifted", Verdict.UNVERIFIED, "no longer the page that was cited"
    UNSEEN_ANCHOR = "unseen-anchor", Verdict.UNVERIFIED, "anchor could not be looked for"
    BLOCKED_ADDRESS = "blocked-address", Verdict.UNVERIFIED, "address refused by the guard"
    LOCAL_EXAMPLE = "local-example", Verdict.UNVERIFIED, "localhost example"
    GENERATED = "generated", Verdict.UNVERIFIED, "may be made by the site's generator"
    NOT_BUILT = "not-built", Verdict.UNVERIFIED, "not in the built site"
    OUTSIDE_PROJECT = "outside-project", Verdict.UNVERIFIED, "leads out of the project"
    OUR_FAULT = "our-fault", Verdict.UNVERIFIED, "trouble on this machine or its network"

    IGNORED = "ignored", Verdict.SKIPPED, "ignored"
    OFFLINE = "offline", Verdict.SKIPPED, "offline"
    OTHER_SCHEME = "other-scheme", Verdict.SKIPPED, "not a web link"
    PLACEHOLDER = "placeholder", Verdict.SKIPPED, "template placeholder"
    EXAMPLE_NAME = "example-name", Verdict.SKIPPED, "reserved example name"
    POSSIBLE_ACTION = "possible-action", Verdict.SKIPPED, "may change the site"
    INTERRUPTED = "interrupted", Verdict.SKIPPED, "not reached before the run was stopped"


# Something else answers where the whole site used to be.
SITE_IS_GONE = frozenset({Reason.PARKED, Reason.DEFAULT_PAGE})


class Redirect(Struct, frozen=True, gc=False, omit_defaults=True):
    """One hop: the status that sent the reader on (200 for a meta refresh), and where to.

    `negotiated` says that, by its `Vary` header, it depends on the reader's language or cookies.
    """

    status: int
    url: str
    negotiated: bool = False


class Finding(Struct, frozen=True, gc=False, omit_defaults=True, cache_hash=True):
    """The outcome of one check, with one plain sentence of evidence.

    `rests_on` is set where the basis is not the one that is usual for the reason. `second_sign` is a sentence of
    independent evidence for a failure that is no proof by itself. `issuer` is that of an untrusted certificate.
    `rendered` says that a browser had a part in it. The service has a `screenshot` taken, and stores it apart.
    """

    reason: Reason
    detail: str = ""
    status: int | None = None
    redirects: tuple[Redirect, ...] = ()
    latency_ms: int | None = None
    rests_on: Basis | None = None
    second_sign: str = ""
    issuer: str = ""
    rendered: bool = False
    screenshot: bytes = b""

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def basis(self) -> Basis | None:
        """None unless the verdict is `broken` or `unreachable`."""
        usual = self.reason._basis
        return usual and (self.rests_on or usual)
