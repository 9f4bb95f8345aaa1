"""Regular expressions that are compiled when they are first used.

A check imports many patterns and needs few of them; compiling all would be a large part of a short run.
"""

import re
from typing import AnyStr, cast


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # From here on it is found without this method.
        return value


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """`re.compile`, for a module's constants. Use its methods: functions such as `re.sub` do not accept it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))
