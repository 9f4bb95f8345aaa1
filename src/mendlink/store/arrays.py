"""Giving PostgreSQL many values as one parameter. A statement for each row would cost several times the row itself."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine


class _Array(sa.TypeDecorator[Any]):
    impl = sa.ARRAY
    cache_ok = True

    def __init__(self, item: TypeEngine[Any]) -> None:
        super().__init__(item)
        self.item = item

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[Any], list[Any]]:
        """psycopg refuses a list of mixed types, such as 0 among floats."""
        item = self.item
        processor = item.bind_processor(dialect) if isinstance(item, sa.TypeDecorator) else None
        convert: Callable[[Any], Any] = processor or item.python_type
        return lambda values: [None if value is None else convert(value) for value in values]


def is_in(db: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[Any]) -> sa.ColumnElement[bool]:
    """`column.in_(values)`, for either database."""
    if db.dialect.name != "postgresql":
        return column.in_(list(values))
    return column == sa.any_(sa.bindparam(None, list(values), _Array(column.type)))


@functools.cache
def given_rows(*columns: sa.Column[Any]) -> sa.TableValuedAlias:
    """A table with these columns, whose rows a statement is given through `as_arrays`."""
    arrays = (sa.bindparam(f"given_{column.name}", type_=_Array(column.type)) for column in columns)
    names = (sa.column(column.name, column.type) for column in columns)
    return sa.func.unnest(*arrays).table_valued(*names).render_derived("given")


def as_arrays(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {f"given_{name}": list(map(itemgetter(name), rows)) for name in rows[0]}
