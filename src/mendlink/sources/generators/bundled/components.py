"""The files that an MDX page imports, and whether a component on it may add anchors."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from mendlink.extract.readers.fences import Code
from mendlink.sources.files import join, parent
from mendlink.sources.generators.bundled.modules import SCRIPTS, imported_file
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import MissingAnchor
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.templates import letters, mentions

MARKDOWN_ENDINGS = (".md", ".mdx")

_IMPORT = re.compile(r"^[ \t]*import\s+([\w\s,{}*]{1,500}?)\s+from\s+[\"']([^\"'\n]+)", re.M)
_MAKES_ANCHORS = re.compile(r"\bid=\{|:id=|Markdown|MDX|Heading|\.mdx?[\"']|<Content\b|set:html|v-html|InnerHTML")
_EMBEDS = re.compile(r"(?:You[Tt]ube|Vimeo|Video|Player|Tweet|Icon|Image|Img|Logo|Mermaid|Badge|Button)(?:Embed)?$")
_DEFINED = re.compile(r"\b(?:function|const) ([A-Z]\w*)")
_FOLDERS = ("components", "src/components", "app/components", ".vitepress/theme", ".vitepress/components")


class Components:
    """`plain` names the generator's own components that add no anchors but those written as `id`."""

    def __init__(self, project: ProjectFiles, plain: Collection[str]) -> None:
        self._project, self._plain = project, plain

    def includes(self, path: str, text: str) -> Iterator[str]:
        return (file for _, file in self._imports(path, text) if file.endswith(MARKDOWN_ENDINGS))

    def __call__(self, missing: MissingAnchor) -> Explanation | None:
        used = missing.once(self._used_in, missing.page, missing.text)
        doubtful = (name for name, file in used.items() if self._may_add(file, missing.anchor))
        return next((evidence.MARKUP.named(f"the component {name}") for name in doubtful), None)

    def _used_in(self, page: str, text: str) -> dict[str, str]:
        """The file of each component that is not plain, in the order of their names."""
        code = Code(text)
        used = {match[1] for match in re.finditer(r"(?<![\w\\])<([A-Z]\w*)", text) if match.start() not in code}
        used = {name for name in used if name not in self._plain and not _EMBEDS.search(name)}
        files = {name: file for names, file in self._imports(page, text) for name in re.findall(r"\w+", names)}
        return {name: files.get(name) or self._global.get(letters(name), "") for name in sorted(used)}

    def _may_add(self, file: str, anchor: str) -> bool:
        if file.endswith(MARKDOWN_ENDINGS):  # Its anchors are known.
            return False
        source = self._project.text(file)
        # A file without markup only passes on the components of others.
        return "<" not in source or mentions(source, anchor) or _MAKES_ANCHORS.search(source) is not None

    @cached_property
    def _global(self) -> dict[str, str]:
        """The file of each component that no page need import: the one that has its name, or that defines it."""
        paths = [path for name in _FOLDERS for path in self._project.walk(self._project.path(name))]
        named = {letters(path.rpartition("/")[2][:-4]): path for path in paths if path.endswith(".vue")}
        scripts = (path for path in paths if path.endswith(SCRIPTS))
        return named | {letters(name): path for path in scripts for name in _DEFINED.findall(self._project.text(path))}

    def _imports(self, path: str, text: str) -> Iterator[tuple[str, str]]:
        """The names that are imported from each file that is not a package's."""
        matches = list(_IMPORT.finditer(text))
        code = Code(text) if matches else ()
        for match in (match for match in matches if match.start(1) not in code):
            if file := imported_file(self._project, path, match[2]):
                yield match[1], file
            elif match[2].endswith(MARKDOWN_ENDINGS):
                yield match[1], join(parent(path), match[2])
