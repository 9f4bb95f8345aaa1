"""Whether a script draws the page, so that a reader sees more than its markup holds."""

import re

import turbohtml
from turbohtml import Element

from mendlink.extract.words import count_words
from mendlink.lazy_regex import lazy_regex

_ROOT_IDS = frozenset({"root", "app", "__next", "__nuxt", "___gatsby", "__docusaurus", "q-app", "swagger-ui"})
_POSSIBLE_ROOT_IDS = frozenset({"main", "content", "mount", "shell", "application", "react-root", "app-root", "svelte"})
ROOT_TAGS = ("app-root", "redoc", "rapi-doc", "router-view")
_UNSEEN = frozenset({"script", "style", "noscript", "template", "title"})
_SPINNER = lazy_regex("spin|load|logo|splash", re.IGNORECASE)
_SPINNER_LETTERS = 25  # As many as "Loading the application…" has.
_FEW_WORDS = 15

MEDIA = "img, iframe, frame, video, audio, source, embed, object"


def has_app_root(by_tag: list[Element], ids: list[str]) -> bool:
    """Whether the page has an element into which a script draws an application. `by_tag` have one of `ROOT_TAGS`."""
    return bool(by_tag) or not _ROOT_IDS.isdisjoint(ids)


def has_empty_app_root(by_tag: list[Element], with_id: list[Element], ids: list[str]) -> bool:
    """`with_id` are the page's elements that have an id, and `ids` begins with theirs."""
    roots = by_tag.copy()
    for name in _ROOT_IDS.union(_POSSIBLE_ROOT_IDS).intersection(ids[: len(with_id)]):
        element = with_id[ids.index(name)]
        if name in _ROOT_IDS or element.tag in ("div", "main"):
            roots.append(element)
    return any(map(_holds_only_a_spinner, roots))


def is_nearly_blank(tree: turbohtml.Document) -> bool:
    body = None if tree.select_one("h1") is not None else tree.select_one("body")
    return body is not None and count_words(_opening(body, 500)) < _FEW_WORDS


def _holds_only_a_spinner(root: Element) -> bool:
    if len(_opening(root, _SPINNER_LETTERS)) > _SPINNER_LETTERS:
        return False
    addresses = (element.attr("src") or element.attr("data") for element in root.select(MEDIA))
    return all(_SPINNER.search(address[:300]) for address in addresses if address)


def _opening(element: Element, letters: int) -> str:
    """Its visible text, up to a little past so many letters."""
    text = ""
    for node in element.descendants:
        parent = node.parent
        if isinstance(node, turbohtml.Text) and isinstance(parent, Element) and parent.tag not in _UNSEEN:
            text = f"{text} {node.text.strip()[: letters + 1]}".strip()
            if len(text) > letters:
                break
    return text
