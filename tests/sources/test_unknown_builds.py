import pytest
from click.testing import CliRunner

import mendlink
from mendlink.cli.main import cli
from mendlink.model import Basis
from tests.support.documents import Scan, make_checkout
from tests.support.fixing import plan

PAGE = "[a](Guide.md) [b](#lowtide)\n\n## Low tide\n"
DOCS = {"docs/deck/a.md": PAGE, "docs/deck/guide.md": ""}
WORKFLOW = {".github/workflows/site.yml": "- run: ./export docs\n- uses: actions/deploy-pages@v4"}
HTML = '<a href="gone.html">a</a>'


def bases(*inputs, **settings):
    found = (target.finding.basis for _, target in Scan(*inputs, **settings).links if target.finding)
    return set(filter(None, found))


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(
    ("files", "sign"),
    [
        ({"gatsby-config.js": ""}, "Gatsby: gatsby-config.js"),
        ({"docs/.vitepress/config.ts": ""}, "in docs (VitePress"),
        ({"website/astro.config.mjs": ""}, "in website (Astro"),
        ({"SUMMARY.md": "* [A](docs/deck/a.md)"}, "SUMMARY.md"),
        ({"package.json": '{"devDependencies": {"@11ty/eleventy": "3"}}'}, "11ty in package.json"),
        ({"package.json": '{"scripts": {"docs:build": "harbour"}}'}, "docs:build in package.json"),
        ({"package.json": '{"dependencies": {"marked": "9"}}', "content/b.md": ""}, "a Markdown converter"),
        ({"Gemfile": "gem 'middleman'"}, "middleman in Gemfile"),
        ({"scripts/build.py": "import markdown\nopen('a.html', 'w')"}, "scripts/build.py makes HTML"),
        ({"Makefile": "%.html: %.md\n\tpandoc $<"}, "Makefile makes HTML"),
        ({"layouts/a.txt": "", "posts/b.md": ""}, "layouts/ beside posts/"),
        ({"Doxyfile": ""}, "the build file Doxyfile"),
        ({"typedoc.json": "{}"}, "the build file typedoc.json"),
        ({"docs/CMakeLists.txt": ""}, "in docs (the build file CMakeLists.txt"),
        ({"docs/make.jl": ""}, "Documenter: make.jl"),
        ({"docs/.order": "deck"}, "Azure DevOps wiki: .order"),
        ({".yfm": "", "toc.yaml": ""}, "Diplodoc: .yfm"),
        ({"redocly.yaml": "", "sidebars.yaml": ""}, "the navigation file sidebars.yaml"),
        ({"docs/deck/site-nav.json": "[]"}, "the navigation file site-nav.json"),
        ({"netlify.toml": ""}, "netlify.toml"),
        (WORKFLOW, "site.yml publishes a site"),
        ({"docs/deck/a.md": "---\nlayout: post\n---\n" + PAGE}, "front matter"),
        ({"docs/deck/a.md": PAGE + "## Ropes ((#r))"}, "ids written in headings"),
        ({"docs/deck/a.md": PAGE + "{% note %}"}, "the syntax {%"),
        ({"docs/deck/a.md": PAGE + "See [[Ropes]]."}, "the syntax [["),
        ({"docs/deck/guide.md": "[a](/b) [b](/c/) [c](d.html)"}, "links written as routes"),
        ({"mix.exs": '{:ex_doc, "~> 0.38"}'}, "ex_doc in mix.exs"),
        ({"docs/b.mdx": "", "docs/c.mdx": ""}, "MDX"),
    ],
)
def test_a_sign_of_a_build_makes_local_failures_inferences(write, monkeypatch, files, sign, has_git):
    write(DOCS | files)
    if has_git:
        make_checkout()
    assert bases() == bases("docs/deck") == bases("docs/deck/a.md") == {Basis.INFERENCE}
    assert sign in Scan("docs/deck/a.md").notes
    monkeypatch.chdir("docs/deck")
    assert bases("a.md") == {Basis.INFERENCE}


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"package.json": '{"keywords": ["gatsby"], "scripts": {"build": "tsc"}, "dependencies": {"marked": "9"}}'},
        {"pyproject.toml": "description = 'Like pelican, but not'", "templates/a.txt": ""},
        {"Makefile": "lint:\n\tmarkdownlint .\n\tcoverage html"},
        {".github/workflows/test.yml": "- run: pytest"},
        {"examples/next.config.js": ""},
        {"menu.js": "", "CMakeLists.txt": "", "redocly.yaml": "", "src/toc.json": "", "docs/protoc.yml": ""},
        {"SUMMARY.md": "What was done."},
        {"docs/deck/a.md": PAGE + "```\n{% note %}\n```\n`a [[b]]`\n## Fix a crash (#123)\n## GET /ships/{id}"},
        {"docs/deck/a.md": "---\nname: a\ndescription: b\n---\n" + PAGE},
    ],
)
def test_a_plain_repository_keeps_proof(write, files):
    write(DOCS | files)
    assert bases() == {Basis.PROOF}
    assert mendlink.check(offline=True).caveats == ()


def test_documents_for_the_forge_keep_proof_beside_a_site(write):
    names = ["README.md", "CONTRIBUTING.md", ".github/a.md", "packages/a/README.md"]
    write({"next.config.js": "", "docs/README.md": PAGE} | dict.fromkeys(names, PAGE))
    assert (bases(*names), bases("docs")) == ({Basis.PROOF}, {Basis.INFERENCE})


