"""The ids that docutils, MyST and Sphinx's directives give to the parts of a page."""

import re
from collections.abc import Iterator

from mendlink.extract.formats import NOTEBOOK, RST, Format
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content
from mendlink.sources.generators.config import ConfigTable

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


def maker(text: str, anchor: str, config: ConfigTable) -> str | None:
    if re.fullmatch(r"(?:id|index-)\d+", anchor) or "myst_heading_slug_func" in config:
        return "Sphinx numbers the ids that it makes up"
    directive = _DIRECTIVE.search(text)
    return f"The directive {directive[1]} may add #{anchor}" if directive else None


def id_of(text: str) -> str:
    from docutils.nodes import make_id

    return make_id(text)
