"""A project's JavaScript, TypeScript and JSON files, and the data that they export to one another."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache, partial

from mendlink.sources.config import COMPUTED, ConfigTable
from mendlink.sources.files import join, parent
from mendlink.sources.generators.javascript import Call, Script
from mendlink.sources.resolving.project_files import MAX_CONFIG_BYTES, ProjectFiles

SCRIPTS = (".ts", ".mts", ".js", ".mjs", ".cts", ".cjs", ".tsx", ".jsx")


def imported_file(project: ProjectFiles, importer: str, module: str) -> str | None:
    """None for a package. Aliases are guessed: nearly all stand for the root or for `src`."""
    if module.startswith("."):
        stems = [join(parent(importer), module)]
    else:
        name = module.removeprefix("@site/").lstrip("@~#/")
        stems = [project.path(name), project.path(f"src/{name}")] if "/" in module else []
    # TypeScript imports `a.ts` as `a.js`.
    stems += [stem.rpartition(".")[0] for stem in stems if stem.endswith("js")]
    endings = ("", *SCRIPTS, *(f"/index{ending}" for ending in SCRIPTS))
    return project.files.first_file(stem + ending for stem in stems for ending in endings)


def packages_of(project: ProjectFiles) -> ConfigTable:
    """The version of each package that the project depends on."""
    found = ConfigTable()
    for folder in project.top, parent(project.root), project.root:
        try:
            manifest = ConfigTable(json.loads(project.text(join(folder, "package.json"))))
        except (ValueError, RecursionError):
            continue
        found = ConfigTable(
            {**found.values, **manifest.table("devDependencies").values, **manifest.table("dependencies").values}
        )
    return found


class Modules:
    """`texts` stand in for what is in some files."""

    def __init__(self, project: ProjectFiles, texts: Mapping[str, str] = {}) -> None:
        self.project, self.texts = project, dict(texts)  # It gains each file that is read.
        self._script = cache(self._parse)

    def config(self, file: str, keys: set[str]) -> ConfigTable:
        """What a config exports, or else its object with most of these keys. A broken one is reported."""

        def read(*_: str) -> object:
            script = self._script(file)
            return (
                value
                if isinstance(value := self.exported(file), dict) and keys & value.keys()
                else script.find_object(keys)
            )

        return self.project.read_config(file, read)

    def exported(self, file: str, name: str = "default") -> object:
        try:
            return self._script(file).exported(name)
        except (ValueError, RecursionError):
            return COMPUTED

    def calls(self, file: str, *functions: str) -> Iterator[Call]:
        try:
            yield from self._script(file).calls(*functions)
        except (ValueError, RecursionError):
            return

    def code(self, *files: str) -> str:
        """The text of these files and of the project's files that they import, without lines of comment."""
        modules = []
        for file in files:
            try:
                modules += [(file, module) for module, _ in self._script(file).imported.values()]
            except ValueError:
                continue
        imported = filter(None, (imported_file(self.project, *each) for each in modules))
        text = "\n".join(map(self.project.text, dict.fromkeys([*files, *imported])))
        return re.sub(r"(?m)^[ \t]*+(?://|/?\*).*", "", text)

    def _parse(self, file: str) -> Script:
        if file not in self.texts:
            self.texts[file] = self.project.text(file)
        if len(self.texts[file]) > MAX_CONFIG_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_CONFIG_BYTES >> 20} MB")
        return Script(self.texts[file], file, partial(self._load, file))

    def _load(self, importer: str, module: str, name: str) -> object:
        file = imported_file(self.project, importer, module)
        return self.exported(file, name) if file and file.endswith((*SCRIPTS, ".json")) else COMPUTED
