"""What goes unread under a generator that mendlink recognises, but has no rules for."""

from collections import Counter, defaultdict
from typing import NamedTuple

from mendlink.extract.formats import MARKDOWN, extension_of, format_of
from mendlink.sources.signs.documents import syntaxes_in_markdown
from mendlink.sources.unknown_builds import BuildSign
from mendlink.sources.workspace import Workspace

MAX_SEARCHED_DOCUMENTS = 200

# Pages and templates that have links, in formats for which there is no reader.
_PAGE_FORMATS = {".astro", ".vue", ".svelte", ".svx", ".jsx", ".tsx", ".mdoc", ".org", ".textile", ".topic", ".typ"}
_PAGE_FORMATS |= {".njk", ".liquid", ".pug", ".ejs", ".hbs", ".erb", ".haml", ".j2", ".jinja", ".twig", ".webc", ".rd"}


class UnreadParts(NamedTuple):
    sign: BuildSign
    files: Counter[str]  # By extension.
    syntax: set[str]


def unread_parts(workspace: Workspace) -> list[UnreadParts]:
    """For each such generator that has pages among the inputs, that with the most first."""
    files, builds = workspace.files, workspace.unknown_builds
    documents = builds.documents_by_generator(workspace.paths)
    unread: defaultdict[BuildSign, Counter[str]] = defaultdict(Counter)
    for folder in workspace.walker.folders:
        if sign := builds.generator_above(folder):
            for extension in filter(_PAGE_FORMATS.__contains__, map(extension_of, sorted(files.listing(folder).files))):
                unread[sign][extension] += 1
    found = []
    for sign in sorted({*documents, *unread}):
        pages = [path for path in documents.get(sign, ()) if format_of(path) is MARKDOWN][:MAX_SEARCHED_DOCUMENTS]
        syntax = {mark for page in pages for mark in syntaxes_in_markdown(files.text(page))}
        found.append(UnreadParts(sign, unread[sign], syntax))
    return sorted(found, key=lambda each: -len(documents.get(each.sign, ())) - each.files.total())
