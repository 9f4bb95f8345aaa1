"""A request that got no answer, or an answer whose status is not a success."""

from http import HTTPStatus

from mendlink.judge.evidence import Evidence, Observation
from mendlink.judge.redirects import FinalResponse
from mendlink.model import Reason

_REASONS = {
    401: Reason.LOGIN_WALL,
    404: Reason.NOT_FOUND,
    410: Reason.GONE,
    429: Reason.RATE_LIMITED,
    999: Reason.BOT_WALL,
}
_PHRASES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


class ErrorStatus(Evidence, frozen=True):
    sentence = "{server} answers {status}."
    server: str
    status: str


class AcceptedStatus(ErrorStatus, frozen=True):
    sentence = "{server} answers {status}, which is accepted for this host."


class NoAnswer(Evidence, frozen=True):
    sentence = "{cause}"
    cause: str


class NoAnswerAfterRedirect(NoAnswer, frozen=True):
    sentence = "It redirects to {target}. {cause}"
    target: str


def detect_accepted(seen: Observation) -> Evidence | None:
    status = seen.response.reply.status
    if status in seen.accepted and not 200 <= status < 300:
        return AcceptedStatus(Reason.ACCEPTED_STATUS, *_who_answers_what(seen.response))
    return None


def detect(seen: Observation) -> Evidence | None:
    response, reply = seen.response, seen.response.reply
    if fault := response.fault or reply.failure:
        if response.redirects and reply.failure:
            return NoAnswerAfterRedirect(fault.reason, fault.detail, response.redirects[-1].url)
        return NoAnswer(fault.reason, fault.detail)
    if 200 <= reply.status < 300:
        return None
    reason = _REASONS.get(reply.status, Reason.SERVER_ERROR if 500 <= reply.status < 600 else Reason.UNCLEAR_STATUS)
    return ErrorStatus(reason, *_who_answers_what(response))


def _who_answers_what(response: FinalResponse) -> tuple[str, str]:
    server = f"It redirects to {response.redirects[-1].url}, which" if response.redirects else "The server"
    return server, _PHRASES.get(response.reply.status, str(response.reply.status))
