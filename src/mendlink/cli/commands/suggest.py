"""`mendlink suggest`."""

import click


@click.command("suggest")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--pages",
    "page_files",
    multiple=True,
    required=True,
    metavar="FILE",
    help="The site's pages: JSON lines, a sitemap, a feed or a plain list. May be repeated.",
)
@click.option("--log", "logs", multiple=True, metavar="FILE", help="An access log, or - for stdin. May be repeated.")
@click.option(
    "--top", type=click.IntRange(min=1), default=100, show_default=True, help="How many of the logs' 404s to answer."
)
@click.option("--language", metavar="TAG", help="The visitor's language, for paths that do not name one.")
@click.option("--semantic/--no-semantic", default=None, help="Also match by meaning. Needs the semantic extra.")
@click.option("--model-dir", metavar="FOLDER", help="A copy of the model for --semantic, which is else downloaded.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"], case_sensitive=False), default="text", show_default=True
)
@click.option("--config", metavar="FILE", help="The settings file, instead of the nearest mendlink.toml.")
def command(
    paths: tuple[str, ...],
    page_files: tuple[str, ...],
    logs: tuple[str, ...],
    top: int,
    language: str | None,
    semantic: bool | None,
    model_dir: str | None,
    form: str,
    config: str | None,
) -> None:
    """Say where missing pages went.

    Each PATH is a path or a URL that answers 404; - reads them from stdin, one a line.

    \b
    mendlink suggest --pages sitemap.xml /blog/2019/old-post.html
    mendlink suggest --pages pages.jsonl --log access.log
    """
    import json
    import os

    from mendlink.cli.suggestions import as_json, as_text, most_missed, read_paths
    from mendlink.heal.pages.lists import read_pages
    from mendlink.model import MendlinkError
    from mendlink.settings.load import load
    from mendlink.settings.suggest import SuggestSettings
    from mendlink.suggest.suggester import Suggester

    if not paths and not logs:
        raise click.UsageError("Give a missing PATH, - to read paths from stdin, or --log FILE.")
    if (*paths, *logs).count("-") > 1:
        raise click.UsageError("Stdin can be read only once.")
    settings = load(SuggestSettings, {"semantic": semantic, "model_dir": model_dir}, config)
    if model_dir and not settings.semantic:
        raise click.UsageError("--model-dir is for --semantic.")
    pages = [page for name in page_files for page in read_pages(name)]
    if not pages:
        raise MendlinkError(f"{', '.join(page_files)}: there is no page in it")
    wanted = read_paths(paths)
    if settings.semantic:
        from mendlink.heal.pages.embeddings import Embedder

        suggester = Suggester(pages, Embedder(settings))
    else:
        suggester = Suggester(pages)
    hits, failed = most_missed(logs, suggester, top)

    suggestions = (suggester.suggest(path, language) for path in [*wanted, *hits])
    if form == "json":
        click.echo(json.dumps(as_json(suggestions, hits), indent=2))
    else:
        for line in as_text(suggestions, hits, suggester):
            click.echo(line, color=False if os.environ.get("NO_COLOR") else None)
    if failed:
        raise click.exceptions.Exit(2)
