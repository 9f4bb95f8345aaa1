"""What a project's own build scripts may add to its site."""

import re
from functools import cached_property

from mendlink.sources.files import join
from mendlink.sources.generators.routes import is_page_like
from mendlink.sources.generators.templates import mentions
from mendlink.sources.generators.tree import Tree

_FILES = ("Makefile", "Rakefile", "justfile", "package.json", "build.sh", ".gitlab-ci.yml", "netlify.toml")
_FOLDERS = (".github/workflows", "scripts", "script", "hack")
_ENDINGS = (".yml", ".yaml", ".sh", ".py", ".rb", ".js", ".mjs", ".ts")
_MOVE = re.compile(r"\b(?:cp|mv|rsync)(?: +-[\w-]+){0,9} +(\S{1,300})")


class BuildScripts:
    def __init__(self, tree: Tree, root: str) -> None:
        self._tree, self._folders = tree, dict.fromkeys([root, tree.top])

    @cached_property
    def _text(self) -> str:
        texts = [self._tree.text(join(top, name)) for top in self._folders for name in _FILES]
        texts += [self._tree.texts(join(top, name), _ENDINGS) for top in self._folders for name in _FOLDERS]
        return "\n".join(texts)

    def name_the_file(self, at: str) -> bool:
        """Whether they name the file at a route, or the source of the page there."""
        name = at.rstrip("/").rpartition("/")[2]
        if is_page_like(at):
            name = name.removesuffix(".html") + ".md"
        return name not in ("index.md", "README.md", ".md") and mentions(self._text, name)

    def fill_the_folder(self, name: str) -> bool:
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
