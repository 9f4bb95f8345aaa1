"""Rows as the records whose fields are their columns, and lists of them a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink.store.arrays import is_in
from mendlink.store.database import batches

T = TypeVar("T")


class Paged(Struct, Generic[T], frozen=True):
    """One page of a list, and the length of the whole. If it `is_partial`, the whole is not all that there is."""

    items: list[T]
    total: int
    is_partial: bool = False


def first(db: sa.Connection, record: Callable[..., T], statement: sa.Executable) -> T | None:
    row = db.execute(statement).first()
    return record(*row) if row else None


def paged(db: sa.Connection, record: Callable[..., T], query: sa.Select[Any], offset: int, limit: int) -> Paged[T]:
    """`query` reads one table, and has a WHERE."""
    assert query.whereclause is not None
    rows = db.execute(query.offset(offset).limit(limit))
    return Paged([record(*row) for row in rows], count_rows(db, query.whereclause))


def count_rows(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> int:
    return db.execute(sa.select(sa.func.count()).where(*conditions)).scalar_one()


def values_of(record: Struct, without: str = "id") -> dict[str, Any]:
    values = structs.asdict(record)
    del values[without]
    return values


def rows_in(
    db: sa.Connection, query: sa.Select[*tuple[Any, ...]], column: sa.ColumnElement[Any], values: Sequence[Any]
) -> Iterator[Any]:
    """Those of `query` whose `column` has one of the values, however many there are."""
    return (row for batch in batches(values) for row in db.execute(query.where(is_in(db, column, batch))).all())
