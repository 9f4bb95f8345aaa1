import pytest

from tests.support.documents import Scan, make_checkout
from tests.support.fixing import fix, plan, text_of

ROOT, DECK = "docs/modules/ROOT/", "docs/modules/deck/"
INDEX = ROOT + "pages/index.adoc"


@pytest.fixture(autouse=True)
def component(write):
    make_checkout()
    write({"docs/antora.yml": "name: tides\nversion: '2.0'\n", ROOT + "images/logo.svg": "<svg/>"})
    write(
        {ROOT + "pages/guide/use.adoc": "= Use\n\n== Low tide", DECK + "pages/knots.adoc": "= Knots\n\n[#ropes]\n== R"}
    )


def xrefs(*targets):
    return "= Home\n\n" + " ".join(f"xref:{target}[]" for target in targets)


def test_resource_ids(write):
    right = ["guide/use.adoc#_low_tide", "./guide/use.adoc", "deck:knots.adoc#ropes", "tides::index.adoc"]
    right += ["2.0@tides:deck:knots.adoc", "deck:attachment$a.pdf", "guide/use#"]
    wrong = ["knots.adoc", "use.adoc", "deck:knots.adoc#_r", "_hidden.adoc", "tides:index.adoc", "attachment$a.pdf"]
    write({INDEX: xrefs(*right, *wrong), DECK + "attachments/a.pdf": "", ROOT + "pages/_hidden.adoc": ""})
    scan = Scan()
    assert (scan.ok, scan.broken) == (right, wrong)
    assert "Found Antora (docs/antora.yml)" in scan.notes


def test_what_is_not_in_the_checkout_is_unverified(write):
    elsewhere = ["1.0@guide/use.adoc", "sails::index.adoc", "cabin:index.adoc", "{unset}.adoc"]
    write({INDEX: xrefs(*elsewhere, "boats::index.adoc#hull", "boats::gone.adoc")})
    write({"boats/antora.yml": "name: boats\nversion: ~", "boats/modules/ROOT/pages/index.adoc": "[#hull]\n== H"})
    scan = Scan("docs")
    assert (scan.unverified, scan.ok, scan.broken) == (elsewhere, ["boats::index.adoc#hull"], ["boats::gone.adoc"])


def test_a_missing_module_is_broken_if_the_playbook_has_only_this_checkout(write):
    write(
        {INDEX: xrefs("cabin:index.adoc"), "antora-playbook.yml": "content:\n  sources: [{url: ., start_path: docs}]"}
    )
    assert Scan().broken == ["cabin:index.adoc"]


def test_page_aliases(write):
    write({INDEX: xrefs("old.adoc#_ebb", "deck:older.adoc", "old.adoc#_flood")})
    write({ROOT + "pages/new.adoc": "= New\n:page-aliases: old.adoc, \\\n  deck:older.adoc\n\n== Ebb"})
    assert Scan().broken == ["old.adoc#_flood"]


def test_nav_files(write):
    write({"docs/antora.yml": "name: tides\nnav:\n- modules/deck/nav.adoc\n- modules/deck/gone.adoc\n"})
    write({DECK + "nav.adoc": "* xref:knots.adoc[]\n* xref:guide/use.adoc[]"})
    assert Scan().broken == ["guide/use.adoc", "modules/deck/gone.adoc"]


def test_attributes_of_the_playbook_win_unless_they_are_soft(write):
    attributes = "asciidoc:\n  attributes:\n    "
    write({"site.yml": "content: {sources: []}\n" + attributes + "{idprefix: '', idseparator: '-', a: one, b: one@}"})
    write({"docs/antora.yml": "name: tides\n" + attributes + "{a: two, b: two, c: two@}"})
    page = (
        ":b: three\n:c: three\n\nhttps://h.example/{a}/{b}/{c}[] xref:guide/use.adoc#low-tide[] <<guide/use#_low_tide>>"
    )
    write({INDEX: page})
    scan = Scan()
    assert (scan.web, scan.broken) == (["https://h.example/one/two/three"], ["guide/use#_low_tide"])


