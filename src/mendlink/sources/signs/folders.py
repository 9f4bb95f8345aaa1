"""Signs in a folder that its documents are built into a site. Each is named in a few words, for a sentence."""

import re
from collections.abc import Iterator
from itertools import islice

from mendlink.hosting.configs import CONFIGS
from mendlink.lazy_regex import lazy_regex
from mendlink.sources import folder_names
from mendlink.sources.files import Files, join
from mendlink.sources.generator_table import SITE_PACKAGES

MAX_SCRIPTS_A_FOLDER = 50

MANIFESTS = {"package.json", "deno.json", "deno.jsonc", "Gemfile", "composer.json", "pyproject.toml", "Pipfile"}
MANIFESTS |= {"requirements.txt", "Cargo.toml", "go.mod", "mix.exs", "Package.swift", "build.sbt", "pom.xml"}
# The patterns are compiled when first used, because most runs need none of them.
_SITE_BUILDER = rf"""(?im)(?:^|["'/ :>])@?({"|".join(SITE_PACKAGES)})(?=["'/ ,<>=~-]|$)"""
# Hardly anything but a site's build reads a table of contents that is kept as data.
_NAVIGATION = (
    r"(?i)[._]?(?:\w+[._-])?(?:toc|nav|navigation|sidebars?|menus?)(?:[._-]\w+)?\.(?:ya?ml|json|toml)"
    r"|(?:_meta|_category_|_dir|sidebars)\.(?:ya?ml|json|[cm]?[jt]sx?)|\.pages|_sidebar\.md|nav\.adoc"
)
# These turn a project's Markdown into pages, beside its API reference.
_API_DOCS_CONFIG = r"(?i)(?:.*\.)?doxyfile(?:[.-].*)?|doxygen\.(?:cfg|conf)(?:\.in)?"
_API_DOCS_CONFIG += r"|\.?(?:typedoc|jsdoc|jazzy)\.\w+|\.yardopts|.*\.docc"
_BUILD_FILES = {"CMakeLists.txt", "meson.build", "BUILD.bazel", "Project.toml", "make.bat", *MANIFESTS}
_SITE_SCRIPT = (
    r'"((?:build|generate|deploy|publish|serve|dev)[:_-](?:site|website|blog|book|pages)'
    r'|(?:docs?|site|website|blog|book)[:_-](?:build|dev|serve|deploy|publish))"\s*:'
)
_SCRIPT = (
    r"(?i)(?:gnu)?makefile|rakefile|justfile"
    r"|(?:.*[_.-])?(?:build|make|gen|generate|render|publish|format|convert|site|blog|ssg|gulpfile|gruntfile)"
    r"(?:[_.-].*)?\.(?:py|[cm]?[jt]s|rb|sh|go|pl|php|hs|lua|exs|ps1)"
)
_CONVERTER = (
    r"(?i)\b(?:pandoc|markdown[-_]it|commonmark|cmark|mistune|mistletoe|kramdown|redcarpet|goldmark|blackfriday|showdown"
    r"|markdown2|multimarkdown|lowdown|parsedown|hakyll|remark-(?:html|rehype)|import markdown|from markdown import"
    r"""|rst2html)\b|["']marked["']"""
)
_HOSTING = [name for name in CONFIGS if name != ".htaccess"]
_HOSTING += ["staticwebapp.config.json", "amplify.yml", "CNAME", ".readthedocs.yaml", ".readthedocs.yml"]
_PUBLISHES_PAGES = (
    r"(?m)upload-pages-artifact|deploy-pages|actions-gh-pages|github-pages-deploy|ghaction-github-pages"
    r"|cloudflare/pages-action|pages deploy|netlify deploy|github-wiki-action|^pages:"
)
_ASCIIDOC_CONFIGS = ("jbake.properties", "atlas.json", "_topic_map.yml", "_distro_map.yml", "docToolchainConfig.groovy")
_ASCIIDOC_TOOL = r"(?i)asciidoc(?:tor)?|jbake|awestruct|\ba2x\b"
_CHAPTER = r"(?m)^[*-] \[.{0,200}\.md\)"
_LAYOUT_FOLDERS = folder_names.TEMPLATES | {"layout", "themes", "theme"}
_TEMPLATE_ENDINGS = (".njk", ".liquid", ".pug", ".ejs", ".hbs", ".erb", ".haml", ".j2", ".jinja", ".twig", ".astro")
_TEMPLATE_NAME = lazy_regex(r"(?i)(?:.*[._-])?(?:template|tmpl|tpl|layout|header|footer)\.html?")


