"""A service that keeps checkers out. Its markers are a row of `judge.walls.WALLS`."""

from mendlink.judge.evidence import Evidence, Observation
from mendlink.judge.walls import wall_of
from mendlink.model import Reason


class BotWall(Evidence, frozen=True):
    sentence = "{vendor} keeps checkers out; a reader may well get in."
    vendor: str


def detect(seen: Observation) -> Evidence | None:
    vendor = wall_of(seen.response.reply, seen.response.page, seen.response.url)
    return BotWall(Reason.BOT_WALL, vendor) if vendor else None
