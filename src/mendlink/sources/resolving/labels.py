"""Markdown links that have no destination in their own file: is there anything else that gives them one?"""

import re
from collections.abc import Callable, Iterator

from mendlink.extract.formats import NOTEBOOK, format_of
from mendlink.model import Content, Kind, Occurrence, Target
from mendlink.model.documents import EMPTY_LINK, WITHOUT_DESTINATION
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import SiteModel

# In mdBook's and GitBook's menu it is a draft chapter; in a template, a blank for the writer.
_HAS_BLANKS = re.compile(r"/SUMMARY\.md$|(?i:[/_-]templates?(?:/[^/]+|\.md)$)")
_INCLUDE = re.compile(r"(?i)(?:\{%-?|\{\{[#<%>]?|<!--\s*@?|<%=?|[!\[]!?)\s*(?:include|partial|render)|-8<-|\{!")
# rustdoc, DocC, ExDoc, dartdoc and mkdocstrings look such a label up among the names in the code.
_NAMES_CODE = re.compile(r"`.+`|[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)+(?:\(\)|!)?|\w+(?:\(\)|!)")


def links_without_destination(
    site: SiteModel, path: str, content: Content, has_unknown_build: Callable[[str], bool]
) -> Iterator[tuple[Occurrence, Target]]:
    texts: dict[str, str] = {}
    for reference in (each for each in content.references if each.role in WITHOUT_DESTINATION):
        found = reference.occurrence
        if reference.role == EMPTY_LINK:
            why = None if _HAS_BLANKS.search(path) else evidence.EMPTY_LINK
        elif site.defines_labels:
            why = None
        else:
            texts = texts or _texts_around(site, path)
            label = found.written.removesuffix("[]").rpartition("[")[2][:-1]
            why = _judge_label(site, path, label, texts, has_unknown_build(path))
        if why:
            yield found, Target(found.written or f"{'!' * (found.kind is Kind.EMBED)}[{found.text}]()", why.finding())


def _texts_around(site: SiteModel, path: str) -> dict[str, str]:
    """The file, and all else that becomes one page with it."""
    pages = [path, *site.including_pages.get(path, ())]
    return {part: text for page in pages for part, text in site.with_includes(page).items()}


def _judge_label(site: SiteModel, path: str, label: str, texts: dict[str, str], is_assumed: bool) -> Explanation | None:
    definition = re.compile(r"(?i)\[\s*" + r"\s+".join(map(re.escape, label.split())) + r"\s*\]:")
    if any(map(definition.search, texts.values())):
        # Unlike GitHub, kramdown and Python-Markdown take a definition straight after a paragraph.
        is_strict = not site.generator and not is_assumed and format_of(path) is not NOTEBOOK
        return evidence.UNREAD_DEFINITION if is_strict else None
    follows_includes = len(texts) > 1 and all(texts.values())
    has_unread_parts = not follows_includes and _INCLUDE.search(texts[path])
    is_doubtful = is_assumed or has_unread_parts or _NAMES_CODE.fullmatch(label)
    return evidence.LABEL_FROM_BUILD if is_doubtful else evidence.NO_DEFINITION
