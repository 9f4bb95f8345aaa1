"""Addresses whose scheme was mistyped, told from those of an application such as `slack://open`."""

import re

from mendlink.lazy_regex import lazy_regex

# Nearly all links are plainly no typo, so the other patterns are compiled only once one may be.
_PLAINLY_FINE = lazy_regex(r"https?://(?![.\w]*+(?::\D|//))|mailto:|(?![hH][tT][tT][pP])[^:]*+$")
# Letters of "https" dropped, doubled or swapped; one letter added or replaced; or the scheme written twice.
_LIKE_HTTP = r"h(?=.*[tp])[htps]{2,7}|t{1,2}ps?|\wh?ttps?|https?\w|h\wt?tps?|ht\wt?ps?|htt\wp?s?|(?:https?){2}"
_LIKE_MAILTO = r"[mailto]{5,8}|e-?mail(?:to)?|mail|mail[-.]to|mailto\w"
# Protocols that happen to be spelled so, and the spellings that keep a dangerous address from being clicked.
_REAL = frozenset(
    {"http", "https", "mailto", "htsp", "shttp", "sttp", "hftp", "hsftp", "httpu", "httpx", "hxtp", "hxtps"}
)

_START = r"(?i)([a-z][a-z.-]{1,11}):/*+(?=[\w\[])"
# `https://https://`, as a form that fills in the scheme leaves it, and `http://mailto:` likewise.
_DOUBLED = r"(?i)https?://(?:www\.)?(?:(https?)(?::/+|//)|(mailto):(?=[^/@]+@))"
# `https//`, `https;//`, `https:://`, `https: //`, `https//:` and `://`.
_WRONG_SEPARATOR = r"(?i)(?:(https?)(?:;?//:?|;/|::+/+|:(?: |%20)//|:/:/?)|://)(?=[\w-]+[.:])"
# With the page's own scheme and fewer than two slashes, a browser reads the rest as a path. Pages are on https.
_TOO_FEW_SLASHES = r"(?i)https:/?(?=[\w-]+\.\w)"


def is_mistyped_web_scheme(scheme: str) -> bool:
    return scheme not in _REAL and re.fullmatch(_LIKE_HTTP, scheme) is not None


def with_scheme_corrected(written: str, *, has_base: bool = False) -> str | None:
    """What was meant, if the scheme is mistyped. Where the page's address is known, `https:/x` is no mistake."""
    written = written.strip()
    if _PLAINLY_FINE.match(written):
        return None
    if found := re.match(_DOUBLED, written):
        start = "mailto:" if found[2] else f"{found[1].lower()}://"
    elif found := re.match(_WRONG_SEPARATOR, written):
        start = f"{(found[1] or 'https').lower()}://"
    elif not has_base and (found := re.match(_TOO_FEW_SLASHES, written)):
        start = "https://"
    elif not (found := re.match(_START, written)) or (scheme := found[1].lower()) in _REAL:
        return None
    elif is_mistyped_web_scheme(scheme) and found[0].endswith("/"):
        start = "http://" if "s" not in scheme and len(scheme) <= len("hhttp") and scheme[-1] in "pt" else "https://"
    elif re.fullmatch(_LIKE_MAILTO, scheme) and "m" in scheme and "@" in written and not found[0].endswith("/"):
        start = "mailto:"
    else:
        return None
    return start + written[found.end() :]


def may_name_a_service(corrected: str) -> bool:
    """Whether its host has a port or no dot, as is usual in the address of a program with a scheme of its own."""
    found = re.match(r"https?://(?:[^/?#]*@)?([^/?#]*)", corrected)
    return found is not None and (":" in found[1] or "." not in found[1])
