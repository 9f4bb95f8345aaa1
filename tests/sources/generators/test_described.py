import pytest

import mendlink
from tests.support.documents import links
from tests.support.fixing import fix, text_of
from tests.support.repository import commit, git

RULES = """[generator]
pages = { docs = "/manual/", posts = "/blog/" }
assets = { static = "/img/" }
generated = ["/blog/tags/"]
"""
FILES = {
    "docs/deck/ropes.md": "## 2. Café",
    "docs/deck/README.md": "",
    "posts/a.md": "---\nslug: tides\n---\n",
    "static/logo.png": "",
}


def verdicts_of(**options):
    report = mendlink.check(offline=True, **options)
    return {found.written: link.verdict.value for link in report.links for found in link.occurrences}


def test_folders_are_published_at_their_paths(write):
    ok = ["/manual/deck/ropes/#2-café", "../deck/", "deck/ropes.md", "/blog/tides/", "/img/logo.png"]
    broken, unverified = ["/manual/ropes/", "/img/gone.png", "/manual/deck/ropes/#cafe"], ["/blog/tags/a/", "/shop/"]
    write(FILES | {"mendlink.toml": RULES, "docs/a.md": links(*ok, *broken, *unverified)})
    wanted = {"ok": ok, "broken": broken, "unverified": unverified}
    assert verdicts_of() == {link: verdict for verdict, each in wanted.items() for link in each}
    assert "The generator setting applies to docs, posts." in mendlink.check(offline=True).notes


@pytest.mark.parametrize(("style", "anchor"), [("github", "2-café"), ("mkdocs", "2-cafe"), ("vitepress", "_2-cafe")])
def test_heading_ids_and_the_ending_of_pages(write, style, anchor):
    write(FILES | {"docs/a.md": links(*(f"deck/ropes.html#{each}" for each in ("2-café", "2-cafe", "_2-cafe")))})
    found = verdicts_of(generator={"pages": {"docs": "/"}, "page_ending": ".html", "heading_ids": style})
    assert [link for link in found if found[link] == "ok"] == [f"deck/ropes.html#{anchor}"]


def test_it_overrules_a_config_and_its_folders_start_at_the_settings_file(write, monkeypatch, tmp_path):
    write(FILES | {"mendlink.toml": RULES, "mkdocs.yml": "site_name: x", "docs/a.md": links("/manual/ropes/")})
    monkeypatch.chdir(tmp_path / "docs")
    fix("--write")
    assert text_of("a.md") == links("/manual/deck/ropes/")


def test_since_reads_the_old_tree_by_the_same_rules(write):
    write(FILES | {"mendlink.toml": RULES, "docs/a.md": links("/manual/gone/", "/manual/deck/ropes/")})
    commit()
    git("rm", "docs/deck/ropes.md")
    report = mendlink.check(offline=True, since="HEAD")
    assert [link.occurrences[0].written for link in report.links if link.fails] == ["/manual/deck/ropes/"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("pages = { docs = 'manual' }", "'manual' must be a path in the site"),
        ("pages = 'docs'", "generator.pages: expected a table, got text"),
        ("assets = { docs = '/' }", "it needs pages"),
        ("pages = { docs = '/' }\nheading_ids = 'x'", "generator.heading_ids: unknown value 'x'; choose from github, "),
        ("page = { docs = '/' }", "did you mean 'pages'"),
        ("pages = { gone = '/' }", "gone: the generator setting names it, but there is no such folder"),
    ],
)
def test_a_mistake_is_named(write, rules, message):
    write(FILES | {"mendlink.toml": f"[generator]\n{rules}"})
    result = fix()
    assert (result.exit_code, message in result.output) == (2, True), result.output


@pytest.mark.parametrize("folder", ["docs", "static"])
def test_html_and_css_that_are_published_link_by_the_sites_addresses(write, folder):
    working = ["/manual/deck/", "../manual/deck/ropes/", "/manual/deck/ropes/#2-café", "/img/logo.png"]
    page = "".join(f'<a href="{link}">x</a>' for link in working)
    files = {
        f"{folder}/demo.html": page + '<a href="/manual/ropes/">x</a>',
        f"{folder}/a.css": "a{b:url(/img/logo.png)}",
    }
    write(FILES | files | {"mendlink.toml": RULES})
    assert verdicts_of() == dict.fromkeys(working, "ok") | {"/manual/ropes/": "broken"}
    fix("--write")
    assert text_of(f"{folder}/demo.html") == page + '<a href="/manual/deck/ropes/">x</a>'
    assert text_of(f"{folder}/a.css") == files[f"{folder}/a.css"]


def test_a_file_is_only_under_the_path_of_its_folder(write):
    ok = ["/manual/pic.png", "pic.png", "/manual/deck/ropes.md", "/deck/ropes.md", "/blog/a.md"]
    write(FILES | {"mendlink.toml": RULES, "docs/pic.png": "", "docs/a.md": links(*ok, "/pic.png")})
    assert verdicts_of() == dict.fromkeys(ok, "ok") | {"/pic.png": "unverified"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/manual/old/pic.png", "/manual/pic.png"),
        ("/img/old/harbour.png", "/img/harbour.png"),
        ("/manual/old/demo.html", "/manual/demo.html"),
        ("/manual/ropes.md", "/manual/deck/ropes.md"),
    ],
)
def test_a_mended_link_has_the_path_of_the_files_folder(write, old, new):
    write(dict.fromkeys(["docs/pic.png", "docs/demo.html", "static/harbour.png"], ""))
    write(FILES | {"mendlink.toml": RULES, "docs/a.md": links(old)})
    fix("--write")
    assert text_of("docs/a.md") == links(new)


@pytest.mark.parametrize(("path", "start"), [("docs/_layouts/a.html", ""), ("docs/deck/a.html", "{% include top %}")])
def test_a_template_among_the_pages_is_not_mended(write, path, start):
    text = f'{start}<link rel="stylesheet" href="harbour.css">'
    write(FILES | {"mendlink.toml": RULES, "docs/harbour.css": "", path: text})
    fix("--write")
    assert text_of(path) == text
