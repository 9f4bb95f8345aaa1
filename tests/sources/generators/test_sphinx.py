from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.positions import Lines
from mendlink.sources.generators.sphinx.myst import extract_myst
from tests.support.documents import Scan

PROJECT = {"docs/conf.py": "project = 'x'\n", "docs/guide/use.rst": ".. _Ropes:\n\nAll about ropes\n===============\n"}
MYST = PROJECT | {"docs/conf.py": "extensions = ['myst_parser']\nmyst_heading_anchors = 2\n"}


def test_documents_and_labels_are_looked_up(write):
    roles = ":doc:`guide/use` :doc:`Use</guide/use/>` :doc:`gone` :ref:`ropes` :ref:`genindex` :ref:`Knots <lost>`"
    write(PROJECT | {"docs/index.rst": roles + "\n\n.. toctree::\n\n   self\n   guide/use.rst\n   Old <old>\n"})
    assert Scan().broken == ["gone", "lost", "old"]


def test_images_and_downloads_are_files_and_plain_links_are_addresses(write):
    text = ".. image:: /img/a.*\n.. image:: img/a.png\n\n"
    text += ":download:`../img/a.png` `a <use.html#all-about-ropes>`_ `b <use.rst>`_"
    write(PROJECT | {"docs/index.rst": "", "docs/guide/a.rst": text, "docs/img/a.png": ""})
    assert Scan().broken == ["img/a.png", "use.rst"]


def test_what_autodoc_or_intersphinx_may_know_is_unverified(write):
    write(PROJECT | {"docs/conf.py": "intersphinx_mapping = {'py': ('https://py.example', None)}"})
    write({"docs/index.rst": ":func:`os.stat` :ref:`far` :doc:`py:library/os` :doc:`gone`"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["os.stat", "far", "py:library/os"], ["gone"])


def test_labels_come_from_includes_docstrings_and_section_titles(write):
    conf = "extensions = ['sphinx.ext.autodoc']\nextensions.append('sphinx.ext.autosectionlabel')"
    write(PROJECT | {"docs/conf.py": conf, "NEWS.rst": ".. _news:\n\nText", "pkg/a.py": '"""\n.. _inner:\n"""'})
    write({"docs/index.rst": ".. include:: ../NEWS.rst\n\n:ref:`news` :ref:`All about ropes` :ref:`inner` :ref:`lost`"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["inner"], ["lost"])


def test_documents_that_a_build_writes_are_unverified(write):
    write(PROJECT | {"docs/conf.py": "extensions = ['autoapi.extension']", ".gitignore": "docs/made/\n"})
    write({"docs/index.rst": ".. toctree::\n\n   autoapi/index\n   made/a\n   gone\n"})
    assert Scan().broken == ["gone"]


def test_conf_py_is_not_run(write):
    write(PROJECT | {"docs/conf.py": "open('ran', 'w')\nlanguage = 'de'\nhtml_baseurl = 'https://d.example/'"})
    write({"docs/index.rst": ""})
    document = Scan().documents["docs/guide/use.rst"]
    assert (document.url, document.language) == ("https://d.example/guide/use.html", "de")
    assert not Path("ran").exists()


def test_myst_links_name_documents_labels_and_headings(write):
    links = (
        "[a](guide/use.rst) [b](guide/use) [c](ropes) [d](#ropes) [e](b.md#1-tea) [f](#knots) [g](b.md#milk) [h](c.md)"
    )
    write(MYST | {"docs/index.md": links, "docs/b.md": "(knots)=\n## 1. Tea"})
    assert Scan().broken == ["b.md#milk", "c.md"]


def test_myst_roles_and_directives(write):
    blocks = ["{doc}`a` {ref}`B <b>` ``{doc}`code` ``", "````{note}\n[c](c.md)\n```\n{doc}`code`\n```\n````"]
    blocks += ["```{toctree}\n:hidden:\nguide/use\nd\n```", ":::{figure} e.png\n:name: fig\n:::", "{ref}`fig`"]
    blocks += ["```{eval-rst}\n:doc:`f`\n```", "% [comment](no.md)", "```{code-block} md\n[code](no.md)\n```"]
    write(MYST | {"docs/index.md": "\n\n".join(blocks)})
    scan = Scan()
    assert scan.broken == ["a", "b", "c.md", "d", "e.png", "f"]
    assert [found.line for found, _ in scan.links if found.written in scan.broken] == [1, 1, 4, 13, 16, 23]


@given(
    st.lists(
        st.sampled_from(
            ["```", ":::", "{note}", "{toctree}", "{eval-rst}", "{doc}`a`", "[a](b)", "\n", "\r\n", "(a)=", ":name: x"]
        )
    )
)
def test_every_position_in_myst_is_in_the_text(pieces):
    text = "".join(pieces)
    content = extract_myst(text, "a.md")
    for found in [*content.occurrences, *(reference.occurrence for reference in content.references)]:
        assert Lines(text).offset(found.line, found.column) < len(text)


def test_an_inventory_is_assumed_where_settings_are_imported(write):
    write({"docs/conf.py": "from shared.conf import *", "docs/index.rst": ":ref:`far` :doc:`Title<py:os>` :doc:`gone`"})
    assert Scan().broken == ["gone"]


def test_a_myst_link_may_name_an_object(write):
    write(
        {"docs/conf.py": "extensions = ['myst_parser', 'sphinx.ext.autodoc']", "docs/index.md": "[](#Tide) [](#tide)"}
    )
    assert Scan().broken == ["#tide"]


def test_a_url_may_wrap_in_a_cell_of_a_grid_table(write):
    table = "+---+------------------+\n| a | `b <https://h.ex |\n|   | ample/c>`_       |\n+---+------------------+\n"
    write(PROJECT | {"docs/index.rst": table})
    assert Scan().web == ["https://h.example/c"]


INTERSPHINX = "project = 'Boat'\nintersphinx_mapping = {'py': ('https://py.example', None)}"


def test_a_label_that_is_evidently_the_projects_own_is_broken_despite_intersphinx(write):
    labels = ["mooring-lines", "anchor-chain-care", "release-1.2.30", "faqs", "boat-a", "boat-b", "boat-c"]
    own = ["moring-lines", "mooring-lines-old", "anchor-chain", "boat-hull", "guide/use:Knots"]
    foreign = ["faq", "release-1.2.31", "event-loop", "py:mooring-lines"]
    text = "".join(f".. _{label}:\n\nText\n\n" for label in labels) + " ".join(f":ref:`{x}`" for x in own + foreign)
    write(PROJECT | {"docs/conf.py": INTERSPHINX, "docs/index.rst": text})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (own, foreign)


def test_settings_that_come_from_a_package_may_name_other_projects(write):
    write(PROJECT | {"docs/conf.py": "globals().update(shared.config())", "docs/index.rst": ":ref:`sister:news`"})
    assert Scan().unverified == ["sister:news"]


def test_the_linked_copy_of_a_changelog_is_unverified(write):
    text = ".. include:: ../NEWS (links).rst\n\n.. include:: ../OLD.rst\n"
    write(PROJECT | {"docs/conf.py": "extensions = ['rst.linker']", "docs/index.rst": text})
    assert Scan().broken == ["../OLD.rst"]
