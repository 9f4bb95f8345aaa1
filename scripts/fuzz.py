"""Fuzz the parsers and editors: `python scripts/fuzz.py TARGET FOLDER [-max_total_time=60 ...]`.

It needs atheris, which is not among the development tools. Options that start with `-` go to libFuzzer. FOLDER holds
the corpus, and each input that crashed, hung or broke a rule; name such a file in its place to run it again.
Nothing here opens a socket.
"""

import contextlib
import gzip
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mendlink"]):
    # The extractors are otherwise imported on first use, too late to be instrumented.
    from mendlink.extract.formats import format_of
    from mendlink.extract.page import read_page
    from mendlink.extract.readers import (
        css,  # noqa: F401
        html,  # noqa: F401
        markdown,  # noqa: F401
        mdx,  # noqa: F401
        notebook,  # noqa: F401
        rst,  # noqa: F401
        sitemap,  # noqa: F401
        svg,  # noqa: F401
        table,  # noqa: F401
        text,  # noqa: F401
    )
    from mendlink.heal.pages.access_log import NotFoundCounter
    from mendlink.judge.exchange import Reply
    from mendlink.repair.archive.captures import Capture, read_listing
    from mendlink.repair.archive.replays import read_replay
    from mendlink.repair.edit.diff import unified_diff
    from mendlink.repair.edit.editor import Edit
    from mendlink.repair.edit.rewriting import rewrite
    from mendlink.settings.check import CheckSettings
    from mendlink.sources.files import absolute
    from mendlink.sources.workspace import Workspace

URL = "http://old.test/a"
PREFIX = "https://archive.test/web/20080710000000/"
MARKDOWN = (
    "---\ndate: 2008-06-01\n---\n# T {#t}\n\n[a](@ 'T') ![b](<@ b>) <@> @. [c][r] `@` $x$ <a href='@?x&amp;y'>d</a>\n\n"
    "> - [r]: @\n\n| a |\n|---|\n| [e](b.md#c) |\n\n```\n@\n```\n"
    "<!-- mendlink: ignore-next-line -->\n[f]({{ x }}/@)[^1]\n"
).replace("@", URL)
HTML = (
    '<meta charset="shift_jis"><title>T</title><base href="@"><meta http-equiv=refresh content="0; url=@">'
    "<h1 id=a>T</h1><a href=@>a</a><img src='@' srcset=\"@ 1x, @/b 2x\" style='b:url(&quot;@&quot;)'><!-- @ -->"
    "<style>a{b:url(@)}</style><script>x</script><input type=password><svg><a xlink:href='@'/></svg>"
).replace("@", URL)
DOCUMENTS = {
    "a.md": MARKDOWN,
    "a.mdx": f"import a from 'a'\n\n<A b={{<I />}} to={{'{URL}'}}>\n  [a]({URL}) {{/* b */}}\n</A>\n",
    "a.html": HTML,
    "a.rst": f"T\n=\n\n`a <{URL}>`_ b_ {URL} :doc:`c`\n\n.. _b: {URL}\n.. image:: a.png\n   :target: {URL}\n",
    "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": ["é🌊\n", f"[a]({URL})"]}], "metadata": {}}),
    "a.css": f'@charset "koi8-r";@import "{URL}"; a{{b:url({URL}\\29 );c:image-set("{URL}" 1x)}} /* d */',
    "a.txt": f"See {URL}, ({URL}_(b)) <{URL}> www.old.test/c\r\n",
    "a.svg": f'<?xml version="1.0"?><svg xmlns="a"><a href="{URL}" id="b"/><style>a{{b:url({URL})}}</style></svg>',
    "a.csv": f'url,title\n{URL},"a ""b"" {URL}"\n',
    "a.rss": f"<rss><item><link>{URL}</link><description><![CDATA[{HTML}]]></description></item></rss>",
}
NAMES = list(DOCUMENTS)
LOG_LINE = b'::1 - - [01/Jun/2008:12:00:00 +0000] "GET /a\\x22b%C3?utm_source=c HTTP/1.1" 404 9 "-" "d"\n'
# Much of the parsing is in regular expressions and compiled libraries, which give the fuzzer no feedback.
WORDS = [
    *(URL, f"[a]({URL})", f"<a href={URL}>", f"url({URL})", f"`a <{URL}>`_", f"\n[r]: {URL}\n", "\n\n", "\r", "\r\n"),
    *("\t", "\n> ", "\n- ", "\n    ", "\n.. ", "```", "$$", "{{", "}}", "{%", "%}", "<!--", "-->", "</a>", "\\", "é"),
    *("🌊", "İ", "\u2028", "\x85", "\x0c", "\ufeff", "&#0;", "&#xd800;", "&#99999999;", "\\d800 ", "\\ud800", "%ff"),
]
WORKSPACE = Workspace([], CheckSettings(offline=True))


def document(data: bytes) -> None:
    """The first byte picks the format. Extractors may only raise ValueError; an edit may only insert its prefix."""
    name, data = NAMES[data[0] % len(NAMES) if data else 0], data[1:]
    read = partial(WORKSPACE.read, absolute(name))
    try:
        links = read(data).content.occurrences
    except ValueError:
        return
    assert all(link.line >= 1 and link.column >= 1 for link in links)
    if not links or not format_of(name).locator:
        return
    prefixed = rewrite(data, [Edit(link, PREFIX + link.written.strip()) for link in links if URL in link.written], read)
    assert all(splice.start == splice.end for splice in prefixed.splices), "bytes were replaced"
    for destination in None, "new (é 'a\"&lt;.md#b_":
        result = rewrite(data, [Edit(link, destination, {"data-a": "b"}) for link in links[:3]], read)
        list(unified_diff(name, data, result.splices))


def page(data: bytes) -> None:
    """A stranger's page, live and as an archive replays it."""
    head = "\ncontent-type: text/html\nmemento-datetime: Thu, 10 Jul 2008 00:00:00 GMT"
    reply = Reply(200, head, data)
    read_page(data, None, "application/xhtml+xml", source=URL, with_text=True)
    read_replay(URL, Capture("20080710000000", "200"), PREFIX + URL, reply)


def index(data: bytes) -> None:
    """An archive's list of captures: ValueError, or captures that all have a date."""
    captures = []
    with contextlib.suppress(ValueError):
        captures = read_listing(data, "application/json").captures
    assert all(capture.date for capture in captures)


def log(data: bytes) -> None:
    """An access log gives problems, never an exception, and paths that can be stored."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        pages = NotFoundCounter()
        pages.read(file.name)
    "".join(pages.hits).encode()


TARGETS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "document": (document, [bytes([number]) + seed.encode() for number, seed in enumerate(DOCUMENTS.values())]),
    "page": (page, [HTML.encode(), b"<title>Not found</title><nav>a</nav><main><p>Sorry.</main><div id=root></div>"]),
    "index": (index, [b'[["timestamp","statuscode"],["20080710000000","200"]]', b'{"timestamp":"20080710000000"}\n']),
    "log": (log, [LOG_LINE, gzip.compress(LOG_LINE, mtime=0)]),
}


def _escaped(word: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in word.encode())


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    (target, seeds), place = TARGETS[sys.argv[1]], Path(sys.argv[2])
    if place.is_file():
        target(place.read_bytes())
        return
    corpus = place / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    (place / "words").write_text("".join(f'"{_escaped(word)}"\n' for word in WORDS))
    options = [f"-artifact_prefix={place}/", f"-dict={place / 'words'}", "-timeout=20"]
    atheris.Setup([sys.argv[0], str(corpus), *options, *sys.argv[3:]], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
