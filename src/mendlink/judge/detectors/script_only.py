"""A page that shows nothing until a script has run."""

from mendlink.judge.evidence import Evidence, Observation
from mendlink.model import Reason


class ScriptOnly(Evidence, frozen=True):
    sentence = "The page is empty until a script has run."


def detect(seen: Observation) -> Evidence | None:
    page = seen.response.page
    return ScriptOnly(Reason.SCRIPT_ONLY) if page and page.script_only else None
