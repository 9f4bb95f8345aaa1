"""Tries every rule that goes by wording on folders of pages that are all innocent, and lists what each one flags.

python scripts/try_wording.py /usr/share/doc/python3.11/html

Each page is tried whole, and each of its headings as the title of a short page of its own.
"""

import html
import sys
from collections.abc import Iterator
from pathlib import Path

import turbohtml

from mendlink.extract.page import read_page
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import Reply
from mendlink.judge.gates import is_titled_as_gate
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.wording import is_titled_missing, says_it_does_not_exist
from mendlink.model import Reason

URL = "https://site.invalid/a/page"


def short_page(title: str) -> bytes:
    return "<title>{0}</title><h1>{0}</h1><p>A few words on it.".format(html.escape(title)).encode()


def flags_of(body: bytes) -> list[str]:
    page = read_page(body, "utf-8", "text/html")
    reason = judge(Observation(URL, FinalResponse(URL, "GET", Reply(200, body=body), page=page))).reason
    rules = {
        str(reason): reason not in (Reason.OK, Reason.SCRIPT_ONLY),
        "gate": is_titled_as_gate(page),
        "titled as missing": is_titled_missing(page),
        "does not exist": page.has_fewer_words_than(200) and any(map(says_it_does_not_exist, page.blocks)),
    }
    return [name for name, applies in rules.items() if applies]


def samples(folder: Path) -> Iterator[tuple[str, bytes]]:
    titles: set[str] = set()
    for file in sorted(folder.rglob("*.html")):
        body = file.read_bytes()
        yield str(file), body
        titles.update(heading.text.strip("¶ \n") for heading in turbohtml.parse(body).select("h1, h2, h3, h4"))
    yield from ((title, short_page(title)) for title in sorted(titles))


if __name__ == "__main__":
    results = [(name, flags_of(body)) for folder in sys.argv[1:] for name, body in samples(Path(folder))]
    flagged = [f"{', '.join(flags)}: {name}" for name, flags in results if flags]
    print(*flagged, f"{len(flagged)} of {len(results):,} flagged", sep="\n")
