"""What one response shows by itself. To add a detector, write a file with `detect` and put it into `DETECTORS`."""

from collections.abc import Callable

from mendlink.judge.detectors import bot_wall, default_page, excluded, login_wall, parked, script_only, status
from mendlink.judge.evidence import Evidence, Observation, finding_of
from mendlink.model import Finding, Reason

# The first to give evidence decides. Walls come with any status, so they go before it; what follows `status.detect`
# sees only successful responses.
DETECTORS: tuple[Callable[[Observation], Evidence | None], ...] = (
    excluded.detect,
    status.detect_accepted,
    bot_wall.detect,
    login_wall.detect,
    status.detect,
    default_page.detect,
    parked.detect,
    script_only.detect,
)


def judge(seen: Observation) -> Finding:
    for detect in DETECTORS:
        if evidence := detect(seen):
            return finding_of(evidence, seen.response)
    return seen.response.finding(Reason.OK)
