"""Times `mendlink fix --offline` on one file with many dead links: `python benchmarks/fix.py [WORKLOAD...]`.

Each workload runs at two sizes. Four times the links should take at most four times as long. Needs git.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

Files = dict[str, str]


def titles(count: int) -> list[str]:
    """Of three words each, one of which they all share."""
    chance = random.Random(1)
    words = ["".join(chance.choice("bdfgklmnprtv") + chance.choice("aiou") for _ in range(4)) for _ in range(2 * count)]
    return [f"setting {one} {other}" for one, other in zip(words[::2], words[1::2], strict=True)]


def each(count: int, template: str) -> str:
    """`typo` is the slug with a letter less, and `lost` one that is like no other."""
    slugs = ((title, title.replace(" ", "-")) for title in titles(count))
    return "".join(
        template.format(title=title, slug=slug, typo=slug[:-3] + slug[-2:], lost=f"setting-{slug[:7:-1]}")
        for title, slug in slugs
    )


def notebook(*cells: str) -> str:
    return json.dumps({"cells": [{"cell_type": "markdown", "source": cell.splitlines(True)} for cell in cells]})


def markdown_pages(count: int) -> Files:
    return {f"{title.replace(' ', '-')}.md": "Text.\n" for title in titles(count)}


def in_a_site(page: str, configs: Files, count: int) -> list[Files]:
    return [configs | {page: "---\ntitle: A\n---\n" + each(count, "## {title}\n\n[see](#{typo})\n\n")}]


RULE = "=" * 30
# The files of each commit, oldest first.
WORKLOADS: dict[str, Callable[[int], list[Files]]] = {
    "anchors-misspelled": lambda n: [{"a.md": each(n, "## {title}\n\n[see](#{typo})\n\n")}],
    "anchors-lost": lambda n: [{"a.md": each(n, "## {title}\n\n[see](#{lost})\n\n")}],
    "anchors-numbered": lambda n: [{"a.md": "".join(f"## Part {k} one\n\n[see](#part-{k}-two)\n\n" for k in range(n))}],
    "anchors-reworded": lambda n: [
        {"a.md": each(n, f"## {heading}\n\nText.\n\n[see](#{{slug}})\n\n")} for heading in ("{title}", "{lost}")
    ],
    "anchors-moved": lambda n: [
        {"a.md": each(n, "## {title}\n\n"), "b.md": "Text.\n", "c.md": each(n, "[see](a.md#{slug})\n\n")},
        {"b.md": each(n, "## {title}\n\n"), "a.md": "Text.\n", "c.md": each(n, "[see](a.md#{slug})\n\n")},
    ],
    "anchors-html": lambda n: [{"a.html": each(n, '<h2 id="{slug}">{title}</h2><a href="#{typo}">see</a>')}],
    "anchors-rst": lambda n: [{"a.rst": each(n, f"{{title}}\n{RULE}\n\n`{{title}} <#{{typo}}>`__\n\n")}],
    "anchors-asciidoc": lambda n: [{"a.adoc": each(n, "[#{slug}]\n== {title}\n\n<<{typo},see>>\n\n")}],
    "anchors-notebook": lambda n: [{"a.ipynb": notebook(*each(n, "## {title}\n\n[see](#{typo})\0").split("\0"))}],
    "anchors-docusaurus": partial(in_a_site, "docs/a.mdx", {"docusaurus.config.js": "export default {title: 'a'}"}),
    "anchors-mkdocs": partial(in_a_site, "docs/a.md", {"mkdocs.yml": "site_name: a"}),
    "anchors-hugo": partial(in_a_site, "content/a.md", {"hugo.toml": "title = 'a'"}),
    "anchors-jekyll": partial(in_a_site, "a.md", {"_config.yml": "markdown: kramdown", "Gemfile": "gem 'jekyll'"}),
    "anchors-vitepress": partial(in_a_site, "a.md", {".vitepress/config.js": "export default {title: 'a'}"}),
    "anchors-quarto": partial(in_a_site, "a.qmd", {"_quarto.yml": "project: {type: website}"}),
    "anchors-vault": lambda n: [{".obsidian/app.json": "{}", "a.md": each(n, "## {title}\n\n[[#{typo}]]\n\n")}],
    "files-misspelled": lambda n: [markdown_pages(n) | {"a.md": each(n, "[see]({typo}.md)\n\n")}],
    "files-moved": lambda n: [
        {f"old/{name}": name for name in markdown_pages(n)} | {"a.md": each(n, "[see](old/{slug}.md)\n\n")},
        {f"new/{name}": name for name in markdown_pages(n)} | {"a.md": each(n, "[see](old/{slug}.md)\n\n")},
    ],
    "files-sphinx": lambda n: [{"conf.py": "project = 'a'", "index.rst": each(n, ":doc:`{title} <{slug}>`\n\n")}],
    "unlink-markdown": lambda n: [{"a.md": each(n, "[{title}]({slug}.md) ")}],
    "unlink-references": lambda n: [{"a.md": each(n, "[see][{title}]\n\n") + each(n, "[{title}]: {slug}.md\n")}],
    "unlink-rst": lambda n: [{"a.rst": each(n, "`{title} <{slug}.html>`_\n\n")}],
    "unlink-html": lambda n: [{"a.html": each(n, '<a href="{slug}.html">{title}</a> ')}],
    "unlink-asciidoc": lambda n: [{"a.adoc": each(n, "link:{slug}.html[{title}]\n\n")}],
    "unlink-notebook": lambda n: [{"a.ipynb": notebook(each(n, "[{title}]({slug}.md)\n\n"))}],
}


def commit(folder: Path, files: Files) -> None:
    for old in filter(Path.is_dir, folder.glob("[!.]*")):
        shutil.rmtree(old)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    for command in (["init", "--quiet"], ["add", "--all"], [*author, "commit", "--quiet", "--message", "Change"]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def cpu_seconds(commits: list[Files]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for files in commits:
            commit(Path(folder), files)
        command = ["mendlink", "fix", "--offline", "--no-cache", "--unlink", "--include-unconfirmed"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit("mendlink failed, so its time means nothing")
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--links", type=int, default=4000)
    arguments = parser.parse_args()
    for name in arguments.workloads or WORKLOADS:
        sizes = (arguments.links // 4, arguments.links)
        times = (f"{size:7,} links {cpu_seconds(WORKLOADS[name](size)):6.2f} s CPU" for size in sizes)
        print(f"{name:20}", *times, flush=True)
