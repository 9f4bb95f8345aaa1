"""The one rule for acting on a link. `fix`, proposals, the middleware, the proxy and the script all ask it."""

from enum import Enum
from typing import Protocol

from msgspec import structs

from mendlink.model import Basis, Finding, Reason, Standing, Verdict

OTHERS_RESOLVE = "Other names resolve."


class FailureEvidence(Protocol):
    """A `Finding` or a `Link`."""

    @property
    def reason(self) -> Reason: ...
    @property
    def basis(self) -> Basis | None: ...
    @property
    def second_sign(self) -> str: ...


class Withheld(Enum):
    """Why a link may not be touched, and what would settle it."""

    NOT_FAILING = "a reader may well get there"
    DRIFTED = "it still answers, and only a person can tell that it is no longer what was cited"
    MAY_PASS = "it is not yet confirmed dead; failing in three checks, about a day apart, would confirm it"
    UNTRUSTED = "its certificate may be fine elsewhere; trusting the issuer, by SSL_CERT_FILE, would settle it"
    ASSUMED_RULES = "the site is built by rules that mendlink does not know; checking the built site would settle it"
    INFERRED = (
        "it is only inferred to be dead; a failed capture in the archive, or a look in a browser, would settle it"
    )
    FROM_HERE = (
        "it may fail only from this machine; the archive failing too, or a look from another network, would settle it"
    )

    @property
    def lacks_second_sign(self) -> bool:
        return self in (Withheld.INFERRED, Withheld.FROM_HERE)


def why_withheld(evidence: FailureEvidence, standing: Standing, *, overruled: bool = False) -> Withheld | None:
    """None if the link may be mended. `overruled` says that a person takes it for dead.

    Failing again and again rules out an outage, but not a wrong inference, so no standing replaces a second sign.
    """
    reason, basis = evidence.reason, evidence.basis
    if reason is Reason.DRIFTED:
        return None if overruled else Withheld.DRIFTED
    if overruled and (basis or standing is Standing.DEAD):
        return None
    if basis is None:
        return Withheld.NOT_FAILING
    if reason.verdict is Verdict.UNREACHABLE and standing is not Standing.DEAD:
        return Withheld.UNTRUSTED if reason is Reason.TLS_UNTRUSTED else Withheld.MAY_PASS
    if basis is Basis.PROOF or evidence.second_sign:
        return None
    if basis is Basis.VANTAGE:
        return Withheld.FROM_HERE
    return Withheld.ASSUMED_RULES if reason in (Reason.MISSING_FILE, Reason.MISSING_ANCHOR) else Withheld.INFERRED


def with_history(finding: Finding, standing: Standing) -> Finding:
    """A domain that has not resolved for days, while others do, is gone."""
    is_lapsed = finding.reason is Reason.DNS and standing is Standing.DEAD and finding.second_sign == OTHERS_RESOLVE
    return structs.replace(finding, rests_on=Basis.PROOF) if is_lapsed else finding
