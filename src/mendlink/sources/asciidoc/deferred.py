"""The usual rules for AsciiDoc, imported only by a run that meets such a file."""

from collections.abc import Callable
from functools import cached_property

from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location
from mendlink.sources.resolving.model import AsciiDocRules, MissingAnchor, SiteModel


def with_asciidoc(site: SiteModel, has_unknown_build: Callable[[str], bool]) -> SiteModel:
    site.asciidoc = site.asciidoc or _DeferredRules(site, has_unknown_build)
    return site


class _DeferredRules:
    def __init__(self, site: SiteModel, has_unknown_build: Callable[[str], bool]) -> None:
        self._site, self._has_unknown_build = site, has_unknown_build

    @cached_property
    def _rules(self) -> AsciiDocRules:
        from mendlink.sources.asciidoc.standalone import StandaloneLinks

        return StandaloneLinks(self._site, self._has_unknown_build)

    def lookup(self, source: str, written: str, role: str) -> str | Location | None:
        return self._rules.lookup(source, written, role)

    def anchors(self, page: str) -> frozenset[str]:
        return self._rules.anchors(page)

    def forge_anchors(self, page: str) -> frozenset[str]:
        return self._rules.forge_anchors(page)

    def doubt_about_anchor(self, missing: MissingAnchor) -> Explanation | None:
        return self._rules.doubt_about_anchor(missing)
