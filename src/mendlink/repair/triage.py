"""Which web links may be touched, and how a snapshot's address is written. No I/O."""

from mendlink.judge import urls
from mendlink.model import Link, Reason, Standing, Verdict
from mendlink.repair.addresses import is_archived
from mendlink.repair.plan import Obstacle
from mendlink.settings.fix import FixSettings

# The host says that all is well, and it is we who infer that it is not.
_INFERRED = (Reason.SOFT_404, Reason.DEFAULT_PAGE)


def why_not_touched(link: Link, settings: FixSettings) -> tuple[Obstacle, str] | None:
    """For a web link that is not fine."""
    if link.verdict not in (Verdict.BROKEN, Verdict.UNREACHABLE):
        return Obstacle.NOT_TOUCHED, "a reader may well get there"
    if link.reason is Reason.MISSING_ANCHOR:
        return Obstacle.NOT_TOUCHED, "the page is alive, and only lacks the anchor"
    if link.reason is Reason.INVALID_URL or not link.url.startswith(("http://", "https://")):
        return Obstacle.NOT_TOUCHED, "it is no address that could be looked up"
    if is_archived(link.url, settings.archive_url):
        return Obstacle.NOT_TOUCHED, "it already points into an archive"
    is_hosts_own_word = link.verdict is Verdict.BROKEN and link.reason not in _INFERRED
    if is_hosts_own_word or link.standing is Standing.DEAD or settings.include_unconfirmed:
        return None
    return Obstacle.UNCONFIRMED, "it is not yet confirmed dead"


def as_spelled(written: str, url: str) -> str:
    """The link as its source has it, if that means the same after an archive's address; else its serialisation."""
    written = written.strip()
    spelled = f"{url.partition(':')[0]}:{written}" if written.startswith("//") else written
    nested = urls.serialise(f"http://archive.invalid/{spelled}") or ""
    is_same = urls.serialise(spelled) == url and urls.serialise(nested.split("/", 3)[-1]) == url
    return spelled if is_same and "://" in spelled[:8] else url
