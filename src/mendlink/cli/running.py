"""Running a session, with its progress shown."""

from collections.abc import Callable
from functools import partial

from mendlink.cli.process import collect_garbage_rarely
from mendlink.cli.progress import ProgressLine
from mendlink.report.text import counted
from mendlink.run.session import Session


def run_session(session: Session, on_read: Callable[[], None] = lambda: None) -> bool:
    """Reads the files, calls `on_read`, and asks the web. False if Ctrl-C cut it short."""
    collect_garbage_rarely()
    try:
        with ProgressLine() as progress:
            session.read_files()
            on_read()
            if session.needs_the_web:
                _ask_the_web(session, partial(_show, session, progress) if progress.is_shown else None)
    except KeyboardInterrupt:
        return False
    return True


def _ask_the_web(session: Session, tick: Callable[[], None] | None) -> None:
    from mendlink.run.helpers import Helpers, processes_for

    with Helpers() as helpers:
        # They import on the other cores while this process does.
        helpers.start(processes_for(session.collector.waiting, session.settings) - 1)
        from mendlink.run import loop, online

        loop.run(online.check_web_links(session, tick=tick, helpers=helpers))


def run_comparison(compare: Callable[[Callable[[int, int], None]], None]) -> bool:
    """False if Ctrl-C cut it short."""
    try:
        with ProgressLine() as progress:
            compare(
                lambda done, total: (
                    progress.show(done, total, f"Compared {done:,} of {total:,} links with the archive")
                    if progress.is_shown
                    else None
                )
            )
    except KeyboardInterrupt:
        return False
    return True


def _show(session: Session, progress: ProgressLine) -> None:
    done, total = len(session.collector.findings), session.to_check
    words = f"{done:,} of {counted(total, 'web link')} in {counted(session.collector.documents, 'document')}"
    progress.show(done, total or None, f"{words}, {session.troubles:,} failing" if session.troubles else words)
