"""Compares what mendlink says of a site's sources with what the site's real build shows.

python scripts/compare_with_build.py SOURCES BUILT [--base /docs/] [--build 'npm run build' --plant 60] [-- FLAGS]

BUILT is the output of a build of SOURCES as they are. With `--build`, faults are then planted, the site is built and
compared again, `fix --write` is run, and a last build shows whether any link got worse. The sources are changed in
place and restored, so use a copy, and set the generator to go on after a dead link. FLAGS are passed to mendlink.

The built site is read without any of mendlink's code. A source is matched to the page with most of its words, and a
link to the one there with its text and the likeliest destination. Every disagreement is listed, to be read: the built
folder shows neither the host's redirects nor what a script adds. The exit code is 1 if an edit did harm.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

ORIGIN = "https://site.invalid"
HEADING = re.compile(r"(?m)^[#=]{2,} ([\w ]+)$")
ATTRIBUTES = {"a": "href", "img": "src", "source": "src", "video": "src", "audio": "src", "iframe": "src"}
NOT_PROSE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".json", ".yml", ".yaml", ".toml", ".css", ".svg")


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[^\W_]+", text.lower())))


class Page(HTMLParser):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.ids, self.links, self.words = {"", "top"}, [], []
        self.is_redirect, self._open, self._hidden = False, None, False
        self.feed(file.read_text(encoding="utf-8", errors="replace"))

    def handle_starttag(self, tag, attrs):
        values = dict(attrs)
        self.ids |= {values.get("id") or "", (values.get("name") or "") if tag == "a" else ""}
        self.is_redirect |= (values.get("http-equiv") or "").lower() == "refresh"
        self._hidden = tag in ("script", "style")
        if destination := values.get(ATTRIBUTES.get(tag)):
            self.links.append([destination, values.get("alt") or "", tag != "a"])
            self._open = self.links[-1] if tag == "a" else self._open

    def handle_endtag(self, tag):
        self._hidden, self._open = False, None if tag == "a" else self._open

    def handle_data(self, data):
        if not self._hidden:
            self.words.append(data)
            if self._open:
                self._open[1] += data


class Link(NamedTuple):
    """One occurrence in the sources, with mendlink's verdict."""

    source: str
    line: int
    column: int
    written: str
    text: str
    is_embed: bool
    verdict: str
    detail: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line} {self.written}"


class Built(NamedTuple):
    """What a link became."""

    target: str
    works: bool


