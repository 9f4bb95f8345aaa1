"""Whether a comment is plain enough to pass WordPress's filters unchanged. No I/O.

There is no trial as for a post, because a new comment would be announced by e-mail and count for its author.
"""

import re

from mendlink import urls
from mendlink.sources.cms.wordpress.records import Comment

# What kses, `balanceTags` and `wp_rel_ugc` leave alone, whoever wrote the comment.
_TEXT = r"(?:[^<>&\x00-\x08\x0b\x0c\x0e-\x1f\\]|\\(?!\\*0)|&(?:amp|lt|gt|quot|nbsp);)"
_URL = r"""https?://(?:[^\s<>&"'\\\x00-\x1f]|&amp;)++"""
_LINK = re.compile(rf'<a href="({_URL})"( rel="[a-z ]*")?>{_TEXT}*+</a>')
_PLAIN = re.compile(rf"(?:{_TEXT}|<(b|i|em|strong|code|cite|blockquote)>{_TEXT}*+</\1>)*+")
_PLAIN_NAME = re.compile(r'(?:(?:[^\s<>&"%]|&amp;)++ ?)*+')


def why_altered(comment: Comment, content: str, home: str) -> str:
    """Empty if the comment can be saved with this content. `home` is the site's address."""
    if content != content.strip(" \t\r\n") or not _PLAIN.fullmatch(_LINK.sub("link", content)):
        return "WordPress filters a comment on saving, and might alter this one's markup"
    for link in _LINK.finditer(content):
        # Versions differ in what they make of a link to the site itself.
        if link[2] != ' rel="nofollow ugc"' or urls.domain_of(home) in link[1].lower().split("/")[2]:
            return "WordPress would change the rel attribute of its links on saving"
    if not _PLAIN_NAME.fullmatch(comment.author_name) or not re.fullmatch(f"(?:{_URL})?", comment.author_url):
        return "WordPress might alter its author's name or address on saving"
    return ""
