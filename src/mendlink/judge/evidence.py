"""What a detector is given and what it gives, and the one place where that becomes a sentence."""

from collections.abc import Container
from typing import ClassVar

from msgspec import Struct, structs

from mendlink.judge.redirects import FinalResponse
from mendlink.model import Finding, Reason


class Observation(Struct, frozen=True, gc=False):
    """The `url` that was asked for, and where it led.

    `response.page` is often None: most links are asked with HEAD, and `judge.check` decides when a page is read.
    `accepted` are the statuses that the user counts as fine for the host. `previous` is what the link's last check
    found, where the caller keeps that.
    """

    url: str
    response: FinalResponse
    accepted: Container[int] = ()
    previous: Finding | None = None


class Evidence(Struct, frozen=True):
    """What a detector has seen. A subclass holds the facts as its fields, which `sentence` names in braces."""

    sentence: ClassVar[str]
    second_sign: ClassVar[str] = ""  # See `judge.mending`.

    reason: Reason


def finding_of(evidence: Evidence, response: FinalResponse) -> Finding:
    detail = evidence.sentence.format(**structs.asdict(evidence))
    issuer = response.reply.issuer if evidence.reason is Reason.TLS_UNTRUSTED else ""
    return structs.replace(response.finding(evidence.reason, detail), second_sign=evidence.second_sign, issuer=issuer)
