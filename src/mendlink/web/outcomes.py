"""What came of a form, carried in a cookie over the redirect that follows every post."""

import base64
import zlib
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace
from starlette.datastructures import FormData

MAX_COOKIE = 2_400  # By default, nginx refuses a response whose headers exceed 4 KB in all.
MAX_MESSAGE = 500

_MAX_UNPACKED = 1 << 20
_TOO_LONG = " What you typed is too long to be filled in again; your browser's Back button leads to it."


class Refusal(Struct, frozen=True, tag=True, array_like=True):
    """The form of `page` that was sent to `action` changed nothing. `typed` fills its fields in again."""

    page: str
    action: str
    status: Annotated[int, Meta(ge=200, lt=500)]
    message: str
    typed: dict[str, str] = {}
    retry_after: int | None = None


class NewSecret(Struct, frozen=True, tag=True, array_like=True):
    """Something that `page` shows once, such as a token. `owner` says whose it is."""

    page: str
    value: str
    owner: str = ""


class Notice(Struct, frozen=True, tag=True, array_like=True):
    """What the next page says was done. `undo` is the address of a form that takes it back."""

    text: str
    is_warning: bool = False
    undo: str = ""


Outcome = Refusal | NewSecret


def worth_keeping(form: FormData) -> dict[str, str]:
    """The fields that may be filled in again: no password is. Several values of one name stand one a line."""
    return {
        name: "\n".join(map(str, form.getlist(name)))
        for name in form
        if name not in ("csrf", "form_page", "current") and "password" not in name
    }


def pack(outcome: Outcome | Notice) -> str:
    packed = base64.urlsafe_b64encode(zlib.compress(msgspec.json.encode(outcome), 9)).decode().rstrip("=")
    if len(packed) > MAX_COOKIE and isinstance(outcome, Refusal) and outcome.typed:
        return pack(replace(outcome, typed={}, message=outcome.message.rstrip(".") + "." + _TOO_LONG))
    return packed


def unpack(cookie: str) -> Outcome | Notice | None:
    try:
        text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(cookie + "=="), _MAX_UNPACKED)
        outcome: Outcome | Notice = msgspec.json.decode(text, type=Outcome | Notice)
    except (ValueError, zlib.error):
        return None
    return outcome
