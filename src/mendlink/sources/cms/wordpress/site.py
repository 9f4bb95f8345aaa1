"""A WordPress site as a `Cms`."""

import datetime as dt
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import Self

from mendlink import urls
from mendlink.model import Note, Problem
from mendlink.net.gateway import Gateway
from mendlink.sources.cms.interface import CmsError, Entry, Outcome, SaveResult, Stamp
from mendlink.sources.cms.wordpress.discovery import find_api
from mendlink.sources.cms.wordpress.entries import (
    COMMENT,
    Addresses,
    EntryMaker,
    folder_of,
    is_page_type,
    is_published,
)
from mendlink.sources.cms.wordpress.records import Comment, Index, Post, PostType
from mendlink.sources.cms.wordpress.replies import NotSignedIn, RestError
from mendlink.sources.cms.wordpress.rest import PAGE_SIZE, RestApi
from mendlink.sources.cms.wordpress.saving_comments import COMMENTS, CommentSaver
from mendlink.sources.cms.wordpress.saving_posts import PostSaver
from mendlink.sources.cms.wordpress.signing_in import with_cause
from mendlink.sources.cms.wordpress.sitemap import types_in_sitemap

MAX_UNREADABLE = 20

# Only what is asked for is worked out, and rendering a post costs the server more than all the rest.
_LISTED = "id,link,status,modified_gmt,content.protected"
_AS_STORED = f"{_LISTED},date,date_gmt,title.raw,content.raw"
_AS_SHOWN = f"{_LISTED},date,date_gmt,title.rendered,content.rendered"
_OF_COMMENTS = "id,post,link,status,date,date_gmt,content,author_name,author_url"
_ROUTE = re.compile(r"[\w-]+(?:[/.][\w-]+)*", re.ASCII)
# The API compares times with the site's local ones, whose zone may have been another when a post was saved.
_ANY_ZONE = dt.timedelta(hours=26)


