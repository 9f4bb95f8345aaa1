"""One finding from two: that of plain requests, and that of the browser."""

from msgspec import structs

from mendlink.judge.rendering.doubts import BEFORE_CONNECTING
from mendlink.judge.rendering.drawn_page import DrawnPage
from mendlink.model import Basis, Finding, Reason, Verdict

_FAILS_TOO = "It fails in a browser too."
_MISSING = (Reason.NOT_FOUND, Reason.GONE)


def weigh(plain: Finding, seen: DrawnPage) -> Finding:
    finding = _weigh(plain, seen)
    screenshot = seen.drawing.screenshot if finding.basis else b""
    return structs.replace(finding, rendered=finding.reason is not Reason.OUR_FAULT, screenshot=screenshot)


def _weigh(plain: Finding, seen: DrawnPage) -> Finding:
    drawn = seen.finding
    if drawn.reason is Reason.OUR_FAULT:
        return drawn
    if why := seen.unsettled or _why_it_says_nothing(plain, drawn):
        return _unsettled(plain, seen, why)
    if drawn.verdict is Verdict.OK:
        if plain.verdict is Verdict.OK and not drawn.redirects:
            return plain
        detail = "A browser gets there, though a plain request fails." if plain.basis else ""
        return structs.replace(drawn, detail=drawn.detail or detail)
    in_browser = structs.replace(drawn, detail=f"In a browser: {drawn.detail}")
    if plain.reason in _MISSING and seen.drawing.reply.status in (404, 410):
        return structs.replace(plain, second_sign=_FAILS_TOO)
    if drawn.basis is None or plain.basis is None:
        return in_browser  # What the browser alone sees is one sign.
    failure = in_browser if drawn.verdict is Verdict.BROKEN and plain.verdict is not Verdict.BROKEN else plain
    rests_on = Basis.PROOF if failure.basis is Basis.VANTAGE else failure.rests_on
    return structs.replace(failure, rests_on=rests_on, second_sign=_FAILS_TOO)


def _why_it_says_nothing(plain: Finding, drawn: Finding) -> str:
    """A failure of the browser alone, where plain requests were answered, may be one of its own."""
    is_same_host = not drawn.redirects or drawn.redirects == plain.redirects
    has_no_answer = drawn.verdict is Verdict.UNREACHABLE and plain.verdict is not Verdict.UNREACHABLE
    if is_same_host and (has_no_answer or drawn.reason in BEFORE_CONNECTING):
        return drawn.reason.label
    return ""


def _unsettled(plain: Finding, seen: DrawnPage, why: str) -> Finding:
    sentence = f"A browser could not settle it: {why}."
    if plain.basis and seen.drawing.reply.status == 200 and plain.status != 200:
        return Finding(Reason.SCRIPT_ONLY, f"A plain request fails, but a browser is given a page. {sentence}", 200)
    if plain.basis is Basis.INFERENCE and not plain.second_sign:
        return structs.replace(plain, reason=Reason.POSSIBLE_SOFT_404, detail=f"{plain.detail} {sentence}")
    return plain if plain.verdict is Verdict.OK else structs.replace(plain, detail=f"{plain.detail} {sentence}")
