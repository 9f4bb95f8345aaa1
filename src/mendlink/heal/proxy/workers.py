"""Several processes that serve one listening socket. They share nothing else, but for the database."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from mendlink.heal import logger

CHECK_SECONDS = 0.5
STOP_SECONDS = 15


def supervise(work: Callable[[], None], count: int) -> None:
    """Keeps `count` processes running until SIGTERM or SIGINT. `work` must be picklable, and return on SIGTERM."""
    signals: list[int] = []
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda received, _: signals.append(received))
    workers = [_start(work) for _ in range(count)]
    try:
        while True:
            time.sleep(CHECK_SECONDS)
            if signals:
                return
            for index, worker in enumerate(workers):
                if not worker.is_alive():
                    logger.error("worker %s ended with status %s, and is replaced", worker.pid, worker.exitcode)
                    workers[index] = _start(work)
    finally:
        _stop(workers)


def _start(work: Callable[[], None]) -> BaseProcess:
    # A fork would copy the parent's threads' locks, and is unsafe on macOS.
    worker = multiprocessing.get_context("spawn").Process(target=_work, args=(work,), name="mendlink-worker")
    worker.start()
    return worker


def _stop(workers: list[BaseProcess]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()
        worker.join()


def _work(work: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which then stops its workers.
    threading.Thread(target=_stop_with_parent, name="mendlink-parent", daemon=True).start()
    work()


def _stop_with_parent() -> None:
    """If the parent is killed, its workers must not keep the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
