import random
from collections import Counter

from mendlink.suggest.name_indexes import TypoIndex, WordIndex
from mendlink.suggest.names import is_typo_of, overlap


def test_every_typo_is_near_and_few_other_names_are():
    chance = random.Random(1)
    names = ["".join(chance.choices("aabbcB-1é", k=chance.randint(4, 7))) for _ in range(400)]
    index, typos = TypoIndex(names), 0
    for name in names[:60]:
        written = name[:2] + chance.choice(["", "z" + name[2], name[2] * 2]) + name[3:]
        meant = [number for number, other in enumerate(names) if is_typo_of(written, other, 4)]
        assert set(meant) <= set(index.near(written))
        assert len(index.near(written)) < len(names) / 3
        typos += len(meant)
    assert typos > 10


def test_names_are_ranked_as_by_comparing_each():
    chance = random.Random(2)
    meanings = [frozenset(chance.choices("abcdefgh", k=chance.randint(0, 5))) for _ in range(100)]
    index = WordIndex(meanings)
    for wanted in (frozenset(chance.choices("abcdefghxy", k=size % 6)) for size in range(60)):
        scores = [(n, overlap(wanted, each)) for n, each in enumerate(meanings) if wanted & each and n % 7]
        without = index.bits(range(0, 100, 7))
        assert list(index.by_overlap(wanted, without)) == sorted(scores, key=lambda pair: -pair[1])
        shared = Counter(n for word in sorted(wanted) for n, each in enumerate(meanings) if word in each)
        assert list(index.by_shared_words(wanted)) == shared.most_common()