def test_an_anchor_in_a_page_of_the_site_is_inferred_from_anywhere(write):
    write({"README.md": "[a](docs/a.md#b) [b](docs#b)", "docs/.vuepress/a": "", "docs/a.md": "", "docs/README.md": ""})
    assert bases("README.md") == {Basis.INFERENCE}


def test_fix_withholds_inferences_unless_the_user_says_otherwise(write):
    write(DOCS | {"astro.config.mjs": "", "docs/deck/a.md": "[a](Guide.md)"})
    withheld = plan()
    assert (withheld["changes"], [left["candidates"] for left in withheld["left"]]) == ([], [["guide.md"]])
    assert len(plan("--include-unconfirmed")["changes"]) == len(plan("--project=repository")["changes"]) == 1


def test_the_report_has_one_caveat_even_if_nothing_fails(write):
    write({"a/astro.config.mjs": "", "a/a.md": "[a](a.md)", "b/gatsby-config.js": "", "b/b.md": "[b](b.md)"})
    assert mendlink.check(offline=True).caveats == (
        "mendlink has no rules for the generators in a (Astro: astro.config.mjs), b (Gatsby: gatsby-config.js),"
        " so verdicts on local links there are inferred; checking the built site settles them.",
    )


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(
    "mark",
    ["[#ebb]", "((#ebb))", "{#ebb}", "\\{#ebb\\}", "{/* #ebb */}", "{/*ebb*/}", "{% #ebb %}", ":id=ebb", "[[ebb]]"],
)
def test_an_id_that_a_heading_declares_is_not_broken(write, name, mark):
    write({name: f"## Ebb tide {mark}\n\n[a](#ebb) [b](#flood)", "README.md": f"[c]({name}#ebb)"})
    assert Scan().broken == ["#flood"]
    assert plan("--include-unconfirmed")["changes"] == []


@pytest.mark.parametrize(
    ("files", "basis"),
    [
        ({"a.html": "{% extends 'base' %}" + HTML}, Basis.INFERENCE),
        ({"a.html": "<title>{{title}}</title>" + HTML}, Basis.INFERENCE),
        ({"parts/footer.html": HTML}, Basis.INFERENCE),
        ({"gatsby-config.js": "", "src/a.css": "a { background: url(gone.png) }"}, Basis.INFERENCE),
        ({"a.html": "<pre>{% extends 'base' %}</pre>" + HTML, "netlify.toml": ""}, Basis.PROOF),
        ({"gatsby-config.js": "", "public/index.html": HTML}, Basis.PROOF),
        ({"astro.config.mjs": "", "dist/pages/a.html": HTML}, Basis.PROOF),
    ],
)
def test_html_is_a_built_site_unless_it_is_a_source(write, files, basis):
    write(files)
    assert (bases(), bases(project="site")) == ({basis}, {Basis.PROOF})


@pytest.mark.parametrize(
    ("files", "basis"),
    [
        ({"mkdocs.yml": "plugins: [search, redirects]", "netlify.toml": ""} | WORKFLOW, Basis.PROOF),
        ({"mkdocs.yml": "plugins: ["}, Basis.INFERENCE),
        ({"mkdocs.yml": "plugins: [ascii-slugs]"}, Basis.INFERENCE),
        ({"mkdocs.yml": "hooks: [a.py]", "a.py": "file.url = file.url.lower()"}, Basis.INFERENCE),
        ({"book.toml": "[book]\nsrc = 'docs'\n[preprocessor.wikilinks]"}, Basis.INFERENCE),
        ({"docusaurus.config.js": "export default {title: 'a', remarkPlugins: [remarkMath]}"}, Basis.PROOF),
        ({"docusaurus.config.js": "export default {title: 'a', remarkPlugins: [remarkSlug]}"}, Basis.INFERENCE),
        ({"hugo.toml": "contentDir = 'docs'\nmarkup.defaultMarkdownHandler = 'pandoc'"}, Basis.INFERENCE),
        ({"docs/conf.py": "project = 'a'\nextensions = ['myst_parser', 'sphinx_better_anchors']"}, Basis.INFERENCE),
        ({"docs/_config.yml": "plugins: [jekyll-redirect-from]"}, Basis.PROOF),
        ({"docs/_config.yml": "title: a", "docs/_plugins/a.rb": "page.data['permalink'] = b"}, Basis.INFERENCE),
        ({"docs/_config.yml": "title: a"} | WORKFLOW, Basis.INFERENCE),
    ],
)
def test_a_known_generator_gives_proof_unless_something_changes_its_rules(write, files, basis):
    make_checkout()
    write({"docs/a.md": "![a](/gone.png)"} | files)
    assert "Found " in Scan().notes
    assert bases() == {basis}


def test_a_generator_without_rules_is_named_first_and_last_with_what_is_not_read(write):
    write({"site/.eleventy.js": "", "site/a.njk": "", "site/b.njk": "", "site/c.liquid": "", "README.md": "# A"})
    write({"site/a.md": "{% include 'b' %}\n\nSee [[Tides]].\n\n```\n:::note\n```"})
    lines = CliRunner().invoke(cli, ["check", "--offline", "--no-cache"]).stdout.splitlines()
    assert lines[0] == lines[-1]
    assert "no rules for the generator in site (Eleventy: .eleventy.js)" in lines[0]
    assert lines[0].endswith("Not read there: 3 files (.njk, .liquid); the syntax [[, {%.")


def test_a_generator_is_named_although_none_of_its_pages_is_read(write):
    write({"gatsby-config.js": "", "src/pages/index.tsx": "", "README.md": "# A"})
    assert "(Gatsby: gatsby-config.js)" in Scan().notes
    assert "Gatsby" not in Scan(project="repository").notes
