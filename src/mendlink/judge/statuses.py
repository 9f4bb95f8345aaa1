"""What the end of a chain shows on its face: a wall, a status, a parked domain, or a page that needs a script."""

from collections.abc import Container
from http import HTTPStatus

from mendlink import urls
from mendlink.judge.detectors.parked import parked
from mendlink.judge.detectors.walls import bot_wall, login_wall
from mendlink.judge.redirects import FinalResponse
from mendlink.model import Finding, Reason

_REASONS = {
    401: Reason.LOGIN_WALL,
    404: Reason.NOT_FOUND,
    410: Reason.GONE,
    429: Reason.RATE_LIMITED,
    999: Reason.BOT_WALL,
}
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def judge(asked: str, response: FinalResponse, accepted: Container[int] = ()) -> Finding:
    reply, page = response.reply, response.page
    status = reply.status
    if status in accepted and not 200 <= status < 300:
        return response.finding(Reason.ACCEPTED_STATUS, f"{_answer(response)}, which is accepted for this host.")
    if wall := bot_wall(reply, page):
        return response.finding(Reason.BOT_WALL, f"{wall} keeps checkers out; a reader may well get in.")
    if response.redirects and status not in (404, 410) and login_wall(asked, response.url, page):
        sign_in = urls.origin_of(response.url) + urls.path_of(response.url)
        return response.finding(Reason.LOGIN_WALL, f"It redirects to a sign-in page, {sign_in}.")
    if fault := response.fault or reply.failure:
        via = f"It redirects to {response.redirects[-1].url}. " if response.redirects and reply.failure else ""
        return response.finding(fault.reason, via + fault.detail)
    if not 200 <= status < 300:
        reason = _REASONS.get(status, Reason.SERVER_ERROR if 500 <= status < 600 else Reason.UNCLEAR_STATUS)
        return response.finding(reason, f"{_answer(response)}.")
    if page or response.redirects:
        if no_site := parked(asked, response.url, reply.body, page):
            return response.finding(*no_site)
        if page and page.script_only:
            return response.finding(Reason.SCRIPT_ONLY, "The page is empty until a script has run.")
    return response.finding(Reason.OK)


def _answer(response: FinalResponse) -> str:
    who = f"It redirects to {response.redirects[-1].url}, which" if response.redirects else "The server"
    return f"{who} answers {response.reply.status}{_PHRASES.get(response.reply.status, '')}"
