"""A site's most frequent 404s, as editors are shown them."""

from typing import NamedTuple

import sqlalchemy as sa

from mendlink.heal.learning import Votes, votes_for
from mendlink.heal.redirect_reports import RedirectReport, report_on
from mendlink.store import missing
from mendlink.store.missing import Missing, Visit
from mendlink.store.records import Site
from mendlink.store.redirects import redirects_by_key
from mendlink.store.views import Paged
from mendlink.suggest.pages import Candidate


class MissingPath(NamedTuple):
    missing: Missing
    suggestions: list[tuple[Candidate, Votes]]
    redirect: RedirectReport | None


def missing_paths(db: sa.Connection, site: Site, offset: int, limit: int) -> Paged[MissingPath]:
    """A suggestion that visitors have clicked more often comes first."""
    paths = missing.most_frequent(db, site, offset, limit)
    visits: dict[bytes, list[Visit]] = {path.key: [] for path in paths.items}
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
