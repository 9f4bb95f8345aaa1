import random

from mendlink.extract.positions import Lines


def test_a_line_ends_at_lf_crlf_or_cr():
    lines = Lines("a\r\nb\rc\nd\x0ce")
    assert [lines.position(lines.text.index(each)) for each in "abcde"] == [(1, 1), (2, 1), (3, 1), (4, 1), (4, 3)]


def test_many_positions_at_once_are_those_of_each_offset():
    chance = random.Random(1)
    for _ in range(300):
        lines = Lines("".join(chance.choices("ab潮\r\n", k=20)))
        offsets = chance.choices(range(21), k=5)
        assert lines.positions(offsets) == {offset: lines.position(offset) for offset in offsets}
