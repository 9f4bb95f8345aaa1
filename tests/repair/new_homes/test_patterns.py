import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.repair.new_homes.patterns import pattern_of

paths = st.lists(st.sampled_from(["a", "B_c", "b-c", "2015", "", "index.html", "x.php"]), max_size=4).map("/".join)


@pytest.mark.parametrize(
    ("old", "new", "sibling", "expected"),
    [
        ("/docs/a/b.html", "/guide/a/b/", "/docs/c.html", "/guide/c/"),
        ("/wiki/Neap_Tides", "/neap-tides", "/wiki/Old_Ropes", "/old-ropes"),
        ("/2015/03/a/", "/blog/a/", "/2009/11/b/", "/blog/b/"),
        ("/docs/a", "/guide/a", "/other/b", None),
        ("/docs/a.html", "/guide/a", "/docs/b.pdf", None),
    ],
)
def test_a_move_is_applied_to_siblings(old, new, sibling, expected):
    assert pattern_of(f"http://a{old}", f"https://b{new}").apply(f"http://a{sibling}") == (
        expected and f"https://b{expected}"
    )


@given(paths, paths)
def test_a_pattern_explains_the_move_that_it_was_learned_from(old, new):
    old, new = f"http://a/{old}", f"http://b/{new}"
    pattern = pattern_of(old, new)
    assert pattern is None or pattern.apply(old) == new
