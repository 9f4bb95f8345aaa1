"""The ids that docutils, MyST and Sphinx's directives give to the parts of a page."""

import re
from collections.abc import Iterator

from mendlink.extract.formats import NOTEBOOK, RST, Format
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import MissingAnchor

_MAKES_IDS = r"auto\w+|\w+:[\w:]+|function|class|method|module|attribute|data|option|envvar|confval|doxygen\w+"
_MAKES_IDS += r"|click|argparse|glossary|raw|[\w-]*(?:changelog|notes|news|towncrier)[\w-]*"
_DIRECTIVE = re.compile(rf"(?:^[ \t]*\.\. |[`:]{{3}}\{{)({_MAKES_IDS})(?:::|\}})", re.M)


def of_page(content: Content, format: Format | None, config: ConfigTable) -> Iterator[str]:
    yield from map(id_of, content.ids)
    yield from (heading.id for heading in content.headings if heading.id)
    yield from (id_of(heading.text) for heading in content.headings)
    if format is NOTEBOOK:
        yield from (heading.text.strip().replace(" ", "-") for heading in content.headings)
    depth = config.text("myst_heading_anchors", "6" if "myst_heading_anchors" in config else "0")
    if format is not RST:
        yield from numbered(github_slug(each.text.strip()) for each in content.headings if str(each.level) <= depth)


def from_a_directive(missing: MissingAnchor) -> Explanation | None:
    directive = missing.once(_DIRECTIVE.search, missing.text)
    return evidence.MARKUP.named(f"the directive {directive[1]}") if directive else None


def id_of(text: str) -> str:
    from docutils.nodes import make_id

    return make_id(text)
