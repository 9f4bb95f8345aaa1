"""What a project's own build scripts may add to its site."""

import re
from functools import cached_property
from itertools import takewhile

from mendlink.lazy_regex import lazy_regex
from mendlink.sources.files import ancestors, is_within, join, parent, relative
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import is_page_like
from mendlink.sources.resolving.templates import mentions

_FILES = ["Makefile", "Rakefile", "justfile", "package.json", ".gitlab-ci.yml", "netlify.toml", "Taskfile.yml"]
_FILES += [".readthedocs.yaml", ".readthedocs.yml", "tox.ini", "noxfile.py", ".travis.yml"]
_FOLDERS = (".github/workflows", ".circleci", "scripts", "script", "hack")
_ENDINGS = (".yml", ".yaml", ".sh", ".py", ".rb", ".js", ".mjs", ".ts")
_MOVE = lazy_regex(r"\b(?:cp|mv|rsync)(?: +-[\w-]+){0,9} +(\S{1,300})")


class BuildScripts:
    def __init__(self, project: ProjectFiles) -> None:
        self._files, self._project, self._folders = project.files, project, dict.fromkeys([project.root, project.top])

    @cached_property
    def _text(self) -> str:
        texts = [self._project.text(join(top, name)) for top in self._folders for name in _FILES]
        for top in self._folders:
            names = sorted(self._files.listing(top).files)
            texts += [self._project.text(join(top, name)) for name in names if name.endswith(".sh")]
        texts += [self._project.texts(join(top, name), _ENDINGS) for top in self._folders for name in _FOLDERS]
        return "\n".join(texts)

    def mention_tool(self, name: str) -> bool:
        """`.nojekyll` does not name Jekyll."""
        return re.search(rf"(?i)(?<![a-z]){re.escape(name)}", self._text) is not None

    def mention_file(self, route: str) -> bool:
        """Whether they name the file at a route, or the source of the page there."""
        name = route.rstrip("/").rpartition("/")[2]
        if is_page_like(route):
            name = name.removesuffix(".html") + ".md"
        return name not in ("index.md", "README.md", ".md") and mentions(self._text, name)

    def mention_folder_of(self, source: str) -> bool:
        """Whether they give the path of a missing folder that a source would be in, as if to write it."""
        absent = takewhile(lambda folder: not self._files.is_folder(folder), ancestors(parent(source)))
        paths = {relative(folder, top) for folder in absent for top in self._folders if is_within(folder, top)}
        named = (path for path in paths if "/" in path and path in self._text)
        return any(re.search(rf"(?<![\w-]){re.escape(path)}/?(?![\w./-])", self._text) for path in named)

    def mention_output_folder(self, name: str) -> bool:
        """Whether they name a folder at the top of the built site, as `cp -r doc public/api` does."""
        in_output = rf"\b(?:_?site|public|book|build|html|static|dist)/{re.escape(name)}(?![\w.-])"
        return f"/{name}" in self._text and re.search(in_output, self._text) is not None

    def moved_out_of(self, sources: str) -> list[str]:
        """The folders of the sources that they copy or move, as `mv docs/versioned site/docs` does."""
        name = sources.rpartition("/")[2]
        return [folder for above, folder in self._moved_folders if above == name]

    @cached_property
    def _moved_folders(self) -> list[tuple[str, str]]:
        origins = (origin.rstrip("/*.\"'").split("/") for origin in _MOVE.findall(self._text))
        return sorted({(names[-2].strip("\"'"), names[-1]) for names in origins if len(names) > 1})
