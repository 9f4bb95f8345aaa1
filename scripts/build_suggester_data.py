"""Build the suggester's data from clones of the repositories that suggester_sites.toml names.

    python scripts/build_suggester_data.py CLONES OUTPUT

CLONES is a folder with a clone of each, named OWNER+NAME, or a pattern such as `mirrors/{}/repo`. Only the files of
the pinned commits are read, and nothing of theirs is run. It writes OUTPUT/fit.json.xz and OUTPUT/test.json.xz, as
fit_suggester.py reads them. Their content belongs to those projects: do not commit it.
"""

import argparse
import json
import lzma
import posixpath
import random
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from mendlink.extract.formats import format_of
from mendlink.hosting.configs import rules_in

SITES = Path(__file__).with_name("suggester_sites.toml")
MAX_MOVED = 300
MAX_GONE = 100
MAX_TEXT_LENGTH = 300
MAX_HOPS = 5

_PAGE = re.compile(r"\.(?:md|mdx|markdown|qmd|rst|html)$")
_INDEX = re.compile(r"(?:^|/)(?:_?index|README)$")
_DATED = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)-(.+)")
_SPHINX_REDIRECTS = re.compile(r"\.\. redirect-from::\s*\n((?:[ \t]+\S.*\n)+)")
_MKDOCS_REDIRECT = re.compile(r"(?m)^ +(\S+\.md): +(\S+\.md)$")
_GO_HEADER = re.compile(r"<!--(\{.*?\})-->", re.DOTALL)


def files_of(clone: Path, site: dict) -> dict[str, str]:
    """The text of the site's pages and redirect rules, by file name."""

    def git(*arguments: str, given: bytes = b"") -> bytes:
        done = subprocess.run(["git", "-C", clone, *arguments], input=given, capture_output=True, check=False)
        if done.returncode:
            sys.exit(f"{site['name']}: cannot read commit {site['commit']} in {clone}: {done.stderr.decode().strip()}")
        return done.stdout

    def is_wanted(name: str) -> bool:
        is_skipped = "skip" in site and re.search(site["skip"], name)
        return name in site.get("rules", ()) or bool(_PAGE.search(name) and route_of(name, site) and not is_skipped)

    names = sorted(filter(is_wanted, git("ls-tree", "-rz", "--name-only", site["commit"]).decode().split("\0")))
    data = git("cat-file", "--batch", given="".join(f"{site['commit']}:{name}\n" for name in names).encode())
    files, at = {}, 0
    for name in names:
        start = data.index(b"\n", at) + 1
        if not (size := data[at:start].split()[-1]).isdigit():
            sys.exit(f"{site['name']}: the clone lacks {name}")
        files[name], at = data[start : start + int(size)].decode(errors="replace"), start + int(size) + 1
    return files


def route_of(name: str, site: dict, slug: str = "") -> str | None:
    """By the first of the site's `routes` whose folder holds the file. None if it is no page."""
    for folder, template in site["routes"].items():
        if name.startswith(folder):
            path = _INDEX.sub("", _PAGE.sub("", name.removeprefix(folder)))
            if slug.startswith("/"):
                path = slug[1:]
            elif slug:
                path = posixpath.join(posixpath.dirname(path), slug)
            last = posixpath.basename(path)
            dated = _DATED.fullmatch(last)
            date = f"{dated[1]}/{dated[2]:0>2}/{dated[3]:0>2}" if dated else ""
            route = template.format(path=path, date=date, name=dated[4] if dated else last)
            route = route.replace("/.html", "/index.html")
            return re.sub("//+", "/", route.lower() if site.get("lower_case") else route)
    return None


