"""What holds for every format."""

import re

import pytest

from mendlink.model import Reason
from mendlink.report.formats import FORMATS, renderer
from tests.support.reports import HOSTILE, link, report, saying, varied

FOR_PEOPLE = ["markdown", "html", "junit", "sarif", "github"]


def rendered(name, found, everything=False):
    return "".join(renderer(name)(found, everything=everything))


@pytest.mark.parametrize("name", FORMATS)
def test_fine_links_are_listed_only_on_request(name):
    assert "h.test/two" in rendered(name, varied())
    assert "h.test/fine" not in rendered(name, varied())
    assert "h.test/fine" in rendered(name, varied(), everything=True)


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_all_that_the_run_has_to_say_is_told(name):
    text = rendered(name, varied(interrupted=True))
    for words in "as a repository", "not UTF-8", "h.test/orphan", "stopped early", "baseline", "h.test/2", "/moved":
        assert words in text


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_a_local_target_is_named_without_this_machines_folders(name, tmp_path):
    text = rendered(name, report(link((tmp_path / "docs/née.md").as_uri() + "#x", Reason.MISSING_ANCHOR)))
    assert "docs/née.md#x" in text
    assert tmp_path.name not in text


@pytest.mark.parametrize("name", ["csv", *FOR_PEOPLE])
def test_no_control_character_gets_through(name):
    text = rendered(name, saying("".join(HOSTILE).replace("\ud800", "\udc80")))
    assert not re.search("[\x00-\x09\x0b\x0c\x0e-\x1f\ud800-\udfff]", text)
