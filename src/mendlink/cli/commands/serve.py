"""`mendlink serve`."""

from typing import Any

import click

from mendlink.cli import service as shared


@click.command("serve", short_help="Run the dashboard, the API, the schedule and a worker.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="The address to listen on. [default: 127.0.0.1]")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=8080, help="0 picks one. [default: 8080]")
@click.option("--public-url", metavar="URL", help="Where people reach the dashboard, if that is through a proxy.")
@click.option("--worker/--no-worker", default=True, help="Also sweep and check in this process. [default: on]")
@shared.network
@shared.organisation
def command(host: str, port: int, public_url: str | None, worker: bool, org: str, **flags: Any) -> None:
    """Serve every organisation until stopped, logging lines of JSON to stderr.

    While the organisation has no admin, a one-time link that creates one is printed.
    """
    shared.need_extra("server", "argon2", "fastapi", "jinja2", "python_multipart", "uvicorn")
    from mendlink.accounts.users import first_admin_link
    from mendlink.cli.listening import address_of, listen
    from mendlink.run import loop
    from mendlink.settings.load import load
    from mendlink.settings.web import WebSettings
    from mendlink.watch.sites import ensure_organisation
    from mendlink.web import server
    from mendlink.web.app import check_path_prefix

    settings = load(WebSettings, {"public_url": public_url}, flags["config"])
    check_path_prefix(settings)
    with shared.open_service(flags) as service, listen(host, port) as listener:
        address = (settings.public_url or address_of(listener)).rstrip("/")
        click.echo(f"The dashboard is at {address}/")
        if path := first_admin_link(service, ensure_organisation(service, org)):
            click.echo(f"Create the first admin with this one-time link:\n\n  {address}{path}\n")
        shared.prepare_to_serve(service)
        loop.run(server.serve(service, settings, listener, with_worker=worker))