def read_page(name: str, text: str, site: dict) -> tuple[dict[str, str] | None, list[tuple[str, str]]]:
    """The page, unless the file is a draft or only redirects, and the redirects that it declares."""
    content = format_of(".md" if text.startswith("---") and name.endswith(".html") else name).extract(text, name)
    header = _GO_HEADER.match(text)
    front = {key.lower(): value for key, value in (json.loads(header[1]) if header else content.front_matter).items()}

    def first(*keys: str) -> str:
        return next((front[key] for key in keys if isinstance(front.get(key), str) and "{" not in front[key]), "")

    stated = first(*site.get("address_keys", ("permalink", "url")))
    path = "/" + stated.lstrip("/") if stated and ":" not in stated else route_of(name, site, first("slug", "id"))
    if target := first("redirect", "redirect_to"):
        return None, [(path, target)]
    title = " ".join((first("title") or content.title).split())
    if not title or front.get("draft") is True or front.get("published") is False or "404" in path.split("/")[-1][:3]:
        return None, []
    listed = front.get("aliases") or front.get("redirect_from") or []
    olds = [listed] if isinstance(listed, str) else [old for old in listed if isinstance(old, str)]
    olds += [f"{old}.html" for block in _SPHINX_REDIRECTS.findall(text) for old in block.split()]
    # Hugo and Quarto read a relative alias from the page's folder, and the others from the root.
    base = posixpath.dirname(path.rstrip("/")) if site.get("relative_aliases") else "/"
    olds = [posixpath.normpath(posixpath.join(base, old)) + "/" * old.endswith("/") for old in olds if ":" not in old]
    return {"path": path, "title": title, "text": content.text[:MAX_TEXT_LENGTH]}, [(old, path) for old in olds]


def read_rules(name: str, text: str, site: dict) -> Iterator[tuple[str, str]]:
    if name.endswith(".yml"):
        folder = min(site["routes"], key=len)
        for pair in _MKDOCS_REDIRECT.findall(text):
            old, new = (route_of(folder + each, site) for each in pair)
            if old and new:
                yield old, new
        return
    # Mintlify's docs.json lists redirects as Vercel does.
    for rule in rules_in("vercel.json" if name.endswith(".json") else posixpath.basename(name), text):
        if not rule.is_rewrite:
            yield re.sub(r"(?<=\w)\*$", "", rule.source), re.sub(r"(?<=\w):splat$", "", rule.target)


def key_of(path: str) -> str:
    """The same for the spellings that a static host serves alike."""
    return re.sub(r"(?:/index)?(?:\.html)?/?$", "", unquote(path.partition("#")[0])).lower()


def build(clone: Path, site: dict) -> dict:
    pages, redirects = {}, []
    for name, text in files_of(clone, site).items():
        if name in site.get("rules", ()):
            redirects += read_rules(name, text, site)
            continue
        page, declared = read_page(name, text, site)
        redirects += declared
        if page:
            pages.setdefault(key_of(page["path"]), page)
    onward = {key_of(old): key_of(new) for old, new in reversed(redirects)}
    moved = {}
    for old, _ in redirects:
        end = key_of(old)
        if end in pages or not re.fullmatch(r"/[^*:#?\s]+", old):
            continue
        for _ in range(MAX_HOPS):
            end = end if end in pages else onward.get(end, end)
        if end and end in pages:  # A redirect to the home page does not say where a page went.
            moved.setdefault(key_of(old), {"from": old, "to": pages[end]["path"]})
    rng = random.Random(site["name"])
    targets = {pair["to"] for pair in moved.values()}
    others = [page["path"] for key, page in pages.items() if key and page["path"] not in targets]
    gone = sorted(rng.sample(others, min(MAX_GONE, len(moved), len(others) // 2)))
    return {
        "site": site["name"],
        "commit": site["commit"],
        "pages": [page for page in pages.values() if page["path"] not in gone],
        "moved": rng.sample(list(moved.values()), min(MAX_MOVED, len(moved))),
        "gone": gone,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones")
    parser.add_argument("output", type=Path)
    parser.add_argument("--sites", type=Path, default=SITES, help="another list of sites")
    arguments = parser.parse_args()
    pattern = arguments.clones if "{}" in arguments.clones else arguments.clones + "/{}"
    arguments.output.mkdir(parents=True, exist_ok=True)
    for use, sites in tomllib.loads(arguments.sites.read_text()).items():
        built = []
        for site in sites:
            built.append(build(Path(pattern.replace("{}", site["name"].replace("/", "+"))), site))
            print(f"{use:5}{site['name']:42}", *(f"{len(built[-1][k]):5} {k}" for k in ("pages", "moved", "gone")))
        (arguments.output / f"{use}.json.xz").write_bytes(lzma.compress(json.dumps(built).encode(), preset=1))


if __name__ == "__main__":
    main()
