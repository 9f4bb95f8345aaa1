import pytest

from mendlink.model import Basis, Reason
from tests.support.documents import Scan, make_checkout

USE = "Read [the fees][fee-table].\n"
DEFINITION = "\n[fee-table]: https://h.example/\n"


def test_an_undefined_label_is_an_inferred_failure(write):
    write({"a.md": USE})
    finding = Scan().targets["[the fees][fee-table]"].finding
    assert (finding.reason, finding.basis) == (Reason.UNDEFINED_REFERENCE, Basis.INFERENCE)


def test_a_definition_that_markdown_takes_for_text_is_pointed_out(write):
    write({"a.md": USE + DEFINITION.lstrip()})
    assert "empty line" in Scan().targets["[the fees][fee-table]"].finding.detail


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": "See [`Vec`][] and [it][pkg.Class]."},
        {"a.md": USE + "\n{% include links.md %}"},
        {"a.Rmd": USE},
        {"docs/a.md": USE, "docs/.vitepress/config.js": ""},
    ],
)
def test_a_label_that_a_build_may_define_is_unverified(write, files):
    make_checkout()
    write(files)
    found = Scan()
    assert found.unverified
    assert not found.broken


@pytest.mark.parametrize(
    "files",
    [
        {"mkdocs.yml": "site_name: a\nplugins: [mkdocstrings]", "docs/index.md": USE},
        {"mkdocs.yml": "site_name: a", "docs/index.md": USE + '\n--8<-- "links.txt"', "links.txt": DEFINITION},
        {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)\n- [Draft]()", "src/a.md": "{{#include b.md}}\n" + DEFINITION}
        | {"src/b.md": USE},
        {".github/pull_request_template.md": "Closes [the issue]()"},
    ],
)
def test_what_a_generator_or_a_writer_fills_in_is_not_reported(write, files):
    write(files)
    found = Scan()
    assert found.broken + found.unverified == []


@pytest.mark.parametrize(
    "config", [{}, {"mkdocs.yml": "site_name: a"}, {"docs/conf.py": "extensions = ['myst_parser']"}]
)
def test_links_without_a_destination_are_broken_under_known_rules(write, config):
    write({"docs/index.md": USE + "[Tides]()", **config})
    assert Scan().broken == ["[the fees][fee-table]", ""]
