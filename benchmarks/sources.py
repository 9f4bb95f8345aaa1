"""Times `check --offline` on a generated Docusaurus site, whole and for a change: `python benchmarks/sources.py`.

The site has 1,900 pages in ten languages, with front matter, code and a few dead links. Needs git.
"""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PAGES = 190
LOCALES = ["de", "es", "fr", "ja", "ko", "pt", "ru", "uk", "zh"]
SINCE = ["--since", "HEAD"]
HOOK = ["--tracked-only", *SINCE, "--changed-only"]


def words(chance: random.Random, count: int) -> str:
    return " ".join("".join(chance.choices("aeioubdfgklmnrst", k=chance.randint(2, 8))) for _ in range(count))


def heading(page: int, section: int) -> str:
    return words(random.Random(f"{page} {section}"), 3)


def page_text(page: int, chance: random.Random) -> str:
    text = f"---\ntitle: Page {page}\nsidebar_position: {page}\n---\n"
    for section in range(6):
        other = chance.randrange(PAGES)
        anchor = "lost-section" if page % 50 == 49 and not section else heading(other, section).replace(" ", "-")
        link = f"/part-{other % 10}/page-{other}.md#{anchor}" if section % 3 == 0 else f"https://example.org/{other}"
        text += f"\n## {heading(page, section)}\n\n{words(chance, 30)} [more]({link})\n{words(chance, 30)}\n\n"
        text += "".join(f"- `{words(chance, 1)}`: {words(chance, 10)}\n" for _ in range(3))
        text += f"\n{words(chance, 40)}\n\n```yaml\n{words(chance, 10)}\n```\n"
    return text


def make_site(root: Path) -> None:
    chance = random.Random(1)
    config = f"title: 'Site', markdown: {{format: 'detect'}}, i18n: {{locales: {['en', *LOCALES]}}}"
    (root / "docusaurus.config.js").write_text(f"export default {{{config}}}")
    for folder in ["docs", *(f"i18n/{locale}/docusaurus-plugin-content-docs/current" for locale in LOCALES)]:
        for page in range(PAGES):
            file = root / folder / f"part-{page % 10}" / f"page-{page}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(page_text(page, chance))
    author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    for command in (["init", "--quiet"], ["add", "--all"], [*author, "commit", "--quiet", "--message", "Start"]):
        subprocess.run(["git", *command], cwd=root, check=True)


# What each does to one page.
CHANGES: dict[str, Callable[[Path], object]] = {
    "nothing": lambda _: None,
    "a paragraph": lambda page: page.write_text(page.read_text() + "\nSee [the next](/part-2/page-2.md).\n"),
    "a heading": lambda page: page.write_text(page.read_text().replace(f"## {heading(1, 0)}", "## Another")),
    "a deleted page": Path.unlink,
}


def cpu_seconds(flags: list[str], root: Path) -> float:
    process = subprocess.Popen(["mendlink", "check", "--offline", *flags], cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit("mendlink failed, so its time means nothing")
    return usage.ru_utime + usage.ru_stime


def floor_seconds(root: Path) -> float:
    """The libraries' own work: importing them, reading each page, and parsing its front matter and its Markdown."""
    started = time.process_time()
    import pyromark
    import yaml

    for page in root.rglob("*.md"):
        _, front_matter, body = page.read_text().split("---\n", 2)
        yaml.load(front_matter, yaml.CSafeLoader)
        list(pyromark.events_with_range(body, merge_text=True))
    return time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        make_site(root)
        print(f"{'the libraries alone':55} {floor_seconds(root):5.2f} s CPU", flush=True)
        for name, change in CHANGES.items():
            change(root / "docs/part-1/page-1.md")
            for flags in [[], SINCE, HOOK] if name == "nothing" else [SINCE, HOOK]:
                seconds = statistics.median(cpu_seconds(flags, root) for _ in rounds)
                print(f"{name:14} {' '.join(flags):42} {seconds:5.2f} s CPU", flush=True)
            subprocess.run(["git", "checkout", "--quiet", "."], cwd=root, check=True)
