"""Long lists, a page at a time."""

import math
from typing import Annotated

from fastapi import Query

PAGE_SIZE = 50
MAX_LIMIT = 500
MAX_OFFSET = 1_000_000_000

# The dashboard's
PageNumber = Annotated[int, Query(ge=1, le=MAX_OFFSET // PAGE_SIZE)]
# The API's
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET)]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]


def window(page: int) -> tuple[int, int]:
    """The offset and the limit."""
    return (page - 1) * PAGE_SIZE, PAGE_SIZE


def last_page(total: int) -> int:
    return max(1, math.ceil(total / PAGE_SIZE))
