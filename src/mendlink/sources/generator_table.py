"""Every site generator that mendlink recognises, whether or not it knows the rules."""

from typing import NamedTuple

from mendlink.sources.files import Files, join


class Generator(NamedTuple):
    name: str
    configs: tuple[str, ...] = ()  # The files or folders that show it to be in use.
    package: str = ""  # Its name in a manifest such as package.json.
    module: str = ""  # If its rules are known: the module in `generators` with `site_model`, imported when needed.
    readme_is_a_page: bool = False
    beside: tuple[str, ...] = ()  # If the config has a common name: a name beside it must end in one of these.
    is_editor: bool = False  # Its notes may be the sources of a generator, whose rules then come first.

    @property
    def kind(self) -> str:
        """The value of the `project` setting."""
        return self.module.partition(".")[0]


def _script(stem: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{ending}" for ending in ("js", "ts", "mjs", "cjs", "mts", "cts"))


HUGO_CONFIGS = tuple(f"{stem}.{ending}" for stem in ("hugo", "config") for ending in ("toml", "yaml", "yml", "json"))
JEKYLL_CONFIGS = ("_config.yml", "_config.yaml", "_config.toml")
MKDOCS_CONFIGS = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml", "zensical.toml")

GENERATORS = [
    Generator("MkDocs", MKDOCS_CONFIGS, "mkdocs", "mkdocs.site"),
    Generator("mdBook", ("book.toml",), module="mdbook"),
    Generator("Docusaurus", _script("docusaurus.config"), "docusaurus", "docusaurus.site"),
    Generator("Hugo", (*HUGO_CONFIGS, "config"), module="hugo.site"),
    Generator("Sphinx", ("conf.py",), module="sphinx.site"),
    Generator("Jekyll", (*JEKYLL_CONFIGS, "_posts"), "jekyll", "jekyll.site"),
    Generator("VitePress", (".vitepress",), "vitepress"),
    Generator("VuePress", (".vuepress",), "vuepress", readme_is_a_page=True),
    Generator("Astro", _script("astro.config"), "astro"),
    Generator("Next.js", _script("next.config")),
    Generator("Nuxt", _script("nuxt.config"), "nuxt/content"),
    Generator("Gatsby", _script("gatsby-config"), "gatsby"),
    Generator("SvelteKit", _script("svelte.config"), "mdsvex"),
    Generator("Rspress", _script("rspress.config"), "rspress"),
    Generator("Eleventy", (*_script("eleventy.config"), *_script(".eleventy")), "11ty"),
    Generator("Mintlify", ("mint.json", "docs.json"), "mintlify"),
    Generator("DocFX", ("docfx.json",)),
    Generator("Docsify", ("index.html",), module="docsify", beside=(".md",)),
    Generator("docsify", ("_sidebar.md",), "docsify", readme_is_a_page=True),  # Its index.html is somewhere else.
    Generator("Quarto", ("_quarto.yml", "_quarto.yaml"), module="quarto.site"),
    Generator("Pelican", ("pelicanconf.py",), "pelican"),
    Generator("Hexo", ("_config.yml",), "hexo", "hexo.site", beside=("package.json", "scaffolds")),
    Generator("Jupyter Book", ("_toc.yml",)),
    Generator("MyST", ("myst.yml",)),
    Generator("Docusaurus 1", ("siteConfig.js",)),
    Generator("GitBook", (".gitbook.yaml", ".gitbook", "book.json"), "gitbook", readme_is_a_page=True),
    Generator("Obsidian", (".obsidian",), module="obsidian", is_editor=True),
    Generator("Foam", (".foam", ".vscode"), module="foam", is_editor=True),
    Generator("Quartz", _script("quartz.config")),
    Generator("Antora", ("antora.yml",), module="antora.site"),
    Generator("Zola", ("zola.toml", "config.toml"), module="zola", beside=("content",)),
    Generator("bookdown", ("_bookdown.yml",)),
    Generator("pkgdown", ("_pkgdown.yml",)),
    Generator("Retype", ("retype.yml",), "retypeapp"),
    Generator("Fern", ("fern.config.json",)),
    Generator("Writerside", ("writerside.cfg",)),
    Generator("Documenter", ("make.jl",)),
    Generator("Diplodoc", (".yfm",), "diplodoc"),
    Generator("Azure DevOps wiki", (".order",)),
]
EDITORS = [generator.kind for generator in GENERATORS if generator.is_editor]
# Generators and their parts that have no telling config, and show only in a manifest.
SITE_PACKAGES = [
    *(generator.package for generator in GENERATORS if generator.package),
    *("nextra", "fumadocs", "honkit", "metalsmith", "gridsome", "docpad", "wintersmith", "docz", "dumi", "vocs"),
    *("contentlayer", "velite", "lume", "mdx-js", "markdoc", "middleman", "nanoc", "bridgetown", "jigsaw", "sculpin"),
    *("nikola", "lektor", "frozen-flask", "ex_doc", "sbt-paradox", "maven-site-plugin"),
]

_WITHOUT_RULES = {config: generator for generator in GENERATORS if not generator.module for config in generator.configs}
_CONFIG_NAMES = frozenset(_WITHOUT_RULES)


class FoundGenerator(NamedTuple):
    generator: Generator
    config: str


def unknown_generator_in(files: Files, folder: str) -> FoundGenerator | None:
    """The generator without rules whose config is in exactly this folder."""
    listing = files.listing(folder)
    if configs := (_CONFIG_NAMES & listing.files) | (_CONFIG_NAMES & listing.folders):
        config = min(configs, key=list(_WITHOUT_RULES).index)
        return FoundGenerator(_WITHOUT_RULES[config], config)
    if "website" in listing.folders and files.is_file(join(folder, "website/siteConfig.js")):
        return FoundGenerator(_WITHOUT_RULES["siteConfig.js"], "website/siteConfig.js")
    return None
