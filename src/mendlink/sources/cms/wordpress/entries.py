"""The API's posts and comments as entries. No I/O."""

import hashlib
import re

from mendlink import urls
from mendlink.extract.dates import first_date
from mendlink.extract.readers.html_tags import unescape_value
from mendlink.sources.cms.interface import Entry, Stamp
from mendlink.sources.cms.wordpress.comment_filters import why_altered
from mendlink.sources.cms.wordpress.markup import POST
from mendlink.sources.cms.wordpress.records import Comment, Post, Text
from mendlink.sources.cms.wordpress.replies import plain

COMMENT = "comment"

# Kinds of post that WordPress and its plugins keep for themselves.
_NOT_PAGES = (
    "wp_",
    "acf-",
    "attachment",
    "nav_menu_item",
    "revision",
    "custom_css",
    "customize_changeset",
    "oembed_cache",
)


class Addresses:
    """`home` is that of the site and `screens` that of WordPress itself. Both end in a slash."""

    def __init__(self, home: str, screens: str) -> None:
        self.home, self._screens = home, screens

    def name(self, kind: str, number: int) -> str:
        return f"{self.home}#comment-{number}" if kind == COMMENT else f"{self.home}?p={number}"

    def edit_screen(self, kind: str, number: int) -> str:
        screen = (
            f"comment.php?action=editcomment&c={number}" if kind == COMMENT else f"post.php?post={number}&action=edit"
        )
        return f"{self._screens}wp-admin/{screen}"


def web_address(written: str) -> str | None:
    """What a site says of its addresses ends up in links that a person clicks."""
    url = urls.serialise(written) if urls.has_web_scheme(written) else None
    return url and urls.without_credentials(url)


def folder_of(written: str) -> str | None:
    url = web_address(written)
    return url and re.split("[?#]", url)[0].rstrip("/") + "/"


def is_page_type(kind: str) -> bool:
    return not kind.startswith(_NOT_PAGES)


def is_published(post: Post) -> bool:
    return post.status == "publish" and not post.content.protected


class EntryMaker:
    """`is_private` says that the site is on the user's own network."""

    def __init__(self, addresses: Addresses, *, signed_in: bool, is_private: bool) -> None:
        self.addresses, self._signed_in, self._is_private = addresses, signed_in, is_private

    def stamp(self, kind: str, post: Post) -> Stamp:
        """A new parent or permalink structure moves a post, and so its relative links, without modifying it."""
        stamp = _digest(post.modified_gmt, post.link, self._signed_in)
        return Stamp(f"{kind}:{post.id}", self.addresses.name(kind, post.id), stamp)

    def post(self, kind: str, post: Post) -> Entry:
        id, name, stamp = self.stamp(kind, post)
        return Entry(
            id=id,
            stamp=stamp,
            name=name,
            url=web_address(post.link) or name,
            edit_url=self.addresses.edit_screen(kind, post.id),
            title=plain(_text(post.title)),
            date=first_date([post.date_gmt, post.date]),
            content=_text(post.content),
            format=POST,
            read_only=self._why_read_only(post.content),
            own=self._is_private,
        )

    def comment(self, comment: Comment) -> Entry:
        name, content = self.addresses.name(COMMENT, comment.id), _text(comment.content)
        return Entry(
            id=f"{COMMENT}:{comment.id}",
            stamp=_digest(content, comment.author_url, comment.link),  # WordPress does not date a comment's edits.
            name=name,
            url=web_address(comment.link) or name,
            edit_url=self.addresses.edit_screen(COMMENT, comment.id),
            title=comment_title(comment.author_name),
            date=first_date([comment.date_gmt, comment.date]),
            content=content,
            format=POST,
            read_only=self._why_read_only(comment.content) or why_altered(comment, content, self.addresses.home),
            is_comment=True,
            author_url=author_url(comment.author_url),
        )

    def _why_read_only(self, content: Text) -> str:
        if content.raw is not None:
            return ""
        return "this account may not edit it" if self._signed_in else "editing it needs wordpress_auth"


def comment_title(author: str) -> str:
    return f"Comment by {plain(author) or 'Anonymous'}"


def author_url(stored: str) -> str:
    """Old comment forms were filled in with the scheme beforehand, and WordPress shows no link for that."""
    return "" if stored == "http://" else unescape_value(stored)


def _text(text: Text) -> str:
    return text.rendered or "" if text.raw is None else text.raw


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()
