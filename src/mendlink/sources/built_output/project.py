"""The files that a site may have been built from.

These are more than the inputs: only beside its twins in other versions can a source be told from them.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from mendlink.extract.formats import CSS, CSV, HTML, NOTEBOOK, SITEMAP, SVG, TEXT, TSV, format_of
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.model import Content, Occurrence
from mendlink.sources.built_output.output import text_in
from mendlink.sources.built_output.page_matching import Label, Source
from mendlink.sources.built_output.wording import LinkedText, trigrams
from mendlink.sources.files import absolute, is_within, join, parent, relative
from mendlink.sources.parallel import load_all
from mendlink.sources.walk import Walker
from mendlink.sources.workspace import Workspace
from mendlink.urls.media import Media, media_of

MAX_OTHER_DOCUMENTS = 50_000
MAX_SEARCHED_FILES = 50_000
MAX_SEARCHED_BYTES = 2**20

_TITLE_FIELD = re.compile(r"(?im)^(?:\.\. |:)?title: +(\w.*)")  # Not every generator puts it in front matter.


def kind_of(path: str) -> str:
    """Stylesheets and drawings are built from their like, and pages from any document."""
    format = format_of(path)
    return format.name if format and format in (CSS, SVG) else "page"


def is_prose(path: str) -> bool:
    return format_of(path) not in (None, HTML, CSS, SVG, TEXT, CSV, TSV, SITEMAP)


class Project:
    def __init__(self, workspace: Workspace, inputs: Sequence[str], output: str) -> None:
        self._workspace, self._files = workspace, workspace.files
        walker = Walker(self._files, (), output=output)
        self._tops = list(dict.fromkeys(self._top_of(absolute(name), output) for name in inputs))
        around = islice((path for top in self._tops for path in walker.walk(top)), MAX_OTHER_DOCUMENTS)
        paths = [
            path
            for path in dict.fromkeys([*workspace.paths, *around])
            if is_prose(path) or format_of(path) in (HTML, CSS, SVG) or path in workspace.configs
        ]
        workspace.contents.update(load_all([path for path in paths if path not in workspace.contents], workspace.load))
        self.contents = {path: content for path in paths if (content := workspace.content(path))}
        self._folders = walker.folders

    def links_of(self, path: str) -> list[Occurrence]:
        content = self.contents.get(path, Content())
        links = [*content.occurrences, *content.ignored, *(each.occurrence for each in content.references)]
        return sorted(links, key=lambda link: (link.line, link.column))

    def text_of(self, path: str) -> LinkedText:
        return LinkedText(text_in(self._files, path), self.links_of(path), is_html=False)

    def sources(self) -> Iterator[Source]:
        for path, content in self.contents.items():
            if format_of(path) and (kind_of(path) == "page" or content.occurrences):
                top = next((top for top in self._tops if is_within(path, top)), parent(path))
                text = text_in(self._files, path)
                title = found[1] if (found := _TITLE_FIELD.search(text, 0, 1000)) else content.title
                yield Source(Label(path, relative(path, top), title, kind_of(path)), self._features(path, text))

    def texts(self) -> Iterator[tuple[str, str]]:
        """Those of all its files, in whatever format."""
        paths = (join(folder, name) for folder in self._folders for name in sorted(self._files.listing(folder).files))
        for path in islice(
            (path for path in paths if media_of(path) not in (Media.IMAGE, Media.DOWNLOAD)), MAX_SEARCHED_FILES
        ):
            if "\0" not in (text := self._files.text(path, MAX_SEARCHED_BYTES)):
                yield path, text

    def _features(self, path: str, whole: str) -> list[int]:
        text = whole
        if format_of(path) is NOTEBOOK:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                text = "\n".join("".join(cell["source"]) for cell in msgspec.json.decode(text)["cells"])
        elif self.contents[path].front_matter:
            text = text[read_front_matter(text).end :]
        # A home page may be all front matter.
        return LinkedText(text, self.links_of(path), is_html=False).features() or list(trigrams(whole))

    def _top_of(self, given: str, output: str) -> str:
        folder, here = given if os.path.isdir(given) else parent(given), self._files.working_folder
        checkout = self._files.repository_of(folder)
        return checkout or (here if is_within(folder, here) and is_within(output, here) else folder)
