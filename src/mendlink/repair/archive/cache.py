"""Where the command line keeps an archive's answers."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from mendlink.model import Problem
from mendlink.repair.archive.lookup import KEPT_SECONDS
from mendlink.settings.check import CheckSettings

if TYPE_CHECKING:
    from mendlink.store.cache import Cache
    from mendlink.store.queries.archive import ArchiveAnswers

T = TypeVar("T")


class AnswerCache:
    """In memory for this run, and in the cache for the next. A cache that fails costs a warning, not the run."""

    def __init__(self, settings: CheckSettings) -> None:
        self._folder, self._usable = settings.cache_dir, settings.cache
        self._cache: Cache | None = None
        self._memory: dict[str, str] = {}
        self._lock = threading.Lock()
        self.problems: list[Problem] = []

    def recall(self, question: str, since: float) -> str | None:
        return self._memory.get(question) or self._use(lambda store: store.recall(question, since))

    def record(self, question: str, answer: str, now: float) -> None:
        self._use(lambda store: store.record(question, answer, now))
        if not self._usable:
            self._memory[question] = answer

    def close(self) -> None:
        if self._cache:
            self._use(lambda store: store.forget(time.time() - KEPT_SECONDS))
            self._cache.close()

    def _use(self, action: Callable[["ArchiveAnswers"], T]) -> T | None:
        with self._lock:
            if not self._usable:
                return None
            from mendlink.store.cache import Cache, CacheError
            from mendlink.store.queries.archive import ArchiveAnswers

            try:
                self._cache = self._cache or Cache(self._folder)
                with self._cache.guarded():
                    return action(ArchiveAnswers(self._cache.engine))
            except CacheError as error:
                self._usable = False
                self.problems.append(Problem("cache", str(error), incomplete=False))
                return None
