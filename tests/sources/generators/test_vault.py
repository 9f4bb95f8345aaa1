import random

import pytest

from tests.support.documents import Scan, make_checkout
from tests.support.fixing import fix, plan, text_of
from tests.support.repository import commit, git

OBSIDIAN = {".obsidian/app.json": "{}"}
FOAM = {".vscode/settings.json": '{"foam.edit.linkReferenceDefinitions": "off"}'}
NOTE = {"sea/Low tide.md": "## When: `noon`?\n### At_sea _now_\nThe water falls. ^ebb\n"}


@pytest.mark.parametrize("vault", [OBSIDIAN, FOAM])
def test_a_wikilink_finds_a_file_by_the_end_of_its_path_in_any_case(write, vault):
    links = "[[low tide]] [[sea/Low tide.md|a]] [[/sea/Low tide]] [[../sea/Low tide]] ![[boat.png|9]] [[Cafe\u0301]]"
    write(
        vault | NOTE | {"x/a.md": f"{links} [[ea/Low tide]] [[boat]] [[./Low tide]]", "y/boat.png": "", "Café.md": ""}
    )
    assert Scan().broken == ["ea/Low tide", "boat", "./Low tide"]


def test_headings_are_found_by_their_words_and_blocks_by_their_id(write):
    fine = ["When noon", "when: `noon`?", "When noon#At_sea _now_", "^ebb"]
    broken = ["When-noon", "Gone#When noon", "^flow", "ebb"]
    write(OBSIDIAN | NOTE | {"a.md": " ".join(f"[[Low tide#{anchor}]]" for anchor in fine + broken)})
    assert Scan().broken == [f"Low tide#{anchor}" for anchor in broken]


def test_what_is_no_link_is_not_read(write):
    text = """`[[a]]` <code>[[b]]</code> \\[[c]] %% [[d]] %% <!-- [[e]] --> $x[[f]]$ [[1, 2]] [[ -f g ]] [[{{date}}]]

    [[indented]]

[[1]](https://a.test/) | [[h\\|text]] |
"""
    write(OBSIDIAN | {"a.md": text, ".obsidian/templates.json": '{"folder": "T"}', "T/day.md": "[[blank]]"})
    scan = Scan()
    assert ([found.written for found, _ in scan.links], scan.broken) == (["https://a.test/", "h"], ["h"])


def test_links_in_properties_are_read_and_an_alias_is_unverified(write):
    write(OBSIDIAN | {"a.md": '---\naliases: [Ebb]\nsee: "[[Gone]]"\n---\n[[Ebb]]'})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["Gone"], ["Ebb"])


@pytest.mark.parametrize(("vault", "broken"), [(OBSIDIAN, []), (FOAM, ["Low%20tide.md#When%20noon"])])
def test_a_markdown_link_may_be_written_for_github_and_in_obsidian_by_name(write, vault, broken):
    links = "[a](sea/) [b](sea/Low%20tide.md#when-noon) [c](sea/Low%20tide) [d](Low%20tide.md#When%20noon)"
    write(vault | NOTE | {"a.md": links})
    assert Scan().broken == broken


def test_foam_follows_definitions_and_finds_a_folder_s_index(write):
    write(
        FOAM | {"a.md": "[[deck]] [[ropes]] [[oars]]\n\n[ropes]: deck/index.md\n[oars]: oars.md", "deck/index.md": ""}
    )
    assert Scan().broken == ["oars.md"]


def test_a_file_that_git_ignores_is_unverified(write):
    write({".obsidian/app.json": '{"attachmentFolderPath": "files"}', ".gitignore": "files/", "a.md": "![[a.png]]"})
    assert Scan().unverified == ["a.png"]


def test_a_generator_s_rules_come_before_those_of_a_vault_in_its_sources(write):
    write({"mkdocs.yml": "site_name: x", "docs/.obsidian/app.json": "{}", "docs/a.md": "[a](../b/)", "docs/b.md": ""})
    assert (Scan().ok, "Wikilinks" in Scan().notes) == (["../b/"], False)
    write({"docs/b.md": "[[a]]"})
    assert "Wikilinks in docs were not read, because the rules of MkDocs apply there" in Scan().notes


@pytest.mark.parametrize("project", ["obsidian", "foam"])
def test_the_project_setting_makes_a_vault_of_a_folder_without_settings(write, project):
    write({".vscode/settings.json": "{}", "notes/a.md": "[[a]] [[b]]"})
    assert (Scan("notes").broken, Scan("notes", project=project).broken) == ([], ["b"])


@pytest.mark.parametrize(
    ("link", "mended"),
    [
        ("[[low-tide#^ebb|a]]", "[[Low tide#^ebb|a]]"),
        ("| [[Low tide#When-noon\\|a]] |", "| [[Low tide#When noon?\\|a]] |"),
        ("![[old/Low tide]]", "![[sea/Low tide]]"),
        ("[[Sprinng tides]]", "[[Spring tides]]"),
        ("[a](sea/Low%20tide.md#whennoon)", "[a](sea/Low%20tide.md#when-noon)"),
        ('---\nsee: "[[low-tide]]"\n---\n', '---\nsee: "[[Low tide]]"\n---\n'),
    ],
)
def test_a_wikilink_stays_a_wikilink(write, link, mended):
    write(OBSIDIAN | NOTE | {"a.md": link, "moon/Spring tides.md": ""})
    fix("--write")
    assert text_of("a.md") == mended


def test_a_note_that_is_yet_to_be_written_is_not_taken_for_a_similar_one(write):
    write(OBSIDIAN | {"a.md": "[[Australia]]", "Australian.md": ""})
    assert [left["candidates"] for left in plan()["left"]] == [["Australian"]]


def test_git_shows_that_a_note_was_renamed(write):
    write(OBSIDIAN | NOTE | {"a.md": "[[low tide#^ebb]]", "deck/Ebb.md": ""})
    commit()
    git("mv", "sea/Low tide.md", "sea/Ebb.md")
    commit()
    fix("--write")
    assert text_of("a.md") == "[[sea/Ebb#^ebb]]"


@pytest.mark.parametrize("seed", range(10))
def test_fix_changes_nothing_but_names_whatever_surrounds_them(write, seed):
    pieces = [
        "[[low-tide]]",
        "![[low-tide|é]]",
        "[[",
        "]]",
        "[",
        "]",
        "(",
        ")",
        "`",
        "|",
        "\\",
        "%%",
        "\r\n",
        "\n\n",
        "# ",
    ]
    text = "".join(random.Random(seed).choices(pieces, [6, 6, *[1] * 13], k=40))
    write(OBSIDIAN | NOTE | {"a.md": text})
    fix("--write")
    assert text_of("a.md").replace("Low tide", "low-tide") == text


def test_a_link_that_climbs_too_far_stops_at_the_top_of_the_vault(write):
    make_checkout()
    write(OBSIDIAN | {"x/a.md": "![a](../../img/a.png) ![b](../../img/b.png) [c](../../../issues)", "img/a.png": ""})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["../../img/b.png"], ["../../../issues"])
