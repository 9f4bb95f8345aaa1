"""Small sites as sources and as their build, written side by side."""

import random

import mendlink

_WORDS = [
    "tide",
    "rope",
    "knot",
    "sail",
    "mast",
    "keel",
    "helm",
    "buoy",
    "chart",
    "anchor",
    "harbour",
    "current",
    "compass",
    "lantern",
    "rudder",
    "galley",
]


def prose(seed, words=30):
    """Text that no other seed gives."""
    return " ".join(random.Random(seed).choices(_WORDS, k=words)) + "."


def html(title, body, layout=""):
    """On one line, as a minifier leaves it."""
    return f"<!doctype html><title>{title} | Site</title><nav>{layout}</nav><main><h1>{title}</h1>{body}</main>"


def page(source, built, *links, text=None, layout="", ids=()):
    """A Markdown file and its page. Each link is (text, as written, as built), on line 5, 7 and so on."""
    title = "Page " + "".join(filter(str.isalpha, source.rpartition("/")[2]))
    text = text or prose(source)
    markdown = [f"# {title}", text, *(f"See [{words}]({written}) for more." for words, written, _ in links)]
    body = "".join(f'<p>See <a href="{href}">{words}</a> for more.' for words, _, href in links)
    anchors = "".join(f'<span id="{name}"></span>' for name in ids)
    return {source: "\n\n".join(markdown) + "\n", built: html(title, f"<p>{text}{body}{anchors}", layout)}


def check(*inputs, built="out", **options):
    return mendlink.check(*inputs, built=built, offline=True, cache=False, **options)


def places(links):
    return sorted((at.source, at.line, at.written) for link in links for at in link.occurrences)


def failures(*inputs, **options):
    return places(check(*inputs, **options).failures)
