"""Anchors that are buttons, and so are never mended: a GET of their address says nothing of whether they work.

web/static/heal.js has the same rules, and one list of cases in the tests holds for both.
"""

import re
from collections.abc import Mapping

from mendlink.extract.controls import is_control, warns_before_following

_ROLES = frozenset({"button", "tab", "switch", "checkbox", "radio"})
# With these, a script library takes the click.
_SCRIPTED = re.compile(
    r"(?:data-)?(?:hx-get|ng-click|wire:click.*|phx-click)|.*click.*\.prevent.*"
    r"|data-(?:remote|ajax|request|turbo-stream|(?:bs-)?dismiss)|aria-(?:haspopup|controls|expanded|pressed)"
)
_TOGGLES = re.compile(r"data-(?:bs-)?toggle")
_HANDLER = re.compile(r"on(?:click|mousedown|mouseup)|(?:@|v-on:|x-on:)click.*")
# A handler that only reports the click to analytics leaves it a link.
_CANCELS = re.compile(r"\breturn\b(?!\s*true\b)|preventDefault|returnValue|\.submit\(|PostBack")
# The attributes of an <a> that mean something to the browser, and by which no script library finds its links.
_PLAIN = frozenset({"href", "hreflang", "lang", "dir", "name", "rel", "style", "target", "title", "type", "download"})


def has_script_hooks(attributes: Mapping[str, str]) -> bool:
    """Whether a script could have bound itself to the link: any class, id or further attribute may serve for that.

    Such a link to the site itself is never unlinked, since its address may be an endpoint that answers only to POST.
    If it is an ordinary dead link after all, it leads to the site's 404 page.
    """
    return not _PLAIN.issuperset(attributes)


def is_button(attributes: Mapping[str, str]) -> bool:
    """The names are in lower case."""
    if is_control(attributes) or warns_before_following(attributes):
        return True
    return not _ROLES.isdisjoint(attributes.get("role", "").lower().split()) or any(
        (_SCRIPTED.fullmatch(name) and (value != "false" or name in ("aria-expanded", "aria-pressed")))
        or (_TOGGLES.fullmatch(name) and value != "tooltip")
        or (_HANDLER.fullmatch(name) and _CANCELS.search(value))
        or (name == "class" and "ajax" in value.lower())
        or (name == "data-action" and "#" in value)  # Stimulus names a controller's method so.
        for name, value in attributes.items()
    )
