"""Signs that a folder or a document is the source of some build. Each is named in a few words, for a sentence."""

import re
from collections.abc import Iterator
from itertools import islice

from mendlink import urls
from mendlink.extract.formats import extension_of
from mendlink.extract.readers.fences import Code
from mendlink.model import Content
from mendlink.sources.files import Files, join, parent

MAX_SEARCHED_BYTES = 4 * 2**20
MAX_SCRIPTS_A_FOLDER = 50

# Folders

_MANIFESTS = {"package.json", "deno.json", "deno.jsonc", "Gemfile", "composer.json", "pyproject.toml", "Pipfile"}
_MANIFESTS |= {"requirements.txt", "Cargo.toml", "go.mod", "mix.exs", "Package.swift", "build.sbt", "pom.xml"}
_SITE_BUILDER = re.compile(
    r"""(?im)(?:^|["'/ :>])@?(gatsby|nextra|fumadocs|astro|vitepress|vuepress|rspress|11ty|hexo|docusaurus"""
    r"|docsify|honkit"
    r"|gitbook|mintlify|metalsmith|gridsome|docpad|wintersmith|docz|dumi|vocs|retypeapp|contentlayer|velite|mdsvex|lume"
    r"|mdx-js|markdoc|nuxt/content|middleman|nanoc|bridgetown|jekyll|jigsaw|sculpin|pelican|nikola|lektor|frozen-flask"
    r"""|mkdocs|ex_doc|sbt-paradox|maven-site-plugin)(?=["'/ ,<>=~-]|$)"""
)
_SITE_SCRIPT = re.compile(
    r'"((?:build|generate|deploy|publish|serve|dev)[:_-](?:site|website|blog|book|pages)'
    r'|(?:docs?|site|website|blog|book)[:_-](?:build|dev|serve|deploy|publish))"\s*:'
)
_SCRIPT = re.compile(
    r"(?i)(?:gnu)?makefile|rakefile|justfile"
    r"|(?:.*[_.-])?(?:build|make|gen|generate|render|publish|format|convert|site|blog|ssg|gulpfile|gruntfile)"
    r"(?:[_.-].*)?\.(?:py|[cm]?[jt]s|rb|sh|go|pl|php|hs|lua|exs|ps1)"
)
_SCRIPT_FOLDERS = ("", "scripts", "script", "bin", "tools", "build")
_CONVERTER = re.compile(
    r"(?i)\b(?:pandoc|markdown[-_]it|commonmark|cmark|mistune|mistletoe|kramdown|redcarpet|goldmark|blackfriday|showdown"
    r"|markdown2|multimarkdown|lowdown|parsedown|hakyll|remark-(?:html|rehype)|import markdown|from markdown import"
    r"""|rst2html)\b|["']marked["']"""
)
_HOSTING = ["netlify.toml", "vercel.json", "firebase.json", "staticwebapp.config.json", "amplify.yml", "CNAME"]
_HOSTING += [".readthedocs.yaml", ".readthedocs.yml", "_redirects"]
_PUBLISHES_PAGES = re.compile(
    r"(?m)upload-pages-artifact|deploy-pages|actions-gh-pages|github-pages-deploy|ghaction-github-pages"
    r"|cloudflare/pages-action|pages deploy|netlify deploy|github-wiki-action|^pages:"
)
_CHAPTER = re.compile(r"(?m)^[*-] \[.{0,200}\.md\)")
_LAYOUT_FOLDERS = {"templates", "_templates", "layouts", "_layouts", "layout", "_includes", "themes", "theme"}
_PAGE_FOLDERS = {"content", "contents", "posts", "_posts", "pages", "articles", "blog"}
_TEMPLATE_ENDINGS = (".njk", ".liquid", ".pug", ".ejs", ".hbs", ".erb", ".haml", ".j2", ".jinja", ".twig", ".astro")

# Documents

_FORMATS = {".mdx": "MDX", ".qmd": "Quarto Markdown", ".rmd": "R Markdown"}
_FRONT_MATTER_KEY = re.compile(
    r"(?i)title|layout|template|permalink|slug|aliases|redirect.*|weight|order|sidebar.*|nav.*|menu|uid|draft|categories"
)
# `[#id]`, `((#id))`, `{% #id %}`, `{/* id */}`, `[[id]]`, `:id=id`, `^id`, each at the end of a heading.
_DECLARED_ID = re.compile(
    r"""(?:[\[({<|][^\w\n]{0,6}#|\{/\* ?|[ \t](?:\{[{:]? ?|\[\[|\|\||\^)|[ \t{:]id=)["']?"""
    r"(\w(?:[\w.:-]{0,200}\w)?)[^\w\n]{0,12}$"
)
_HEADING_LINE = re.compile(r"(?m)^[ \t]{0,8}#{1,6}[ \t].{0,1000}$")
_NOT_ON_GITHUB = re.compile(
    r"(?m)^[ \t]{0,8}(\{%|\{\{[<%#>]|\{:|<%|:::+ ?[\w{]|(?:!!!|\?\?\?) \w+|\[\[?(?:TOC|toc|_TOC_)\]|!\[\[|--8<--|@\[\w)"
    r"|(?<![^ \n])(\[\[)\w[^\[\]\n`]{0,200}\]\](?![(\[])|\]\((@/|@ref|xref:)"
)
_TEMPLATE_TAG = re.compile(
    r"\A---(?=\s)|\{%|<%|<\?php|<!--#include|@@include|\{\{-? ?(?:[#>]|define |template |block |range |partial )"
    r"""| th:[a-z]+=|(?<= href=["'])\{\{|(?<= src=["'])\{\{|%PUBLIC_URL%"""
    r"|(?<=<title>)(?:\{\{?|\$\{?)(?= ?\w)"
)
_TEMPLATE_NAME = re.compile(r"(?i)(?:.*[._-])?(?:template|tmpl|tpl|layout|header|footer)\.html?")
_VERBATIM = re.compile(r"(?is)<(pre|code|script|style|textarea|template)\b.*?(?:</\1>|\Z)")


