"""`mendlink worker`."""

from typing import Any

import click

from mendlink.cli import service as shared


@click.command("worker", short_help="Run the schedule, sweeps and checks, without the dashboard.")
@shared.network
@shared.database
@click.option("--org", hidden=True, expose_value=False)  # Taken like everywhere else; a worker serves them all.
def command(**flags: Any) -> None:
    """Work for every organisation until stopped, logging lines of JSON to stderr.

    On PostgreSQL, workers on several machines share the work. SIGTERM or Ctrl-C lets the checks under way end.
    """
    import asyncio
    import signal

    from mendlink.run import loop
    from mendlink.watch.worker import work

    async def work_until_signal() -> None:
        stop, running = asyncio.Event(), asyncio.get_running_loop()
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, lambda *_: running.call_soon_threadsafe(stop.set))
        await work(service, stop)

    with shared.open_service(flags) as service:
        shared.prepare_to_serve(service)
        loop.run(work_until_signal())
