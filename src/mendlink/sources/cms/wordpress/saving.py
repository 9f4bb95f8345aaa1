"""What saving a post and saving a comment have in common."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from mendlink.sources.cms.interface import Entry, Outcome, SaveResult
from mendlink.sources.cms.wordpress.records import Comment, Post
from mendlink.sources.cms.wordpress.replies import RestError
from mendlink.sources.cms.wordpress.rest import RestApi
from mendlink.sources.cms.wordpress.trial import difference

R = TypeVar("R", Post, Comment)

EDITED = SaveResult(Outcome.CHANGED_MEANWHILE, "it was edited after it was read; run again")
GONE = SaveResult(Outcome.CHANGED_MEANWHILE, "it is no longer published")


def refusal(error: RestError) -> SaveResult:
    """Raises an error that is not about one entry."""
    if not error.is_refusal or error.status == 401:
        raise error
    return GONE if error.code.endswith("_invalid_id") else SaveResult(Outcome.REFUSED, str(error))


async def write(api: RestApi, route: str, before: R, fields: Mapping[str, str], shown: str) -> R:
    """Gives the record, with the fields in `shown`, as it is read back. Raises `RestError` if nothing was written.

    A plugin may crash, or the connection drop, after WordPress has saved; so only reading tells what happened.
    """
    failure = None
    try:
        await api.post(route, fields, object, _fields="id")
    except RestError as error:
        failure = error
    try:
        after = await api.get(route, type(before), context="edit", _fields=shown)
    except RestError as error:
        raise RestError(f"it was sent, but could not be read back: {error}") from None
    if failure and after.content.raw == before.content.raw:
        raise failure
    return after


def verdict(before: R, after: R, content: str, kept: Iterable[str], entry: Entry) -> SaveResult:
    """`kept` are the fields that must not have changed, and `entry` is made of `after`."""
    if after.content.raw == before.content.raw != content:
        return SaveResult(Outcome.REFUSED, "WordPress took the change, but still gives the old text", entry)
    if after.content.raw != content:
        return SaveResult(Outcome.ALTERED, f"in its content, {difference(content, after.content.raw or '')}", entry)
    for name in kept:
        if (old := _stored(before, name)) != (new := _stored(after, name)):
            return SaveResult(Outcome.ALTERED, f"in its {name}, {difference(old, new)}", entry)
    return SaveResult(Outcome.SAVED, entry=entry)


def _stored(record: Post | Comment, name: str) -> str:
    value = getattr(record, name)
    return str(getattr(value, "raw", value)).strip()
