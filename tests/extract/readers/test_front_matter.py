import random

import yaml

from mendlink.extract.readers.front_matter import read_front_matter, simplified

KEYS = ["title", "sidebar_position", "a-b", "on", "No", "null", "y", "größe"]
PIECES = ["Tides", "yes", "Off", "NULL", "n", "0", "12", "012", "1_000", "1.5", "2020-01-02", "潮", "²", "e3", "😀"]
PIECES += [" ", " ", "  ", "\t", "\xa0", "\x85", "\u2028", "\ufeff", "\x7f", "\r", "\n  ", *"\"'\\:#-,[]{}&*!|>%@`~=<"]


def test_simple_entries_are_read_as_the_yaml_parser_reads_them():
    chance = random.Random(1)
    for _ in range(3000):
        values = ("".join(chance.choices(PIECES, k=chance.randint(0, 3))) for _ in range(chance.randint(1, 2)))
        shape = chance.choice(["{}: {}\n", "{}: Word{}\n", '{}: "{}"\n', "{}:  {} \r\n"])
        block = "".join(shape.format(chance.choice(KEYS), value) for value in values)
        front = read_front_matter(f"---\n{block}---\n")
        try:
            assert front.values == simplified(yaml.load(block, yaml.CSafeLoader)), block
        except yaml.YAMLError:
            assert front.problem, block
