"""Pages whose keywords a test chooses, for fingerprints."""

import random

from mendlink.extract.main_content import MainContent


def vocabulary(seed, count=70):
    chance = random.Random(seed)
    return ["".join(chance.choices("bcdfghklmnprtvz", k=7)) for _ in range(count)]


def article(title, words):
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><p>{' '.join(words)}</p></main>"


def content(title, words):
    return MainContent(title, text=" ".join(words))


TIDES = article("Tide tables explained", vocabulary("tides"))
PITCH = "Play slots, roulette and blackjack at our casino, and claim a welcome bonus with free spins today. " * 4
CASINO = article("Lucky Star &lt;b&gt;Casino", [PITCH])