def test_ids_in_another_style_are_unverified_if_most_links_use_it(write):
    write({INDEX: xrefs("guide/use.adoc#low-tide", "guide/use.adoc#high-tide")})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["guide/use.adoc#low-tide"], ["guide/use.adoc#high-tide"])


def test_links_in_a_partial_start_from_the_page_but_includes_from_the_partial(write):
    partial = "xref:guide/use.adoc[] <<{part}-a>> xref:knots.adoc[]\n\ninclude::partial$b.adoc[tag=b]"
    write({INDEX: ":part: x\n\ninclude::deck:partial$a.adoc[]\n\n<<left-out>>", DECK + "partials/a.adoc": partial})
    write({DECK + "partials/b.adoc": "[#left-out]\nxref:gone.adoc[]\n// tag::b[]\n[id={part}-a]\ntext\n// end::b[]"})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["left-out", "knots.adoc"], ["gone.adoc"])


def test_a_link_that_works_in_another_page_is_not_mended(write):
    write({INDEX: "include::deck:partial$a.adoc[]", DECK + "pages/b.adoc": "include::partial$a.adoc[]"})
    write({DECK + "partials/a.adoc": "xref:knots.adoc[]"})
    finding = Scan().targets["knots.adoc"].finding
    assert (finding.basis, "pages/index.adoc includes it" in finding.detail) == ("inference", True)
    assert plan()["changes"] == []


def test_a_link_macro_is_left_to_the_browser(write):
    page = "link:guide/use.html#_low_tide[] link:{attachmentsdir}/a.pdf[] link:guide/use.adoc[] link:gone.html[]"
    write({INDEX: page + " link:api/index.html[] link:/blog/[]", ROOT + "assets/attachments/a.pdf": ""})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["guide/use.adoc", "gone.html"], ["api/index.html", "/blog/"])


def test_the_collector_may_add_files(write):
    write({"docs/antora.yml": "name: tides\next: {collector: {scan: {dir: build}}}"})
    write({INDEX: xrefs("attachment$api/index.html", "api/boat.adoc", "gide/use.adoc", "guide/gone.adoc")})
    assert Scan().broken == ["gide/use.adoc", "guide/gone.adoc"]


def test_a_broken_descriptor_is_named(write):
    write({"docs/antora.yml": "name: [", INDEX: xrefs("guide/use.adoc", "gone.adoc")})
    scan = Scan()
    assert [problem.source for problem in scan.problems] == ["docs/antora.yml"]
    assert (scan.ok, scan.broken) == (["guide/use.adoc"], ["gone.adoc"])


def test_fix_writes_resource_ids(write):
    page = (
        "= Home\n\n== High water\n\nxref:{}[a] xref:{}[] xref:{}[] <<{},b>> image:{}[]\n\n----\ninclude::{}[]\n----\n"
    )
    old = ["knots.adoc#ropes", "use.adoc", "tides:ROOT:Guide/use.adoc", "_high_Water", "Logo.svg", "example$boat.py"]
    write({INDEX: page.format(*old), DECK + "examples/boat.py": ""})
    fix("--write")
    new = ["deck:knots.adoc#ropes", "guide/use.adoc", "tides:ROOT:guide/use.adoc", "_high_water", "logo.svg"]
    assert text_of(INDEX) == page.format(*new, "deck:example$boat.py")


def test_a_mistyped_module_is_broken(write):
    write({INDEX: xrefs("Deck:knots.adoc", "cabin:knots.adoc")})
    assert Scan().broken == ["Deck:knots.adoc"]


def test_a_link_is_not_mended_into_another_module_if_its_own_has_such_a_page(write):
    write({INDEX: xrefs("deck:sails.adoc"), DECK + "pages/gear/sails.adoc": "", ROOT + "pages/sails/index.adoc": ""})
    fix("--write")
    assert text_of(INDEX) == xrefs("deck:gear/sails.adoc")


def test_the_ids_of_tabs_are_unverified(write):
    write({INDEX: "[tabs#build]\n====\nMaven::\n+\ntext\n====\n\n<<build_maven>> <<_tabs_1>> <<build_ant>>"})
    assert Scan().broken == ["build_ant"]
