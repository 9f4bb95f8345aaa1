"""Buttons that are written as `<a>`: their markup shows that a click performs an action."""

from collections.abc import Mapping

from mendlink.lazy_regex import lazy_regex

# Rails, Turbo, Unpoly, ASP.NET and their imitators name the method; htmx and Intercooler have an attribute for each.
_NAMES_A_METHOD = lazy_regex(r"(?:data|up)-(?:[\w-]+-)?(?:method|verb)")
_SENDS = lazy_regex(r"(?:data-)?(?:hx|ic)-(?:post|put|patch|delete)(?:-to|-from)?")
_ENDS_SUCH_A_NAME = lazy_regex(r"-(?:method|verb|post|put|patch|delete|to|from)\s*=")
_UNSAFE_METHODS = frozenset({"post", "put", "patch", "delete"})
_DESTRUCTIVE_CLASS = lazy_regex(r"(?i)(?:^|[\s_-])(?:danger|destructive|(?:submit)?delete|trash)(?:$|[\s_-])")


def may_hold_controls(html: str) -> bool:
    """A quick test, so that most pages need no check of each link's attributes."""
    return _ENDS_SUCH_A_NAME.search(html) is not None


def is_control(attributes: Mapping[str, str]) -> bool:
    """Whether a script sends the link with another method than GET, so that a GET says nothing about it."""
    return any(
        _SENDS.fullmatch(name) or (_NAMES_A_METHOD.fullmatch(name) and value.strip().lower() in _UNSAFE_METHODS)
        for name, value in attributes.items()
    )


def warns_before_following(attributes: Mapping[str, str]) -> bool:
    """Whether the reader is asked to confirm the click, or the link is styled as destructive or sent by a script."""
    if attributes.get("data-remote") == "true":
        return True
    return _DESTRUCTIVE_CLASS.search(attributes.get("class", "")) is not None or any(
        "confirm" in name or ((name == "class" or "click" in name) and "confirm" in value.lower())
        for name, value in attributes.items()
    )
