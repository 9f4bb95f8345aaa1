"""`mendlink preserve`."""

from typing import Any

import click

from mendlink.cli import options


@click.command("preserve", short_help="Have the archive capture cited pages that it lacks.")
@click.argument("inputs", nargs=-1, metavar="[INPUT]...", type=click.Path(allow_dash=True, readable=False))
@click.option("--dry-run", is_flag=True, help="Look for copies, but have nothing captured. Needs no keys.")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="Have at most this many pages captured.")
@click.option("--format", "-f", "shape", type=click.Choice(["text", "json"]), default="text", help="[default: text]")
@click.option("--preserve-within", metavar="TIME", help="How much older than its link a copy may be. [default: 90d]")
@click.option("--archive-save-url", metavar="URL", help="Where captures are asked for. [default: Wayback's]")
@click.option("--archive-save-interval", metavar="TIME", help="The gap between captures. [default: 10]")
@options.archive
@options.include
@options.requesting
@options.reading
@options.config
def command(inputs: tuple[str, ...], dry_run: bool, limit: int | None, shape: str, **flags: Any) -> None:
    """Have the archive capture the outside pages that files or a site cite, newest link first.

    A page is captured if it is alive and has no copy near its link's date. MENDLINK_ARCHIVE_KEYS holds the account's
    keys. Exit code 0: nothing is left to do. 1: pages are left for another run. 2: the job could not be done.
    """
    from mendlink.cli.preserving import preserve
    from mendlink.settings.fix import FixSettings

    settings = options.settings_from(FixSettings, flags)
    raise click.exceptions.Exit(preserve(inputs, settings, dry_run=dry_run, limit=limit, as_json=shape == "json"))
