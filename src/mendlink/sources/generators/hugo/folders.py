"""Where a Hugo site keeps things, by its config: content in each language, static files, templates and themes."""

from collections.abc import Callable, Iterator

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import Files, join, parent
from mendlink.sources.generator_table import HUGO_CONFIGS
from mendlink.sources.resolving.routes import Mount

ENDINGS = (".toml", ".yaml", ".yml", ".json")

_NEEDED_PARTS = {"languages", "permalinks", "markup", "module", "taxonomies", "outputs", "outputformats"}
_NEEDED_PARTS |= {"frontmatter", "params"}


def config_files(files: Files, root: str) -> list[str]:
    """From the weakest to the strongest."""
    found = [join(root, name) for name in HUGO_CONFIGS if name in files.listing(root).files][:1]
    for folder in (join(root, "config/_default"), join(root, "config/production")):
        names = sorted(files.listing(folder).files, key=lambda name: (name not in HUGO_CONFIGS, name))
        found += [join(folder, name) for name in names if name in HUGO_CONFIGS or _is_needed(name)]
    return found


def _is_needed(name: str) -> bool:
    return name.endswith(ENDINGS) and name.partition(".")[0].lower() in _NEEDED_PARTS


def merged_config(paths: list[str], read: Callable[[str], ConfigTable]) -> ConfigTable:
    config = ConfigTable()
    for path in paths:
        options, name = read(path), path.rpartition("/")[2]
        key, *language, _ = name.split(".")
        if name not in HUGO_CONFIGS and list(options) != [key]:
            options = ConfigTable({key: options.values})
        if language:
            # `languages.de.toml` holds the settings of that language, and `permalinks.de.toml` one of them.
            values = options.get(key) if key == "languages" else options.values
            options = ConfigTable({"languages": {language[0]: values}})
        config = options.over(config)
    return config


class HugoFolders:
    def __init__(self, files: Files, root: str, config: ConfigTable) -> None:
        self._root, self._config = root, config
        self.default_language = config.text("defaultContentLanguage", "en").lower()
        languages = config.table("languages")
        self.languages = {name.lower(): languages.table(name).over(config) for name in languages}
        self.languages.setdefault(self.default_language, config)
        self.themes: list[str] = []
        self.missing_themes: list[str] = []
        imports = config.table("module").tables("imports")
        for name in config.texts("theme") + [each.text("path") for each in imports]:
            folder = join(root, config.text("themesDir", "themes"))
            tried = [join(folder, name), join(folder, name.rpartition("/")[2]), join(root, f"_vendor/{name}")]
            tried.append(parent(root))  # A theme's example site is built from inside the theme.
            found = next((each for each in tried if "layouts" in files.listing(each).folders), None)
            (self.themes if found else self.missing_themes).append(found or name)
        targets = (mount.text("target") + "/" for each in imports for mount in each.tables("mounts"))
        self.imported = [each.partition("/")[2].lower() for each in targets if each.startswith(("content/", "static/"))]
        self.content = list(self._mounts("content")) or list(self._content_folders())
        self.static = list(self._mounts("static")) or list(self._static_folders())
        self.static += [Mount(join(theme, "static")) for theme in self.themes]
        self.assets = [*self._mounts("assets"), *(Mount(join(top, "assets")) for top in (root, *self.themes))]
        self.templates = [join(root, config.text("layoutDir", "layouts")), *(join(t, "layouts") for t in self.themes)]

    def start_of(self, language: str) -> str:
        """The folder of the site that a language is published in."""
        is_at_root = language == self.default_language and not self._config.flag("defaultContentLanguageInSubdir")
        has_own_host = "baseURL" in self._config.table("languages", language)
        return "" if is_at_root or has_own_host else language

    def _mounts(self, component: str) -> Iterator[Mount]:
        for mount in self._config.table("module").tables("mounts"):
            top, _, target = mount.text("target").strip("/").partition("/")
            language = mount.text("lang") or "".join(mount.table("sites", "matrix").texts("languages")[:1])
            if top == component:
                yield Mount(join(self._root, mount.text("source")), target, language.lower())

    def _content_folders(self) -> Iterator[Mount]:
        folders: dict[str, str] = {}
        for language in (self.default_language, *self.languages):
            folders.setdefault(join(self._root, self.languages[language].text("contentDir", "content")), language)
        return (Mount(folder, "", language) for folder, language in folders.items())

    def _static_folders(self) -> Iterator[Mount]:
        names = [name for options in self.languages.values() for name in options.texts("staticDir") or ["static"]]
        return (Mount(join(self._root, name)) for name in dict.fromkeys(names))
