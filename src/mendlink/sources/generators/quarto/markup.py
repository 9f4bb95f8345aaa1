"""What Pandoc's Markdown and Quarto add: ids, cross-references, shortcodes."""

import re
from collections.abc import Iterator

from mendlink.extract.formats import MARKDOWN
from mendlink.extract.patches import Patch
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.extract.slugs import numbered
from mendlink.model import Content
from mendlink.sources.generators.dialects import is_alone_on_its_line, outside_code, spaces_in_destinations
from mendlink.sources.resolving.model import SourceText
from mendlink.sources.resolving.references import NamedLink, parse_with_named_links

CROSS_REFERENCE = "cross-reference"
CODE_CELL = r"^[ \t]*`{3,} *\{[a-z]"

_KINDS = "sec|fig|tbl|eq|lst|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg|tip|nte|wrn|imp|cau"
_CROSS_REFERENCE = re.compile(rf"(?<![\w/\\@.=])@((?i:{_KINDS})-\w++(?:[:.-]\w++)*+)")
LIKE_A_LABEL = re.compile(rf"(?<![@\w-])(?:{_KINDS})-\w++(?:[:.-]\w++)*+")
_SHORTCODE = re.compile(r"(?<!\{)\{\{<\s*+([\w-]++)([^<>\n]{0,1000}+)>\}\}")
_ID_IN_ATTRIBUTES = re.compile(r"[{ ]#(\w[\w:.-]*+)(?=[^{}]{0,2000}+[{}])")
_CELL_LABEL = re.compile(
    r"""\| *(?:lst-)?label: *["']?([\w:.-]+)|^[ \t]*`{3,} *\{\w+[ ,]+(?:label *= *)?["']?([\w.-]+)""", re.M
)
# Markdown goes on inside an HTML block, with no empty line before it.
_BLOCK_TAG = re.compile(
    r"^</?(?:div|details|summary|center|section|aside|p)\b[^<>\n]{0,500}>[ \t]*(?=\r?\n[^\s<])", re.M
)


def parse(page: SourceText) -> Content:
    if page.format is not MARKDOWN:
        return page.parse()
    text, start = page.text, read_front_matter(page.text).end
    references = (each for each in outside_code(_CROSS_REFERENCE, text) if each.start() >= start)
    links = [NamedLink(*each.span(), CROSS_REFERENCE, each[1]) for each in references]
    return parse_with_named_links(page, links, (patch for patch in _patches(text) if patch.start >= start))


def _patches(text: str) -> Iterator[Patch]:
    yield from (Patch(*call.span(), "" if is_alone_on_its_line(call) else None) for call in _SHORTCODE.finditer(text))
    yield from spaces_in_destinations(text)
    yield from (Patch(tag.end(), tag.end(), "\n") for tag in outside_code(_BLOCK_TAG, text))


def included_names(text: str) -> Iterator[str]:
    yield from (call[2].strip().strip("\"'") for call in outside_code(_SHORTCODE, text) if call[1] == "include")
    yield from re.findall(r"""(?m)^(?:#\| *child:|```\{r\b[^\n]{0,200}?\bchild *=) *["']?([\w./-]+\.\w+)""", text)


def labels(text: str) -> Iterator[str]:
    """The ids that are given in attributes, and to code cells."""
    yield from (each[1] for each in outside_code(_ID_IN_ATTRIBUTES, text))
    yield from (option or in_fence for option, in_fence in _CELL_LABEL.findall(text))


def heading_ids(content: Content) -> Iterator[str]:
    yield from (heading.id for heading in content.headings if heading.id)
    yield from numbered(_slug(heading.text) for heading in content.headings if not heading.id)


def _slug(text: str) -> str:
    """https://pandoc.org/MANUAL.html#extension-auto_identifiers; `--` and `...` are other characters by then."""
    kept = re.sub(r"\{[^{}]*\}|---?|\.\.\.|[^\w\s.-]", "", text.lower())
    return re.sub(r"^[\W\d_]+", "", "-".join(kept.split())) or "section"
