"""`mendlink fix`."""

from typing import Any

import click

from mendlink.cli import options


@click.command("fix", short_help="Mend dead links in files or posts: show a diff, or apply it.")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@click.option("--write", is_flag=True, help="Change the files or posts. Without it, nothing is changed.")
@click.option("--undo", is_flag=True, help="Take back the last --write to a WordPress site.")
@click.option("--format", "-f", "shape", type=click.Choice(["diff", "json"]), default="diff", help="[default: diff]")
@options.switch("--include-unconfirmed", "Also mend failing links that may still work.")
@options.switch("--redirects", "Replace live links by where they permanently redirect.")
@options.switch("--robust-links", "Add the Robust Links attributes to archived links in HTML.")
@options.switch("--unlink", "Turn a link that has no remedy into its text.")
@click.option("--moved", metavar="OLD NEW", nargs=2, multiple=True, help="What was under this URL is now under that.")
@options.switch("--search-sites/--no-search-sites", "Look for a dead page on its live site. [default: on]")
@options.switch("--include-drifted", "Replace drifted links by their copies from then. It implies --drift.")
@options.drift
@options.checking
@options.reading
@click.option("--baseline", metavar="FILE", help="Links listed in this file do not count for the exit code.")
@options.config
def command(
    paths: tuple[str, ...], write: bool, undo: bool, shape: str, moved: tuple[tuple[str, str], ...], **flags: Any
) -> None:
    """Mend dead links in files and folders, or in the posts of wordpress:URL; by default, in the working folder.

    A link gets the one evident local target, else its page's live new home, else the archived copy nearest to when it
    was written. Exit code 0: no failing link is in the files. 1: some are. 2: the job could not be done.
    """
    from msgspec.structs import replace

    from mendlink.cli.fixing import make_plan, print_plan
    from mendlink.repair.planner import write_plan
    from mendlink.settings.fix import FixSettings
    from mendlink.sources.cms.systems import is_cms

    settings = options.settings_from(FixSettings, {**flags, "moved": dict(moved) or None})
    # `since` hides the old occurrences of a link, and those are what there is to mend.
    settings = replace(settings, since=None, changed_only=False, drift=settings.drift or settings.include_drifted)
    if undo or any(map(is_cms, paths)):
        from mendlink.cli.fixing_cms import fix_cms, undo_fix

        if undo:
            raise click.exceptions.Exit(undo_fix(paths, settings, as_json=shape == "json"))
        plan = fix_cms(paths, settings, write=write)
    else:
        plan = make_plan(paths, settings)
        plan = write_plan(plan) if write else plan
    print_plan(plan, shape)
    raise click.exceptions.Exit(plan.exit_code)
