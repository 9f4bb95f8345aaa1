"""`mendlink proxy`."""

import functools
from typing import Any

import click

from mendlink.cli import options
from mendlink.cli import service as shared


@click.command("proxy", short_help="Heal any site from in front of it.")
@click.argument("name")
@click.option("--upstream", metavar="URL", required=True, help="Where the site itself listens.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="The address to listen on. [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8081, help="[default: 8081]")
@click.option(
    "--workers", type=click.IntRange(1, 64), metavar="N", default=1, help="Processes to serve in. [default: 1]"
)
@options.switch(
    "--preserve-host/--no-preserve-host", "Pass on the visitor's Host. [default: unless the upstream has a domain name]"
)
@click.option("--base-url", metavar="URL", help="The site's public address, if the watched site names none.")
@click.option("--trusted-proxy", "trusted_proxies", metavar="CIDR", multiple=True, help="Believe its X-Forwarded-For.")
@click.option("--page-list", metavar="FILE", help="More pages to suggest: a sitemap, a feed or a list.")
@click.option("--not-found-template", metavar="FILE", help="A Jinja template for the page of suggestions.")
@options.switch("--suggest-in-page/--no-suggest-in-page", "Put suggestions into the site's own 404 page. [default: on]")
@options.switch("--unlink-dead/--no-unlink-dead", "Make plain text of a dead link with no remedy. [default: on]")
@options.switch("--register-pages/--no-register-pages", "Have the links of public pages checked. [default: on]")
@shared.organisation
def command(
    name: str, org: str, upstream: str, host: str, port: int, workers: int, preserve_host: bool | None, **flags: Any
) -> None:
    """Serve a watched site with its dead links mended, and its 404s turned into the right page.

    The links are checked by `mendlink serve`, `worker` or `sweep`, on the same database.
    """
    shared.need_extra("server", "aiohttp", "jinja2")
    from mendlink.cli.listening import address_of, listen
    from mendlink.heal.middleware.background_sync import HealerOptions
    from mendlink.heal.middleware.healer import Healer
    from mendlink.heal.pages.lists import read_pages
    from mendlink.heal.proxy import server
    from mendlink.heal.proxy.forwarding import HeaderForwarder, upstream_origin
    from mendlink.heal.proxy.workers import supervise
    from mendlink.report.text import printable
    from mendlink.settings.heal import HealSettings
    from mendlink.watch.logs import log_to_stderr
    from mendlink.watch.service import StoreError

    origin, settings = upstream_origin(upstream), options.settings_from(HealSettings, flags)
    if settings.page_list:
        read_pages(settings.page_list)  # A bad list should fail the command, and not only be logged.
    healing = HealerOptions(settings, name, org, upstream=origin + "/")
    healer, forwarder = Healer(healing), HeaderForwarder(origin, preserve_host, settings.trusted_proxies)
    if isinstance(healer.startup_error, StoreError):
        click.echo(
            f"mendlink: warning: pages are served as they are for now: {printable(str(healer.startup_error))}", err=True
        )
    elif healer.startup_error:
        raise healer.startup_error
    with listen(host, port) as listener:
        log_to_stderr()
        click.echo(f"Healing {name} at {address_of(listener)}/, in front of {origin}", err=True)
        if workers == 1:
            server.run(healer, forwarder, listener)
        else:
            supervise(functools.partial(server.run_as_worker, healing, forwarder, listener), workers)
