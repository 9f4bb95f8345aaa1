"""What the end of a chain shows on its face: a wall, a status, a parked domain, or a page that needs a script."""

from collections.abc import Container
from http import HTTPStatus

from mendlink.judge import urls
from mendlink.judge.parked import parked
from mendlink.judge.redirects import Arrival
from mendlink.judge.walls import bot_wall, login_wall
from mendlink.model import Finding, Reason

_REASONS = {
    401: Reason.LOGIN_WALL,
    404: Reason.NOT_FOUND,
    410: Reason.GONE,
    429: Reason.RATE_LIMITED,
    999: Reason.BOT_WALL,
}
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def judge(asked: str, arrival: Arrival, accepted: Container[int] = ()) -> Finding:
    reply, page = arrival.reply, arrival.page
    status = reply.status
    if status in accepted and not 200 <= status < 300:
        return arrival.finding(Reason.ACCEPTED_STATUS, f"{_answer(arrival)}, which is accepted for this host.")
    if wall := bot_wall(reply, page):
        return arrival.finding(Reason.BOT_WALL, f"{wall} keeps checkers out; a reader may well get in.")
    if arrival.redirects and status not in (404, 410) and login_wall(asked, arrival.url, page):
        sign_in = urls.origin_of(arrival.url) + urls.path_of(arrival.url)
        return arrival.finding(Reason.LOGIN_WALL, f"It redirects to a sign-in page, {sign_in}.")
    if fault := arrival.fault or reply.failure:
        via = f"It redirects to {arrival.redirects[-1].url}. " if arrival.redirects and reply.failure else ""
        return arrival.finding(fault.reason, via + fault.detail)
    if not 200 <= status < 300:
        reason = _REASONS.get(status, Reason.SERVER_ERROR if 500 <= status < 600 else Reason.UNCLEAR_STATUS)
        return arrival.finding(reason, f"{_answer(arrival)}.")
    if page or arrival.redirects:
        if no_site := parked(asked, arrival.url, reply.body, page):
            return arrival.finding(*no_site)
        if page and page.script_only:
            return arrival.finding(Reason.SCRIPT_ONLY, "The page is empty until a script has run.")
    return arrival.finding(Reason.OK)


def _answer(arrival: Arrival) -> str:
    who = f"It redirects to {arrival.redirects[-1].url}, which" if arrival.redirects else "The server"
    return f"{who} answers {arrival.reply.status}{_PHRASES.get(arrival.reply.status, '')}"