def is_package(files: Files, folder: str) -> bool:
    return not MANIFESTS.isdisjoint(files.listing(folder).files)


def has_summary(files: Files, folder: str) -> bool:
    """GitBook needs no config but this list of chapters."""
    return re.search(_CHAPTER, files.text(join(folder, "SUMMARY.md"))) is not None


def build_in(files: Files, folder: str) -> str | None:
    """A manifest, a script or templates that turn documents into pages."""
    listing = files.listing(folder)
    layouts, pages = _LAYOUT_FOLDERS & listing.folders, folder_names.PAGES & listing.folders
    for name in sorted(MANIFESTS & listing.files):
        # A library may well name generators in its description and keywords.
        text = re.sub(r'"?(?:keywords"?\s*[:=]\s*\[[^\]]*|description"?\s*[:=].*)', "", files.text(join(folder, name)))
        if found := re.search(_SITE_BUILDER, text) or re.search(_SITE_SCRIPT, text):
            return f"{found[1]} in {name}"
        if pages and re.search(_CONVERTER, text):
            return f"a Markdown converter in {name}"
    if has_summary(files, folder):
        return "a book's SUMMARY.md"
    for name in islice(_scripts(files, folder), MAX_SCRIPTS_A_FOLDER):
        text = files.text(join(folder, name))
        if "html" in text.lower() and re.search(_CONVERTER, text):
            return f"{name} makes HTML"
    if layouts and pages:
        return f"{min(layouts)}/ beside {min(pages)}/"
    if "index.html" in listing.files and "$docsify" in files.text(join(folder, "index.html")):
        return "docsify in index.html"
    return None


def docs_build_in(files: Files, folder: str) -> str | None:
    """A navigation file, the config of a documentation tool, or any build file in a folder that holds only docs."""
    listing, is_manual = files.listing(folder), folder.rpartition("/")[2].lower() in folder_names.MANUALS
    for name in sorted(listing.files | listing.folders):
        if re.fullmatch(_NAVIGATION, name):
            return f"the navigation file {name}"
        if re.fullmatch(_API_DOCS_CONFIG, name) or (
            is_manual and (name in _BUILD_FILES or re.fullmatch(_SCRIPT, name))
        ):
            return f"the build file {name}"
    return None


def asciidoc_build_in(files: Files, folder: str) -> str | None:
    """A build file that runs Asciidoctor or a tool that is built on it."""
    for name in sorted(files.listing(folder).files):
        if name in _ASCIIDOC_CONFIGS:
            return name
        is_build_file = name in _BUILD_FILES or name.endswith((".gradle", ".gradle.kts")) or re.fullmatch(_SCRIPT, name)
        if is_build_file and (found := re.search(_ASCIIDOC_TOOL, files.text(join(folder, name)))):
            return f"{found[0]} in {name}"
    return None


def hosting_in(files: Files, folder: str) -> str | None:
    """A host's config or a workflow that publishes a site, which says nothing of how the site is made."""
    config = next((name for name in _HOSTING if name in files.listing(folder).files), None)
    return config or next((f"{name} publishes a site" for name, _ in pages_workflows(files, folder)), None)


def pages_workflows(files: Files, folder: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each workflow that publishes a site."""
    listing = files.listing(folder)
    names = sorted(files.listing(join(folder, ".github/workflows")).files) if ".github" in listing.folders else []
    for name in [".gitlab-ci.yml", *(f".github/workflows/{name}" for name in names[:MAX_SCRIPTS_A_FOLDER])]:
        if re.search(_PUBLISHES_PAGES, text := files.text(join(folder, name))):
            yield name, text


def template_in(files: Files, folder: str) -> str | None:
    """A built site may have a page about templates, but it also has an index."""
    names = files.listing(folder).files
    found = [name for name in names if name.endswith(_TEMPLATE_ENDINGS)]
    found += [] if "index.html" in names else filter(_TEMPLATE_NAME.fullmatch, names)
    return f"the template {min(found)}" if found else None


def _scripts(files: Files, folder: str) -> Iterator[str]:
    for inner in ("", *folder_names.SCRIPTS):
        if not inner or inner in files.listing(folder).folders:
            names = sorted(filter(re.compile(_SCRIPT).fullmatch, files.listing(join(folder, inner)).files))
            yield from (f"{inner}/{name}".lstrip("/") for name in names)
