import pytest

from mendlink.extract.splices import Splice, SplicedText, apply_splices


def test_text_and_bytes_are_spliced_alike():
    assert apply_splices("abcdef", [Splice(1, 2, "XY"), Splice(4, 4, "-")]) == "aXYcd-ef"
    assert apply_splices(b"abcdef", [Splice(2, 3, b"")], 1, 5) == b"bde"


def test_overlapping_splices_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        apply_splices("abcdef", [Splice(1, 3, ""), Splice(2, 4, "")])


def test_offsets_map_both_ways():
    spliced = SplicedText("a&amp;bc", [Splice(1, 6, "and")])
    assert [spliced.origin(offset) for offset in range(7)] == [0, 1, 1, 1, 6, 7, 8]
    assert [spliced.offset_of(origin) for origin in (0, 1, 6, 7)] == [0, 1, 4, 5]
