"""A site's URLs once more, packed into blocks, so that a search reads 30,000 short rows for a million links.

A trigram index would need an extension of PostgreSQL, and would be written again at every check of a link.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from mendlink.store.arrays import is_in
from mendlink.store.database import execute_many, insert_into
from mendlink.store.tables.service import search_block

LINKS_A_BLOCK = 32  # Stored blocks are numbered by it.

_BLOCKS_AT_ONCE = 500
_block = search_block.c


def add_to_blocks(db: sa.Connection, site_id: int, texts: Mapping[int, str]) -> None:
    """`texts` are what is searched of new links, by their ids."""
    blocks: dict[int, list[int]] = defaultdict(list)
    for id in texts:
        blocks[id // LINKS_A_BLOCK].append(id)
    rows = [
        {
            "site_id": site_id,
            "number": number,
            "ids": "".join(f"{id}\n" for id in ids),
            "texts": "".join(f"{_as_line(texts[id])}\n" for id in ids),
        }
        for number, ids in blocks.items()
    ]
    insert = insert_into(db, search_block)
    longer = {name: _block[name] + insert.excluded[name] for name in ("ids", "texts")}
    execute_many(db, insert.on_conflict_do_update(index_elements=search_block.primary_key, set_=longer), rows)


def remove_from_blocks(db: sa.Connection, site_id: int, link_ids: Collection[int]) -> None:
    """A few thousand at most. The rest of their blocks is added anew."""
    theirs = (_block.site_id == site_id, is_in(db, _block.number, {id // LINKS_A_BLOCK for id in link_ids}))
    entries = _entries(db.execute(sa.delete(search_block).where(*theirs).returning(_block.ids, _block.texts)))
    gone = set(link_ids)
    add_to_blocks(db, site_id, {int(id): text for id, text in entries if int(id) not in gone})


def links_that_may_contain(db: sa.Connection, site_id: int, text: str) -> Iterator[int]:
    """Their ids, the oldest first, in whatever state. It reads only as far as it is iterated."""
    line, last = _as_line(text), -1
    position = sa.func.instr if db.dialect.name == "sqlite" else sa.func.strpos
    query = sa.select(_block.ids, _block.texts, _block.number).order_by(_block.number).limit(_BLOCKS_AT_ONCE)
    query = query.where(_block.site_id == site_id, position(_block.texts, line) > 0)
    while True:
        blocks = db.execute(query.where(_block.number > last)).all()
        yield from (int(id) for id, each in _entries(blocks) if line in each)
        if len(blocks) < _BLOCKS_AT_ONCE:
            return
        last = blocks[-1].number


def _entries(blocks: Iterable[Sequence[Any]]) -> Iterator[tuple[str, str]]:
    for ids, texts, *_ in blocks:
        yield from zip(ids.split(), texts.split("\n"), strict=False)


def _as_line(text: str) -> str:
    return text.lower().replace("\n", " ")
