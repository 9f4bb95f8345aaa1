"""A redirect to a URL that the user has excluded. It was not requested, so no other detector has anything to go by."""

from mendlink.judge.evidence import Evidence, Observation
from mendlink.model import Reason


class SentToExcluded(Evidence, frozen=True):
    sentence = "It redirects to {target}, which was not requested. {rule}"
    target: str
    rule: str


def detect(seen: Observation) -> Evidence | None:
    failure = seen.response.reply.failure
    if failure and failure.reason is Reason.IGNORED:
        return SentToExcluded(Reason.IGNORED, seen.response.redirects[-1].url, failure.detail)
    return None