def text_of(files: Files, path: str) -> str:
    """Empty if the file is missing, unreadable or too large."""
    try:
        return files.read(path, MAX_SEARCHED_BYTES).decode("utf-8-sig", "replace") if files.is_file(path) else ""
    except (OSError, ValueError):
        return ""


def is_package(files: Files, folder: str) -> bool:
    return not _MANIFESTS.isdisjoint(files.listing(folder).files)


def has_summary(files: Files, folder: str) -> bool:
    """GitBook needs no config but this list of chapters."""
    return _CHAPTER.search(text_of(files, join(folder, "SUMMARY.md"))) is not None


def build_in(files: Files, folder: str) -> str | None:
    """A manifest, a script or templates that turn documents into pages."""
    listing = files.listing(folder)
    layouts, pages = _LAYOUT_FOLDERS & listing.folders, _PAGE_FOLDERS & listing.folders
    for name in sorted(_MANIFESTS & listing.files):
        # A library may well name generators in its description and keywords.
        text = re.sub(
            r'"?(?:keywords"?\s*[:=]\s*\[[^\]]*|description"?\s*[:=].*)', "", text_of(files, join(folder, name))
        )
        if found := _SITE_BUILDER.search(text) or _SITE_SCRIPT.search(text):
            return f"{found[1]} in {name}"
        if pages and _CONVERTER.search(text):
            return f"a Markdown converter in {name}"
    if "content" in pages and re.search(r"(?m)^base_url *=", text_of(files, join(folder, "config.toml"))):
        return "Zola: config.toml"
    if has_summary(files, folder):
        return "a book's SUMMARY.md"
    for name in islice(_scripts(files, folder), MAX_SCRIPTS_A_FOLDER):
        text = text_of(files, join(folder, name))
        if "html" in text.lower() and _CONVERTER.search(text):
            return f"{name} makes HTML"
    if layouts and pages:
        return f"{min(layouts)}/ beside {min(pages)}/"
    if "index.html" in listing.files and "$docsify" in text_of(files, join(folder, "index.html")):
        return "docsify in index.html"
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
        if _PUBLISHES_PAGES.search(text := text_of(files, join(folder, name))):
            yield name, text


def template_in(files: Files, folder: str) -> str | None:
    """A built site may have a page about templates, but it also has an index."""
    names = files.listing(folder).files
    found = [name for name in names if name.endswith(_TEMPLATE_ENDINGS)]
    found += [] if "index.html" in names else filter(_TEMPLATE_NAME.fullmatch, names)
    return f"the template {min(found)}" if found else None


def _scripts(files: Files, folder: str) -> Iterator[str]:
    for inner in _SCRIPT_FOLDERS:
        if not inner or inner in files.listing(folder).folders:
            names = sorted(filter(_SCRIPT.fullmatch, files.listing(join(folder, inner)).files))
            yield from (f"{inner}/{name}".lstrip("/") for name in names)


def written_for_a_generator(path: str, content: Content) -> str | None:
    """What shows without reading the file again."""
    if name := _FORMATS.get(extension_of(path)):
        return name
    if any(map(_FRONT_MATTER_KEY.fullmatch, content.front_matter)):
        return "front matter for a generator"
    has_ids = any(heading.id and not heading.html for heading in content.headings)
    # Changelogs end headings with the number of an issue, as in `(#123)`.
    if has_ids or any(not name.isdigit() for name in declared_ids(content, "")):
        return "ids written in headings"
    return None


def declared_ids(content: Content, text: str) -> set[str]:
    """The ids that headings declare in a syntax that is not parsed. MDX drops some, so `text` is searched too."""
    headings = [*(heading.text for heading in content.headings), *_HEADING_LINE.findall(text)]
    found = (_DECLARED_ID.search(heading[-250:].rstrip()) for heading in headings)
    return {each[1] for each in found if each}


def syntax_in_markdown(text: str) -> str | None:
    marks = list(_NOT_ON_GITHUB.finditer(text))
    code = Code(text) if marks else ()
    mark = next((mark[1] or mark[2] or mark[3] for mark in marks if mark.end() - 1 not in code), None)
    return mark and f"the syntax {mark}"


def syntax_in_html(text: str) -> str | None:
    tag = _TEMPLATE_TAG.search(text) and _TEMPLATE_TAG.search(_VERBATIM.sub("", text))
    return f"the template syntax {tag[0].strip()}" if tag else None


def links_to_pages(files: Files, path: str, content: Content) -> Iterator[tuple[str, bool]]:
    """A document's local links to other pages, each with whether it is written as a route, which names no file."""
    for found in content.occurrences:
        link = re.split("[?#]", found.written)[0]
        if not link or link.startswith("//") or urls.scheme_of(link):
            continue
        extension = extension_of(link.rstrip("/"))
        if extension in ("", ".html"):
            file = join((files.repository_of(parent(path)) or parent(path)) if link[0] == "/" else parent(path), link)
            yield link, not files.is_file(file) and not files.is_folder(file)
        elif extension in (".md", ".rst"):
            yield link, False
