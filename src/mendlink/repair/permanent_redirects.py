"""Marking the links of a report that `fix --redirects` would replace."""

from msgspec.structs import replace

from mendlink.model import Link, Reason, Report
from mendlink.repair.addresses import permanent_end


def with_permanent_redirects(report: Report, *, fail: bool) -> Report:
    """Their verdict stays `ok`, since a reader gets there."""

    def marked(link: Link) -> Link:
        if link.reason is Reason.OK and link.redirects and (end := permanent_end(link.url, link.redirects)):
            return replace(link, reason=Reason.PERMANENT_REDIRECT, detail=f"It has moved to {end}.", fails=fail)
        return link

    return replace(report, links=tuple(map(marked, report.links)))
