"""Signs in a document that it is written for a generator. Each is named in a few words, for a sentence."""

import re
from collections.abc import Iterator

from mendlink import urls
from mendlink.extract.formats import ASCIIDOC, extension_of, format_of
from mendlink.extract.readers.fences import Code
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content
from mendlink.sources.files import Files, join, parent

_FOR_THE_FORGE = lazy_regex(
    r"(?:(?i:readme|contributing|change(?:log|s)|history|licen[cs]e|security|code.of.conduct)(?:[._-].*)?"
    r"|(?!SUMMARY)[A-Z_-]{4,})\.\w+"
)
_FORMATS = {".mdx": "MDX", ".qmd": "Quarto Markdown", ".rmd": "R Markdown"}
_FRONT_MATTER_KEY = r"(?i)title|layout|template|permalink|slug|aliases|redirect.*"
_FRONT_MATTER_KEY += r"|weight|order|sidebar.*|nav.*|menu|uid|draft|categories|(?:page|jbake|awestruct)-.*"
# `[#id]`, `((#id))`, `{% #id %}`, `{/* id */}`, `[[id]]`, `:id=id`, `^id`, each at the end of a heading.
_DECLARED_ID = (
    r"""(?:[\[({<|][^\w\n]{0,6}#|\{/\* ?|[ \t](?:\{[{:]? ?|\[\[|\|\||\^)|[ \t{:]id=)["']?"""
    r"(\w(?:[\w.:-]{0,200}\w)?)[^\w\n]{0,12}$"
)
_HEADING_LINE = r"(?m)^[ \t]{0,8}#{1,6}[ \t].{0,1000}$"
_NOT_ON_GITHUB = (
    r"(?m)^[ \t]{0,8}(\{%|\{\{[<%#>]|\{:|<%|:::+ ?[\w{]|(?:!!!|\?\?\?) \w+|\[\[?(?:TOC|toc|_TOC_)\]|!\[\[|--8<--|@\[\w)"
    r"|(?<![^ \n])(\[\[)\w[^\[\]\n`]{0,200}\]\](?![(\[])|\]\((@/|@ref|xref:)"
)
# Each starts with fixed text, which a search skips to. As one pattern they take twenty times as long.
_TEMPLATE_TAGS = (
    r"\A---(?=\s)",
    r"\{(?:%|\{-? ?(?:[#>]|define |template |block |range |partial )"
    r"""|(?<= href=["']\{)\{|(?<= src=["']\{)\{|(?<=<title>\{)\{?(?= ?\w))""",
    r"<(?:%|\?php|!--#include)",
    r"\$(?<=<title>\$)\{?(?= ?\w)",
    r" th:[a-z]+=",
    r"@@include",
    r"%PUBLIC_URL%",
)
_VERBATIM = lazy_regex(r"(?is)<(pre|code|script|style|textarea|template)\b.*?(?:</\1>|\Z)")


def is_for_the_forge(path: str) -> bool:
    """Whether it is named as a README, a changelog and their like are."""
    return _FOR_THE_FORGE.fullmatch(path.rpartition("/")[2]) is not None


def written_for_a_generator(path: str, content: Content) -> str | None:
    """What shows without reading the file again."""
    if name := _FORMATS.get(extension_of(path)):
        return name
    if any(map(re.compile(_FRONT_MATTER_KEY).fullmatch, content.front_matter)):
        return "front matter for a generator"
    if format_of(path) is ASCIIDOC:
        return None  # Ids are part of its syntax.
    has_ids = any(heading.id and not heading.html for heading in content.headings)
    # Changelogs end headings with the number of an issue, as in `(#123)`.
    if has_ids or any(not name.isdigit() for name in declared_ids(content, "")):
        return "ids written in headings"
    return None


def declared_ids(content: Content, text: str) -> set[str]:
    """The ids that headings declare in a syntax that is not parsed. MDX drops some, so `text` is searched too."""
    headings = [*(heading.text for heading in content.headings), *re.findall(_HEADING_LINE, text)]
    # A link in a heading declares nothing.
    found = (re.search(_DECLARED_ID, re.sub(r"\]\(#[^()]*\)", "]", heading[-250:].rstrip())) for heading in headings)
    return {each[1] for each in found if each}


def syntax_in_markdown(text: str) -> str | None:
    mark = next(syntaxes_in_markdown(text), None)
    return mark and f"the syntax {mark}"


def syntaxes_in_markdown(text: str) -> Iterator[str]:
    """The start of each piece of syntax that GitHub does not render."""
    marks = list(re.finditer(_NOT_ON_GITHUB, text))
    code = Code(text) if marks else ()
    starts = (mark[1] or mark[2] or mark[3] for mark in marks if mark.end() - 1 not in code)
    return (re.sub(r"^(:::|!!!|\?\?\?).*", r"\1", start) for start in starts)


def syntax_in_html(text: str) -> str | None:
    tag = _first_template_tag(text) and _first_template_tag(_VERBATIM.sub("", text))
    return f"the template syntax {tag[0].strip()}" if tag else None


def _first_template_tag(text: str) -> re.Match[str] | None:
    found = filter(None, (re.search(pattern, text) for pattern in _TEMPLATE_TAGS))
    return min(found, key=re.Match.start, default=None)


def links_to_pages(files: Files, path: str, content: Content) -> Iterator[tuple[str, bool]]:
    """A document's local links to other pages, each with whether it is written as a route, which names no file."""
    for found in content.occurrences:
        link = re.split("[?#]", found.written)[0]
        if not link or link.startswith("//") or urls.scheme_of(link):
            continue
        extension = extension_of(link.rstrip("/"))
        if extension in ("", ".html"):
            file = join((files.repository_of(parent(path)) or parent(path)) if link[0] == "/" else parent(path), link)
            yield link, not files.is_file(file) and not files.is_folder(file)
        elif extension in (".md", ".rst"):
            yield link, False
