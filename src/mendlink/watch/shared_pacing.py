"""A gateway's side of the turns that are reserved in the database."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from mendlink.store.queries import turns
from mendlink.urls import MAX_HOST_LENGTH
from mendlink.watch.service import Service, StoreError

A = TypeVar("A")
R = TypeVar("R")

MAX_HOLD = 86400.0
_TRIES = 3
_FREE_SECONDS = 0.25  # How long a host that needs no gap is taken to have asked for no pause.
_RETRY_SECONDS = 1.0


class SharedPacing:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._turns = _Together(service, self._reserve_all)
        self._pauses = _Together(service, self._pauses_of)
        self._restraints = _Together(service, self._restrain_all)
        self._free_until: dict[str, float] = {}

    async def reserve(self, holder: str, host: str, gap: float) -> float:
        """Waits for the host's turn and gives 0; or gives the seconds for which the host wants to be left alone."""
        host = host[:MAX_HOST_LENGTH]
        if not gap:
            if self._free_until.get(host, 0) > time.monotonic():
                return 0
            pause = await self._pauses.ask(host)
            if pause is None:
                self._free_until[host] = time.monotonic() + _FREE_SECONDS
            if pause != 0:
                return pause or 0
        missed = None
        for _ in range(_TRIES):
            answer, answered_at = await self._turns.ask(turns.TurnRequest(host, gap, holder, missed))
            if answer.held:
                return answer.wait
            begins = answered_at + answer.wait
            if begins > time.monotonic():
                await asyncio.sleep(begins - time.monotonic())
                if pause := await self._pauses.ask(host):
                    return pause
            if time.monotonic() - begins < turns.HANDOVER_SECONDS:
                break
            missed = answer.ends_at
        return 0

    def hold(self, host: str, seconds: float) -> None:
        self._free_until.pop(host, None)
        self._restraints.ask((host[:MAX_HOST_LENGTH], min(seconds, MAX_HOLD), True))

    def delay(self, host: str, seconds: float) -> None:
        self._free_until.pop(host, None)
        self._restraints.ask((host[:MAX_HOST_LENGTH], seconds, False))

    def forget_idle_hosts(self) -> None:
        self._free_until.clear()

    async def close(self) -> None:
        await self._restraints.close(patience=_RETRY_SECONDS)
        await self._turns.close()
        await self._pauses.close()

    def _reserve_all(self, asks: Sequence[turns.TurnRequest]) -> list[tuple[turns.Answer, float]]:
        with self._service.writing() as db:
            answers, answered_at = turns.reserve(db, asks)
        return [(answer, answered_at) for answer in answers]

    def _pauses_of(self, hosts: Sequence[str]) -> list[float | None]:
        with self._service.reading() as db:
            return list(map(turns.restraints(db, list(set(hosts))).get, hosts))

    def _restrain_all(self, asks: Sequence[tuple[str, float, bool]]) -> list[None]:
        holds = {host: seconds for host, seconds, is_hold in sorted(asks) if is_hold}
        delays = {host: seconds for host, seconds, is_hold in asks if not is_hold}
        with self._service.writing() as db:
            turns.restrain(db, holds, delays)
        return [None] * len(asks)


class _Together(Generic[A, R]):
    """Answers in one transaction all that were asked while the last one ran. Without the database, they wait."""

    def __init__(self, service: Service, answer: Callable[[Sequence[A]], Sequence[R]]) -> None:
        self._service, self._answer = service, answer
        self._waiting: list[tuple[A, asyncio.Future[R]]] = []
        self._task: asyncio.Task[None] | None = None

    def ask(self, question: A) -> asyncio.Future[R]:
        future: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())
        return future

    async def close(self, patience: float = 0) -> None:
        if self._task:
            await asyncio.wait([self._task], timeout=patience)
            self._task.cancel()

    async def _work(self) -> None:
        while batch := [pair for pair in self._waiting if not pair[1].done()]:
            self._waiting = []
            try:
                answers = await self._service.call(self._answer, [question for question, _ in batch])
            except StoreError:
                self._waiting[:0] = batch
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            except Exception as error:  # Whoever waits must hear of it, or would wait for ever.
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
                continue
            for (_, future), answer in zip(batch, answers, strict=True):
                if not future.done():
                    future.set_result(answer)
