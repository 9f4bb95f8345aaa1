"""Column types, and text made fit for them."""

import re
from enum import StrEnum
from typing import Any

import msgspec
import sqlalchemy as sa

# SQLite only makes a row's own number of a column that is declared INTEGER.
Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no driver can encode the surrogates that stand for a file name's stray bytes."""
    return _UNSTORABLE.sub("\ufffd", text)


class Json(sa.TypeDecorator[Any]):
    """A typed value, kept as JSON text."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._decode = msgspec.json.Decoder(kind).decode

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else self._decode(value)


class EnumText(sa.TypeDecorator[Any]):
    """A member of an enumeration, kept as text so that a new member needs no migration."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, kind: type[StrEnum]) -> None:
        super().__init__()
        self.kind = kind
        self._members = {member.value: member for member in kind}

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> StrEnum | None:
        return None if value is None else self._members[value]
