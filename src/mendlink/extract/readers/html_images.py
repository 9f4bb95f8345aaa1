"""Images that the parser does not list as links: those of a link's preview, and those that a script loads late."""

import re

from turbohtml import Element

# The attributes of lazysizes, vanilla-lazyload, jQuery Lazy, Slick and WordPress's plugins.
LAZY_ADDRESSES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-poster")
LAZY_LISTS = ("data-srcset", "data-lazy-srcset")

MEDIA_TAGS = ("img", "source", "video", "audio")

_LAZY = frozenset(LAZY_ADDRESSES + LAZY_LISTS)
_PREVIEWS = {"og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"}
# A script may keep anything in such an attribute. Holder draws `holder.js/300x200` itself.
_ADDRESS = r"(?!#|.*holder\.js/)(?:(?:https?:)?//\S+|\.{0,2}/\S+|[^\s:(),]+\.[A-Za-z]\w{1,4}(?:[?#]\S*)?)"
_CANDIDATE = r"[\s,]*+(\S*[^\s,])(?:,+(?!\S)|[^,]*)"


def preview_images(meta: Element) -> list[str]:
    is_preview = any((meta.attr(name) or "").lower() in _PREVIEWS for name in ("property", "name"))
    return [url] if is_preview and (url := (meta.attr("content") or "").strip()) else []


def lazy_images(media: Element) -> list[str]:
    if _LAZY.isdisjoint(media.attrs):
        return []
    found = [(media.attr(name) or "").strip() for name in LAZY_ADDRESSES]
    found += [url for name in LAZY_LISTS for url in re.findall(_CANDIDATE, media.attr(name) or "")]
    return [url for url in dict.fromkeys(found) if re.fullmatch(_ADDRESS, url) and url != media.attr("src")]
