"""A site's most frequent 404s, as editors are shown them."""

from typing import NamedTuple

import sqlalchemy as sa

from mendlink.heal.not_found.learning import Votes, votes_for
from mendlink.heal.redirects.reports import RedirectReport, report_on
from mendlink.store.healing import missing
from mendlink.store.healing.missing import MissingPathRow, MissingPathVisit
from mendlink.store.healing.redirects import redirects_by_key
from mendlink.store.records import Site
from mendlink.store.rows import Paged
from mendlink.suggest.pages import Candidate


class MissingPath(NamedTuple):
    missing: MissingPathRow
    suggestions: list[tuple[Candidate, Votes]]
    redirect: RedirectReport | None


def missing_paths(db: sa.Connection, site: Site, offset: int, limit: int) -> Paged[MissingPath]:
    """A suggestion that visitors have clicked more often comes first."""
    paths = missing.most_frequent(db, site, offset, limit)
    visits: dict[bytes, list[MissingPathVisit]] = {path.key: [] for path in paths.items}
    for visit in missing.visits(db, site, list(visits)):
        visits[visit.key].append(visit)
    rules = redirects_by_key(db, site, list(visits))
    redirects = dict(zip(rules, report_on(db, site, list(rules.values())), strict=True))
    listed = []
    for path in paths.items:
        suggestions = [(page, votes_for(page.path, visits[path.key])) for page in path.candidates]
        suggestions.sort(key=lambda suggestion: -suggestion[1].clicks)
        listed.append(MissingPath(path, suggestions, redirects.get(path.key)))
    return Paged(listed, paths.total)
