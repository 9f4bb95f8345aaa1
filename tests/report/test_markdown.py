from html.parser import HTMLParser

import cmarkgfm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.report.markdown import render
from mendlink.report.text import printable
from tests.support.reports import HOSTILE, report, saying, varied


class Rendered(HTMLParser):
    """A report as GitHub's parser draws it, with raw HTML let through."""

    def __init__(self, found):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        source = "".join(render(found, everything=False))
        self.feed(cmarkgfm.github_flavored_markdown_to_html(source, cmarkgfm.Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        if tag == "a":
            self.addresses.append(dict(attrs)["href"])
        elif tag != "code":
            self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_causes_are_tabled_and_each_link_has_its_places():
    page = Rendered(varied())
    assert page.text.startswith("3 links fail")
    assert page.tags.count("tr") == 4  # The excused link is only counted.
    assert page.addresses[:3] == ["https://h.test/one", "https://h.test/two", "https://h.test/busy"]
    for words in "docs/a.md:3:9 “the guide”", "docs/b c.md:7:1", "301 https://h.test/moved", "80 ms":
        assert words in page.text


def test_a_clean_run_says_so():
    assert Rendered(report()).tags == ["h1", "p"]


def assert_stays_text(text):
    page = Rendered(saying(text))
    assert page.tags == Rendered(saying("plain words")).tags
    assert all(address.startswith("https://h.test/") for address in page.addresses)
    assert " ".join(printable(text).split()) in page.text


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_markup_stays_text(text):
    assert_stays_text(text)


@given(st.text("ab1 \n`*_[]()<>&#!|\\-+=.:~@;", min_size=1).filter(lambda text: text.strip()))
def test_any_punctuation_stays_text(text):
    assert_stays_text(text)