class Site:
    def __init__(self, folder: Path, base: str, origin: str) -> None:
        self.base, self.origin = base, origin
        self.files = {base + file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
        self.pages = {path: Page(file) for path, file in sorted(self.files.items()) if path.endswith(".html")}
        self.pairs = {path: word_pairs(" ".join(page.words)) for path, page in self.pages.items()}
        self.pair_counts = Counter(pair for pairs in self.pairs.values() for pair in pairs)

    def follow(self, page: str, destination: str) -> Built | None:
        """None for a link to another site."""
        try:
            url = urlsplit(urljoin(self.origin + page, destination.strip()))
        except ValueError:
            return None
        if url.netloc != urlsplit(self.origin).netloc:
            return None
        path, anchor = unquote(url.path), unquote(url.fragment).partition(":~:")[0]
        tried = (path, path.rstrip("/") + "/index.html", path.rstrip("/") + ".html")
        file = next((each for each in tried if each in self.files), None)
        found = self.pages.get(file)
        works = file is not None and (not found or found.is_redirect or bool({anchor, url.fragment} & found.ids))
        return Built(f"{file or path}#{anchor}".rstrip("#"), works)

    def page_of(self, source: str, text: str) -> str | None:
        """Rare words count most. Of pages with the same words, the one whose path is most like the source's wins."""
        own = {pair: 1 / self.pair_counts[pair] for pair in word_pairs(text) if pair in self.pair_counts}
        scores = {path: sum(own[pair] for pair in pairs & own.keys()) for path, pairs in self.pairs.items()}
        best = max(scores.values(), default=0)
        near = [path for path, score in scores.items() if score >= 0.8 * best > 0]
        name = source.rpartition(".")[0].removesuffix("/index")

        def likeness(path: str) -> float:
            return SequenceMatcher(None, name, path.removesuffix(".html").removesuffix("/index")).ratio()

        page = max(near, key=likeness, default=None)
        prose = word_pairs(re.sub(r"\]\([^()]*\)|<[^<>]*>|\w+://\S+", " ", text))
        return page if page and 3 * len(prose & self.pairs[page]) > len(prose) else None


def destination_likeness(written: str, built: str) -> float:
    def parts(destination: str) -> tuple[str, str]:
        path, _, anchor = unquote(destination).partition("#")
        name = re.sub(r"/(?:index|README)\.\w+$", "", path.partition("?")[0]).rstrip("/").rpartition("/")[2]
        return name.partition(".")[0], anchor

    alike = sum(SequenceMatcher(None, *pair).ratio() for pair in zip(parts(written), parts(built), strict=True))
    return alike / 2 + SequenceMatcher(None, written, unquote(built)).ratio() / 10


def counterpart(link: Link, page: Page) -> str | None:
    """The destination that the link has in the built page."""
    text = letters(link.text)
    same_kind = [(to, letters(words)) for to, words, is_embed in page.links if is_embed == link.is_embed]
    same_text = [to for to, words in same_kind if text and (words == text or (len(text) > 40 and text[:40] in words))]
    candidates = dict.fromkeys(same_text or [to for to, _ in same_kind])
    best = max(candidates, key=lambda to: destination_likeness(link.written, to), default=None)
    return best if best and (same_text or destination_likeness(link.written, best) > 1.05) else None


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.links: dict[str, list[Link]] = defaultdict(list)
        for link in sorted(checked(options)):
            self.links[link.source].append(link)
        site = Site(options.built, options.base, options.origin)
        self.built: dict[Link, Built] = {}
        self.unread: set[tuple[str, str]] = set()
        on_pages = Counter(to for page in site.pages.values() for to in {link[0] for link in page.links})
        for source, links in self.links.items():
            text = (options.sources / source).read_text(encoding="utf-8", errors="replace")
            if source.endswith(NOT_PROSE) or (path := site.page_of(source, text)) is None:
                continue
            # Web links only keep their places, as a planted fault may make one of a local link.
            matched = {link: counterpart(link, site.pages[path]) for link in links if link.verdict != "skipped"}
            self.built |= {link: end for link, to in matched.items() if to and (end := site.follow(path, to))}
            for to in {link[0] for link in site.pages[path].links} - set(matched.values()):
                # What many pages have comes from the layout.
                if on_pages[to] < 3 and (end := site.follow(path, to)) and not end.works:
                    self.unread.add((source, to))

    def report(self, title: str) -> None:
        """Counts are of occurrences."""
        called = [link for link in self.built if link.verdict == "broken"]
        dead = [link for link, end in self.built.items() if not end.works]
        right = [link for link in dead if link.verdict == "broken"]
        doubted = [link for link, end in self.built.items() if end.works and link.verdict == "unverified"]
        local = (link for links in self.links.values() for link in links if link.verdict != "skipped")
        unmatched = [link for link in local if link not in self.built]
        print(f"{title}: {len(self.built)} links matched to the build, {len(unmatched)} not")
        print(f"  called broken {len(called)}, rightly {len(right)}; broken in the build {len(dead)}")
        print(f"  unverified though they work {len(doubted)}")
        for link, end in self.built.items():
            if end.works == (link.verdict == "broken"):
                label = "false alarm" if end.works else f"missed ({link.verdict})"
                print(f"  {label}: {link} -> {end.target} | {link.detail}")
        for link in unmatched:
            if link.verdict == "broken":
                print(f"  called broken, not matched: {link} | {link.detail}")
        for source, destination in sorted(self.unread):
            print(f"  broken in the build, not matched: {source} {destination}")

    def by_place(self) -> dict[tuple[str, int], tuple[Link, Built | None]]:
        """Edits keep the order of a file's links."""
        return {
            (source, number): (link, self.built.get(link))
            for source, links in self.links.items()
            for number, link in enumerate(links)
        }


def mendlink(options: argparse.Namespace, *arguments: str) -> dict:
    command = ["mendlink", *arguments, "--offline", "--no-cache", "--format", "json", *options.flags]
    done = subprocess.run(command, cwd=options.sources, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"mendlink failed: {done.stderr}")
    return json.loads(done.stdout)


def checked(options: argparse.Namespace) -> Iterator[Link]:
    for link in mendlink(options, "check", "--all")["links"]:
        for at in link["occurrences"]:
            if not (options.sources / at["source"]).resolve().is_relative_to(options.built.resolve()):
                place = at["source"], at["line"], at["column"]
                yield Link(*place, at["written"], at["text"], at["kind"] == "embed", link["verdict"], link["detail"])


def corrupted(written: str, chance: random.Random) -> str:
    """A letter lost, a word gained, another letter case, or a folder lost."""
    words = list(re.finditer(r"(?<![.%\w])[^\W\d_]{4,}", written))[-3:]
    if not words:
        return written
    word = chance.choice(words)
    start, text, end = written[: word.start()], word[0], written[word.end() :]
    changes = [start + new + end for new in (text[:2] + text[3:], text + "-old", text[0].swapcase() + text[1:])]
    return chance.choice(changes + [start + end[1:]] * (end.startswith("/") and len(end) > 1))


def plant(options: argparse.Namespace, before: Comparison) -> None:
    """Corrupts links, and rewords a heading for every tenth. Most builds stop at a missing image, so those stay."""
    chance = random.Random(options.seed)
    fine = [link for link, end in before.built.items() if end.works and not link.is_embed]
    for link in sorted(chance.sample(fine, min(options.plant, len(fine))), reverse=True):
        file = options.sources / link.source
        lines = file.read_bytes().decode().split("\n")
        line, start = lines[link.line - 1], link.column - 1
        # A link's text may repeat its destination.
        if (at := line.find(link.written, max(start, line.find("](", start)))) >= 0:
            lines[link.line - 1] = line[:at] + corrupted(link.written, chance) + line[at + len(link.written) :]
            file.write_bytes("\n".join(lines).encode())
    anchors = {letters(before.built[link].target.partition("#")[2]) for link in fine} - {""}
    texts = {name: (options.sources / name).read_bytes().decode() for name in sorted({link.source for link in fine})}
    headings = [
        (name, found) for name, text in texts.items() for found in re.finditer(r"(?m)^[#=]{2,} ([\w ]+)$", text)
    ]
    linked = [(name, found[0]) for name, found in headings if letters(found[1]) in anchors]
    for name, heading in chance.sample(linked, min(options.plant // 10, len(linked))):
        texts[name] = texts[name].replace(f"\n{heading}\n", f"\n{heading} in detail\n", 1)
        (options.sources / name).write_bytes(texts[name].encode())


def rebuilt(options: argparse.Namespace) -> Comparison:
    done = subprocess.run(options.build, shell=True, cwd=options.sources, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"The build failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return Comparison(options)


def report_edits(first: Comparison, planted: Comparison, mended: Comparison) -> int:
    """An edit does harm if its link worked, if it still does not, or if it leads to another page than it first did."""
    counts: Counter[str] = Counter()
    originals, after = first.by_place(), mended.by_place()
    for place, (link, was) in planted.by_place().items():
        (new, now), (_, meant) = after.get(place, (link, None)), originals.get(place, (link, None))
        if new.written == link.written:
            outcome = "harmful" if was and was.works and now and not now.works else ""
        elif not was or not now:
            outcome = "not matched"
        else:
            strays = meant and meant.works and meant.target.partition("#")[0] != now.target.partition("#")[0]
            outcome = "harmful" if was.works or not now.works or strays else "right"
        counts[outcome] += 1
        if outcome not in ("", "right"):
            print(f"  edit {outcome}: {link} => {new.written}")
    print(f"Edits: {counts['right']} right, {counts['harmful']} harmful, {counts['not matched']} not matched")
    return counts["harmful"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", type=Path)
    parser.add_argument("built", type=Path)
    parser.add_argument("--base", default="/", help="the path that BUILT is served under, with a slash at each end")
    parser.add_argument("--origin", default=ORIGIN, help="the site's own scheme and host")
    parser.add_argument("--build", help="a shell command that makes BUILT anew; it is run in SOURCES")
    parser.add_argument("--plant", type=int, default=60, help="how many links to corrupt")
    parser.add_argument("--seed", type=int, default=1)
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:end], argparse.Namespace(flags=sys.argv[end + 1 :]))
    first = Comparison(options)
    first.report("As it is")
    if not options.build:
        return 0
    originals = {options.sources / source: (options.sources / source).read_bytes() for source in first.links}
    try:
        plant(options, first)
        planted = rebuilt(options)
        planted.report("With planted faults")
        mendlink(options, "fix", "--write")
        return 1 if report_edits(first, planted, rebuilt(options)) else 0
    finally:
        for file, data in originals.items():
            if file.read_bytes() != data:
                file.write_bytes(data)


if __name__ == "__main__":
    sys.exit(main())
