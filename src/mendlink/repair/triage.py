"""Which web links may be touched, and how a snapshot's address is written. No I/O."""

from mendlink import urls
from mendlink.judge.mending import Withheld, why_withheld
from mendlink.model import Link, Reason
from mendlink.repair.addresses import is_archived
from mendlink.repair.plan import Obstacle
from mendlink.settings.fix import FixSettings


def why_not_touched(link: Link, settings: FixSettings) -> tuple[Obstacle, str] | None:
    """For a web link that is not fine, whatever the evidence against it."""
    if link.basis is None:
        return Obstacle.NOT_TOUCHED, Withheld.NOT_FAILING.value
    if link.reason is Reason.MISSING_ANCHOR:
        return Obstacle.NOT_TOUCHED, "the page is alive, and only lacks the anchor"
    if link.reason is Reason.INVALID_URL or not urls.has_web_scheme(link.url):
        return Obstacle.NOT_TOUCHED, "it is no address that could be looked up"
    if is_archived(link.url, settings.archive_url):
        return Obstacle.NOT_TOUCHED, "it already points into an archive"
    return None


def withheld(link: Link, settings: FixSettings) -> Withheld | None:
    is_drifted = link.reason is Reason.DRIFTED
    return why_withheld(
        link, link.standing, overruled=settings.include_drifted if is_drifted else settings.include_unconfirmed
    )


def as_spelled(written: str, url: str) -> str:
    """The link as its source has it, if that means the same after an archive's address; else its serialisation."""
    written = written.strip()
    spelled = f"{url.partition(':')[0]}:{written}" if written.startswith("//") else written
    nested = urls.serialise(f"http://archive.invalid/{spelled}") or ""
    is_same = urls.serialise(spelled) == url and urls.serialise(nested.split("/", 3)[-1]) == url
    return spelled if is_same and "://" in spelled[:8] else url