class WordPress:
    side_effects = (
        "WordPress treats each save as a click on Update: the post gets a new modification date and a revision, and "
        "linked sites get pingbacks unless that is off under Settings > Discussion. A post that WordPress "
        "would alter in any other way is left alone, which shows only on saving."
    )

    def __init__(self, api: RestApi, index: Index, routes: dict[str, str], editable: set[str]) -> None:
        """`routes` are those of the public post types, and `editable` the types of which the account may edit some."""
        self.url = folder_of(index.home) or urls.origin_of(api.root) + "/"
        self.notes = api.notes
        self._api, self._routes, self._editable = api, routes, editable
        addresses = Addresses(self.url, folder_of(index.url) or self.url)
        self._make = EntryMaker(addresses, signed_in=api.signed_in, is_private=api.is_private)
        self._posts, self._comments = PostSaver(api, self._make, routes), CommentSaver(api, self._make, index)
        self._is_published: dict[int, bool] = {}
        self._moderates: bool | None = None if api.signed_in else False
        self._unreadable = 0

    @classmethod
    async def connect(cls, url: str, gateway: Gateway) -> Self:
        api, index = await find_api(url, gateway, gateway.settings.wordpress_auth)
        editable = await _editable_types(api, index) if api.signed_in else {}
        types = await api.get("wp/v2/types", dict[str, PostType]) | editable
        routes = {
            name: route
            for name, kind in types.items()
            if is_page_type(name)
            and kind.viewable
            and _ROUTE.fullmatch(route := f"{kind.rest_namespace}/{kind.rest_base}")
        }
        return cls(api, index, routes, set(editable))

    async def entries(self, since: dt.datetime | None = None) -> AsyncIterator[Entry | Problem]:
        earliest = since and f"{since.astimezone(dt.UTC) - _ANY_ZONE:%Y-%m-%dT%H:%M:%S}"
        for kind in self._routes:
            async for posts in self._list(kind, **({"modified_after": earliest} if earliest else {})):
                wanted = [post.id for post in posts if _is_after(post.modified_gmt, since)]
                async for entry in self._read_posts(kind, wanted):
                    yield entry
        async for comment in self._list_comments(**({"after": earliest} if earliest else {})):
            if _is_after(comment.date_gmt, since):
                yield self._make.comment(comment)
        await self._note_types_not_in_api()

    async def stamps(self) -> AsyncIterator[Stamp]:
        for kind in self._routes:
            async for posts in self._list(kind):
                for post in posts:
                    yield self._make.stamp(kind, post)
        async for comment in self._list_comments():
            entry = self._make.comment(comment)
            yield Stamp(entry.id, entry.name, entry.stamp)
        await self._note_types_not_in_api()

    async def read(self, ids: Iterable[str]) -> AsyncIterator[Entry | Problem]:
        by_kind: dict[str, list[int]] = {}
        for kind, number in map(_parts, dict.fromkeys(ids)):
            by_kind.setdefault(kind, []).append(number)
        for kind, numbers in by_kind.items():
            for batch in _batches(numbers):
                if kind == COMMENT:
                    async for comment in self._list_comments(include=_commas(batch)):
                        yield self._make.comment(comment)
                elif kind in self._routes:
                    async for entry in self._read_posts(kind, batch):
                        yield entry

    async def save(self, entry: Entry, content: str) -> SaveResult:
        kind, number = _parts(entry.id)
        if entry.read_only:
            return SaveResult(Outcome.REFUSED, entry.read_only)
        if self._api.charset not in ("utf-8", "utf8"):
            return SaveResult(Outcome.REFUSED, "the site does not store UTF-8, so saving could garble its text")
        if kind == COMMENT:
            return await self._comments.save(number, entry, content)
        return await self._posts.save(kind, number, entry, content)

    async def _list(self, kind: str, **query: object) -> AsyncIterator[list[Post]]:
        """Listed as for a visitor, because for editing WordPress leaves out what the account may not edit."""
        is_first = True
        try:
            async for posts in self._api.pages(self._routes[kind], Post, _fields=_LISTED, **query):
                is_first = False
                self._is_published |= {post.id: is_published(post) for post in posts}
                yield list(filter(is_published, posts))
        except RestError as error:
            if kind in ("post", "page") or not (is_first and error.is_refusal and error.code):
                raise
            self._note(f"WordPress does not show the entries of the type {kind}, so they were not read.", caveat=True)

    async def _read_posts(self, kind: str, numbers: Sequence[int]) -> AsyncIterator[Entry | Problem]:
        """One post may be too much for the server, or crash a plugin; halving the request finds it."""
        try:
            posts = await self._fetch(kind, numbers)
        except RestError as error:
            if error.status != 500 or self._unreadable >= MAX_UNREADABLE:
                raise
            if len(numbers) == 1:
                self._unreadable += 1
                yield Problem(self._make.addresses.name(kind, numbers[0]), f"cannot be read: {error}")
                return
            for half in numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]:
                async for entry in self._read_posts(kind, half):
                    yield entry
        else:
            for post in filter(is_published, posts):
                yield self._make.post(kind, post)

    async def _fetch(self, kind: str, numbers: Sequence[int]) -> list[Post]:
        found: dict[int, Post] = {}
        for context, fields in [("edit", _AS_STORED)] * (kind in self._editable) + [("view", _AS_SHOWN)]:
            if missing := [number for number in numbers if number not in found]:
                query = {"include": _commas(missing), "per_page": PAGE_SIZE, "context": context, "_fields": fields}
                found |= {post.id: post for post in await self._api.get(self._routes[kind], list[Post], **query)}
        return [found[number] for number in numbers if number in found]

    async def _list_comments(self, **query: object) -> AsyncIterator[Comment]:
        """An account also sees the comments on drafts and private posts, which are left out."""
        try:
            context = "edit" if await self._may_moderate() else "view"
            async for comments in self._api.pages(COMMENTS, Comment, context=context, _fields=_OF_COMMENTS, **query):
                await self._look_up({comment.post for comment in comments})
                for comment in comments:
                    if comment.status == "approved" and self._is_published[comment.post]:
                        yield comment
        except RestError as error:
            if error.code != "rest_no_route":  # As plugins that turn comments off have it.
                raise
            self._note("The REST API has no comments, so none were read.")

    async def _may_moderate(self) -> bool:
        if self._moderates is None:
            try:
                await self._api.get(COMMENTS, object, context="edit", per_page=1, _fields="id")
                self._moderates = True
            except RestError as error:
                if error.code != "rest_forbidden_context":
                    raise
                self._moderates = False
        return self._moderates

    async def _look_up(self, posts: set[int]) -> None:
        for kind in self._routes:
            if unknown := sorted(posts - self._is_published.keys()):
                async for _ in self._list(kind, include=_commas(unknown)):
                    pass
        self._is_published |= dict.fromkeys(posts - self._is_published.keys(), False)

    async def _note_types_not_in_api(self) -> None:
        if not self.url.startswith(urls.origin_of(self._api.root) + "/"):
            return  # Only the origin that the user named is trusted.
        public = await types_in_sitemap(self._api.gateway, self.url)
        if missing := sorted(filter(is_page_type, public - self._routes.keys())):
            self._note(
                f"These post types are public, but not in the REST API, and were not read: {', '.join(missing[:20])}. "
                "Turn on their `show_in_rest`, or check the site's export.",
                caveat=True,
            )

    def _note(self, message: str, *, caveat: bool = False) -> None:
        if (note := Note(message, caveat)) not in self.notes:
            self.notes.append(note)


async def _editable_types(api: RestApi, index: Index) -> dict[str, PostType]:
    """This is also the test of the password."""
    try:
        return await api.get("wp/v2/types", dict[str, PostType], context="edit")
    except RestError as error:
        if error.code == "rest_cannot_view" and error.status == 403:
            raise CmsError("the account in wordpress_auth may edit nothing; use an editor's") from None
        if error.status == 401 and "application-passwords" not in index.authentication:
            cause = (
                "the site takes no application passwords; they need WordPress 5.6, https, and no plugin against them"
            )
            raise CmsError(cause) from None
        folder = folder_of(index.url) or ""
        if isinstance(error, NotSignedIn) and folder.startswith(urls.origin_of(api.root) + "/"):
            raise await with_cause(error, api.gateway, folder, api.gateway.settings.wordpress_auth or "") from None
        raise


def _is_after(gmt: str | None, since: dt.datetime | None) -> bool:
    return since is None or gmt is None or gmt >= f"{since.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%S}"


def _parts(id: str) -> tuple[str, int]:
    kind, _, number = id.rpartition(":")
    return kind, int(number)


def _batches(numbers: list[int]) -> Iterator[list[int]]:
    return (numbers[at : at + PAGE_SIZE] for at in range(0, len(numbers), PAGE_SIZE))


def _commas(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))
