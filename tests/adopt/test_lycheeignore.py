import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.adopt import lycheeignore
from mendlink.adopt.rust_regex import translate
from mendlink.model import MendlinkError


def test_utf_16_as_powershell_writes_it_is_read():
    Path(".lycheeignore").write_text("café\n", encoding="utf-16")
    assert lycheeignore.patterns() == ("café",)


def test_without_the_file_nothing_is_ignored():
    assert lycheeignore.patterns() == ()


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("", "\r"), ("\ufeff", "\r\n")])
def test_comments_and_empty_lines_are_skipped(write, start, end):
    write({".lycheeignore": start + end.join([r"a\.test", "", "  ", "  # why", "b.test/#top", ""])})
    assert lycheeignore.patterns() == (r"a\.test", "b.test/#top")


@pytest.mark.parametrize(
    ("rust", "hit", "miss"),
    [
        (r"\.pdf\z", "a.pdf", "a.pdf?x"),
        (r"(?<host.name>a+)b", "aab", "b"),
        (r"/[[:digit:][:upper:]]+$", "/4A", "/4a"),
        (r"/[a-c[x-z]]$", "/y", "/m"),
        (r"/[^]/]$", "/a", "/]"),
        (r"/[|)(]$", "/)", "/a"),
        (r"/\p{Lu}\pN\P{L}", "/A1-", "/A1b"),
        (r"\x{41}\u{2e}", "A.", "Ab"),
        (r"a(?i)b|c", "C", "AB"),
        (r"((?i)a)b", "Ab", "AB"),
        (r"(?i)a(?-i)b", "Ab", "AB"),
        (r"(?U)a+(?i:b)", "aB", "AB"),
        (r"\<cat\b{end}", "/cat/", "/cats"),
        (r"xn--a\/\[", "xn--a/[", "xn-a/["),
    ],
)
def test_rusts_syntax_keeps_its_meaning(write, rust, hit, miss):
    write({".lycheeignore": rust})
    (pattern,) = lycheeignore.patterns()
    combined = re.compile(f"^never$|{pattern}")
    assert combined.search(hit)
    assert not combined.search(miss)


@pytest.mark.parametrize(
    "line", ["*.example.com", "(a", "a)", "[a", "[a-z&&[^x]]", r"\p{Greek}", "a{99999999999}", "\\"]
)
def test_a_bad_line_is_named(write, line):
    write({".lycheeignore": f"fine\n\n{line}\n"})
    with pytest.raises(MendlinkError, match=r"\.lycheeignore:3: cannot use"):
        lycheeignore.patterns()


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"caf\xe9", "not UTF-8"), (b"a\n" * 600_000, "at most 1 MB")],
    ids=["latin-1", "huge"],
)
def test_a_bad_file_is_refused(write, content, message):
    write({".lycheeignore": content})
    with pytest.raises(MendlinkError, match=message):
        lycheeignore.patterns()


@given(st.lists(st.sampled_from([*"ab.*+?|()^$", "[ab]", "[^a]", r"\.", r"\(", "(?:"])).map("".join), st.text("ab.("))
def test_the_syntax_that_both_share_is_left_as_it_is(pattern, text):
    with contextlib.suppress(re.error):
        expected = re.findall(pattern, text)
        assert re.findall(translate(pattern), text) == expected
