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
