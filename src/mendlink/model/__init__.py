"""The vocabulary, as plain frozen data."""

from mendlink.model.documents import (
    Content,
    Document,
    EditScreen,
    Heading,
    Kind,
    Note,
    Occurrence,
    Problem,
    Reference,
    Scanned,
    Target,
)
from mendlink.model.errors import MendlinkError
from mendlink.model.results import Link, Report
from mendlink.model.verdicts import MAX_REDIRECTS, SITE_IS_GONE, Basis, Finding, Reason, Redirect, Standing, Verdict

__all__ = [
    "MAX_REDIRECTS",
    "SITE_IS_GONE",
    "Basis",
    "Content",
    "Document",
    "EditScreen",
    "Finding",
    "Heading",
    "Kind",
    "Link",
    "MendlinkError",
    "Note",
    "Occurrence",
    "Problem",
    "Reason",
    "Redirect",
    "Reference",
    "Report",
    "Scanned",
    "Standing",
    "Target",
    "Verdict",
]
