import json

import pytest

from tests.support.documents import Scan, links, verdicts
from tests.support.fixing import fix, text_of


def config(**more):
    return {"docs.json": json.dumps({"theme": "mint", "navigation": {}, **more})}


def test_pages_folders_files_and_redirects(write):
    write(config(redirects=[{"source": "/old/:slug*", "destination": "/deck/:slug*"}]))
    write({"deck/ropes.mdx": "", "sea/index.md": "", "logo.png": "", "draft.mdx": "", ".mintignore": "draft.mdx"})
    write({"snippets/b.mdx": ""})
    ok = ["/deck/ropes", "./ropes", "/deck", "/sea", "/sea/index", "/old/ropes", "!/logo.png", "!../logo.png"]
    verdicts(
        write, "deck/a.mdx", ok, ["/ropes", "/old/gone", "/draft", "/snippets/b", "!/gone.png"], ["deck/ropes", "ropes"]
    )


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [("Use a.b (new)", "use-a-b-new"), ("What's in/out?", "what’s-in/out"), ("A\n## A", "a-2"), ("A {#b}", "b")],
)
def test_the_id_of_a_heading(write, heading, anchor):
    write(config())
    verdicts(write, "a.mdx", [f"#{anchor}"], ["#other"], start=f"## {heading}\n\n")


def test_snippets_bring_headings_and_components_and_specifications_bring_doubt(write):
    write(config(navigation={"tabs": [{"tab": "API", "openapi": "api.json"}]}) | {"snippets/b.mdx": "## Ebb"})
    start = "import B from '/snippets/b.mdx'\n\n<B/>\n\n<Accordion title=\"Low tide\">x</Accordion>\n\n"
    verdicts(write, "a.mdx", ["#ebb"], ["#flood"], ["#low-tide", "/api-reference/fish/list"], start=start)


def test_the_navigation_is_checked_and_mended_in_the_file_that_has_it(write):
    groups = '[{"group": "A", "pages": ["a", "ropes", "GET /fish", {"group": "B", "pages": ["gone"]}]}]'
    write(
        config(navigation={"groups": {"$ref": "./menu.json"}})
        | {"menu.json": groups, "a.mdx": "", "deck/ropes.mdx": ""}
    )
    assert (Scan().ok, Scan().broken) == (["a"], ["ropes", "gone"])
    fix("--write")
    assert text_of("menu.json") == groups.replace('"ropes"', '"deck/ropes"')


def test_another_programs_docs_json_is_not_taken_for_it(write):
    write({"docs.json": '{"functions": []}', "a.md": "[a](b.md)", "b.md": ""})
    assert "Mintlify" not in Scan().notes


def test_a_relative_link_is_mended_as_one_from_the_root(write):
    write(config() | {"deck/ropes.mdx": "", "deck/a.mdx": links("../wiki/ropes")})
    fix("--write")
    assert text_of("deck/a.mdx") == links("/deck/ropes")
