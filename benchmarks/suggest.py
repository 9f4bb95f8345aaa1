"""How long a suggestion takes: `python benchmarks/suggest.py [--pages N] [--model-dir FOLDER]`.

The site is made up: words follow Zipf's law as in real text, and a tenth of the pages share a few common names.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time

from mendlink.suggest.pages import SitePage
from mendlink.suggest.suggester import Suggester

TARGET_MS = 10


def make_site(size: int, rng: random.Random) -> list[SitePage]:
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in ("a", "e", "i", "o", "u", "an")]
    vocabulary = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(30_000)]
    frequencies = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(count: int) -> list[str]:
        return rng.choices(vocabulary, cum_weights=frequencies, k=count)

    folders = ["/".join(words(rng.randint(1, 4))) for _ in range(max(1, size // 20))]
    pages: dict[str, SitePage] = {}
    while len(pages) < size:
        title = words(rng.randint(2, 8))
        name = rng.choice(["overview", "install", "faq"]) if rng.random() < 0.1 else "-".join(title[:6])
        path = f"/{rng.choice(folders)}/{name}/"
        pages[path] = SitePage(path, " ".join(title).title(), " ".join(words(70)))
    return list(pages.values())


def make_paths(pages: list[SitePage], rng: random.Random) -> dict[str, list[str]]:
    sample = rng.choices(pages, k=200)

    def noise(length: int) -> str:
        return "".join(rng.choices("abcdefghiklmnoprstuvw", k=length))

    return {
        "moved": [f"/old/2014/05/{page.path.split('/')[-2]}.html" for page in sample],
        "typo": [page.path[:-4] + page.path[-3:] for page in sample],
        "by title": ["/index.php?title=" + page.title.replace(" ", "_") for page in sample],
        "unknown words": [f"/{noise(8)}-{noise(8)}-{noise(8)}" for _ in sample],
        "hostile: 2 KB of noise": ["/" + "/".join(noise(150) for _ in range(13)) for _ in sample],
        "hostile: 2 KB of words": ["/" + "/".join([page.text[:150].replace(" ", "-")] * 13) for page in sample],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--model-dir", help="also match by meaning, with this copy of the model")
    arguments = parser.parse_args()
    rng = random.Random(0)
    pages = make_site(arguments.pages, rng)
    with tempfile.TemporaryDirectory() as cache:
        embed = None
        if arguments.model_dir:
            from mendlink.heal.pages.embeddings import Embedder
            from mendlink.settings.suggest import SuggestSettings

            embed = Embedder(SuggestSettings(model_dir=arguments.model_dir, cache_dir=cache))
        started = time.process_time()
        suggester = Suggester(pages, embed)
        print(f"{len(pages):,} pages indexed in {time.process_time() - started:.1f} s of CPU time")
    print(f"CPU time of one suggestion (target: under {TARGET_MS} ms)")
    for kind, paths in make_paths(pages, rng).items():
        times = []
        for path in paths:
            started = time.process_time()
            suggester.suggest(path)
            times.append((time.process_time() - started) * 1000)
        slow = statistics.quantiles(times, n=100)[98]
        print(f"  {kind:24} median {statistics.median(times):5.1f} ms   99th percentile {slow:5.1f} ms")


if __name__ == "__main__":
    main()
