"""Finding out what WordPress would make of a post, by saving it as a draft that is deleted at once.

What is saved passes filters: kses for an account without `unfiltered_html`, `balanceTags`, `wp_targeted_link_rel` and
those of plugins. They would be applied again to any attempt to put the old text back, and the API has no dry run.
"""

from mendlink.sources.cms.interface import CmsError
from mendlink.sources.cms.wordpress.records import Post
from mendlink.sources.cms.wordpress.replies import RestError
from mendlink.sources.cms.wordpress.rest import RestApi

_SLUG = "mendlink-trial-copy"
_TITLE = "Trial copy by mendlink, safe to delete: "
_FIELDS = "id,title.raw,content.raw,excerpt"
_SHOWN = 40


class Trials:
    def __init__(self, api: RestApi) -> None:
        self._api = api
        self._tidied: set[str] = set()

    async def saved_copy(self, route: str, post: Post, content: str) -> Post:
        """The post with this content, as WordPress stores it."""
        if route not in self._tidied:
            await self._delete_leftovers(route)
            self._tidied.add(route)
        fields = {"title": _TITLE + (post.title.raw or ""), "content": content, "excerpt": post.excerpt.raw or ""}
        copy = await self._api.post(route, fields | {"status": "draft", "slug": _SLUG}, Post, _fields=_FIELDS)
        await self._delete(route, copy)
        return copy

    async def _delete_leftovers(self, route: str) -> None:
        """A run that was killed may have left its draft."""
        query = {
            "status": "draft",
            "slug": f"{_SLUG},{_SLUG}-2",
            "context": "edit",
            "_fields": "id,slug,status,title.raw",
        }
        for draft in await self._api.get(route, list[Post], **query):
            if (
                draft.status == "draft"
                and draft.slug.startswith(_SLUG)
                and (draft.title.raw or "").startswith(_TITLE[:-1])
            ):
                await self._delete(route, draft)

    async def _delete(self, route: str, draft: Post) -> None:
        """A failure ends the saving, or each post would leave another draft."""
        try:
            await self._api.delete(f"{route}/{draft.id}")
        except RestError as error:
            if error.code != "rest_post_invalid_id":
                self._tidied.discard(route)
                raise CmsError(f"the draft “{_TITLE[:-2]}” could not be deleted: {error}") from None


def alteration(post: Post, content: str, copy: Post) -> str | None:
    """How the copy differs from what was sent, as a clause."""
    parts = {
        "content": (content, copy.content.raw),
        "title": ((_TITLE + (post.title.raw or "")).strip(), copy.title.raw),
        "excerpt": (post.excerpt.raw or "", copy.excerpt.raw),
    }
    for name, (sent, stored) in parts.items():
        if sent != (stored or "") and (name == "content" or stored is not None):
            return f"in its {name}, {difference(sent, stored or '')}"
    return None


def difference(sent: str, stored: str) -> str:
    at = next((n for n, pair in enumerate(zip(sent, stored, strict=False)) if pair[0] != pair[1]), None)
    start = max(0, (min(len(sent), len(stored)) if at is None else at) - _SHOWN // 4)
    return f"{sent[start : start + _SHOWN]!r} becomes {stored[start : start + _SHOWN]!r}"
