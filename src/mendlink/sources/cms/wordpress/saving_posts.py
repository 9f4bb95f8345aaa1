"""Saving a post so that nothing but its content changes, and that only as it was sent."""

import re

from mendlink.extract.dates import first_date
from mendlink.sources.cms.interface import Entry, Outcome, SaveResult
from mendlink.sources.cms.wordpress.entries import EntryMaker, is_published
from mendlink.sources.cms.wordpress.markup import POST
from mendlink.sources.cms.wordpress.records import Post
from mendlink.sources.cms.wordpress.replies import RestError
from mendlink.sources.cms.wordpress.rest import RestApi
from mendlink.sources.cms.wordpress.saving import EDITED, GONE, refusal, verdict, write
from mendlink.sources.cms.wordpress.trial import Trials, alteration

_KEPT = ("date", "date_gmt", "slug", "author", "status", "parent", "title", "excerpt")
_FIELDS = ",".join(["id", "link", "modified_gmt", "content", "_links", *_KEPT])
# What `sanitize_title` leaves as it is. An import may have stored another slug, which a save would replace.
_CLEAN_SLUG = re.compile(r"(?:[a-z0-9_]|%[0-9a-f]{2})+(?:-(?:[a-z0-9_]|%[0-9a-f]{2})+)*")
# These keep a post in fields of their own. Its content is then a copy, which nobody sees and their next save replaces.
_PAGE_BUILDER = re.compile(r"""data-elementor-type=|class=["'](?:fl-builder-content|panel-layout|brz )""")
_DRAWN_ELSEWHERE = "its page is not made from its content, but by a page builder or a plugin; edit it there"


class PostSaver:
    def __init__(self, api: RestApi, make: EntryMaker, routes: dict[str, str]) -> None:
        self._api, self._make, self._routes = api, make, routes
        self._trials = Trials(api)

    async def save(self, kind: str, number: int, entry: Entry, content: str) -> SaveResult:
        if kind not in self._routes:
            return GONE
        try:
            return await self._save(kind, f"{self._routes[kind]}/{number}", entry, content)
        except RestError as error:
            return refusal(error)

    async def _save(self, kind: str, route: str, entry: Entry, content: str) -> SaveResult:
        before = await self._api.get(route, Post, context="edit", _fields=_FIELDS)
        if not is_published(before):
            return GONE
        if not self._is_as_read(kind, before, entry):
            return EDITED
        if why := await self._why_unsafe(kind, before, content):
            return SaveResult(Outcome.REFUSED, why)
        lacks_revision = await self._lacks_revision(route, entry.content)
        # WordPress has no conditional save, so the last look comes as late as it can.
        latest = await self._api.get(route, Post, context="edit", _fields="id,link,modified_gmt,content.raw")
        if not self._is_as_read(kind, latest, entry) or (
            lacks_revision and not await self._revise(kind, route, before)
        ):
            return EDITED
        after = await write(self._api, route, before, {"content": content}, _FIELDS)
        result = verdict(before, after, content, _KEPT, self._make.post(kind, after))
        if result.outcome is Outcome.SAVED and _shows_the_old_links(before, after):
            after = await write(self._api, route, after, {"content": entry.content}, _FIELDS)
            is_back = after.content.raw == entry.content
            return SaveResult(
                Outcome.REFUSED if is_back else Outcome.ALTERED, _DRAWN_ELSEWHERE, self._make.post(kind, after)
            )
        return result

    def _is_as_read(self, kind: str, post: Post, entry: Entry) -> bool:
        return post.content.raw == entry.content and self._make.stamp(kind, post).stamp == entry.stamp

    async def _why_unsafe(self, kind: str, post: Post, content: str) -> str | None:
        if _PAGE_BUILDER.search(post.content.rendered or "") and not _PAGE_BUILDER.search(content):
            return _DRAWN_ELSEWHERE
        if (date := first_date([post.date_gmt])) and date.timestamp() > self._api.gateway.clock.now() + 60:
            return "its date is in the future, so saving would unpublish it until then"
        if not _CLEAN_SLUG.fullmatch(post.slug) or await self._shares_its_slug(kind, post):
            return "saving would give it another slug, and so another address"
        if change := alteration(post, content, await self._trial(kind, post, content)):
            if "wp:action-unfiltered-html" in post.links:
                return f"WordPress would alter it on saving: {change}"
            return f"this account may not save unfiltered HTML, so WordPress would alter it: {change}"
        return None

    async def _shares_its_slug(self, kind: str, post: Post) -> bool:
        query = {"slug": post.slug, "status": "any", "exclude": post.id, "per_page": 100, "_fields": "id,slug,parent"}
        others = await self._api.get(self._routes[kind], list[Post], **query)
        return any((other.slug, other.parent) == (post.slug, post.parent) and other.id != post.id for other in others)

    async def _trial(self, kind: str, post: Post, content: str) -> Post:
        """As a plain post where there are such, since plugins do more when a product or an event is created."""
        return await self._trials.saved_copy(self._routes.get("post", self._routes[kind]), post, content)

    async def _lacks_revision(self, route: str, content: str) -> bool:
        try:
            query = {"per_page": 1, "context": "edit", "_fields": "id,content"}
            revisions = await self._api.get(f"{route}/revisions", list[Post], **query)
        except RestError as error:
            if error.is_refusal:  # Its type has none.
                return False
            raise
        return all(revision.content.raw != content for revision in revisions)

    async def _revise(self, kind: str, route: str, post: Post) -> bool:
        """A revision holds a post as it is after a save, so an empty save makes one to go back to.

        False if that brings somebody's edit to light.
        """
        stored = (await self._api.post(route, {}, Post, _fields="id,content.raw")).content.raw
        return (
            stored == post.content.raw or stored == (await self._trial(kind, post, post.content.raw or "")).content.raw
        )


def _shows_the_old_links(before: Post, after: Post) -> bool:
    """Whether a change of links has had no effect on the page."""
    old, new, was_shown, is_shown = (
        [link.written for link in POST.extract(text or "", "").occurrences]
        for text in (before.content.raw, after.content.raw, before.content.rendered, after.content.rendered)
    )
    return was_shown == is_shown and not (set(old) - set(new)).isdisjoint(is_shown)
