import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.readers.rst import extract_rst
from tests.support.documents import pointed_at, written

H = "https://h.example"


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (f"`a\nb <{H}/long/\npath>`_, `<c.rst>`__ and {H}/d.", [f"{H}/long/path", "c.rst", f"{H}/d"]),
        (f".. _a: {H}/a\n.. _`b: c`:\n   {H}/b\n.. __: {H}/c\n__ {H}/d", [f"{H}/{name}" for name in "abcd"]),
        ("`Write <me@h.example>`_", ["mailto:me@h.example"]),
        ("`a <alias_>`_\n\n.. _b: alias_\n.. _label:", []),
        (
            f".. |a| image:: a.svg\n   :alt: A\n   :target: {H}/a\n\n.. figure:: b.png\n\n   {H}/c",
            ["a.svg", f"{H}/a", "b.png", f"{H}/c"],
        ),
        (f"``{H}/no`` `{H}/no` :samp:`{H}/no` \\{H}/no", []),
        (f"Run::\n\n   curl {H}/no\n\n{H}/a", [f"{H}/a"]),
        (f"- Run::\n\n    {H}/no\n\n  {H}/a", [f"{H}/a"]),
        (f".. code-block:: sh\n\n   {H}/no\n\n.. a comment\n   {H}/no\n\n>>> get('{H}/no')", []),
        (f".. note:: {H}/a\n\n   .. unknown::\n\n      {H}/b\n\n.. [1] {H}/c", [f"{H}/{name}" for name in "abc"]),
        (f".. raw:: html\n   :url: {H}/no\n\n.. include:: /etc/hostname", []),
        (f".. mendlink: ignore-next-line\n\n{H}/no\n{H}/a", [f"{H}/a"]),
    ],
)
def test_links_are_found_outside_code_and_comments(text, links):
    assert written(extract_rst(text, "a.rst")) == links
    assert written(extract_rst(text.replace("\n", "\r\n"), "a.rst")) == links


def test_sphinx_gets_roles_labels_and_toctrees():
    content = extract_rst(
        ".. _ropes:\n\n=====\nRopes\n=====\n\n:date: 2008-06-01\n\n:ref:`Knots <knots>`\n\n"
        ".. toctree::\n   :maxdepth: 1\n\n   Use <use>\n",
        "a.rst",
    )
    assert [(one.role, one.occurrence.written, one.occurrence.line) for one in content.references] == [
        ("ref", "knots", 9),
        ("toctree", "use", 14),
    ]
    assert (content.labels, content.title, content.date.year) == (["ropes"], "Ropes", 2008)


PIECES = [
    H,
    "`a <b>`_",
    ".. _a: b",
    ".. image:: c",
    ":target: d",
    "::",
    "\n",
    "\r\n",
    "  ",
    "\t",
    "é ",
    "``",
    "===",
    "- ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_every_position_is_the_start_of_a_link(pieces):
    text = "".join(pieces)
    assert set(pointed_at(text, extract_rst(text, "a.rst"))) <= set("h`.:")
