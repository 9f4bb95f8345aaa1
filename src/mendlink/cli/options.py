"""Flags that several commands share. Each is named after its setting, and is None unless it is given."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from msgspec import Struct

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S", bound="Struct")


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def switch(names: str, help: str) -> Callable[[Any], Any]:
    return click.option(names, is_flag=True, default=None, help=help)


config = click.option("--config", metavar="FILE", help="Read settings from this file, not mendlink.toml.")
render = click.option(
    "--render", metavar="never|doubts|all", help="What a real browser is asked about. [default: never]"
)

reading = together(
    click.option("--root-dir", metavar="DIR", help="The folder that links starting with / lead to."),
    click.option("--built", metavar="DIR", help="Judge local links by the site that was built into this folder."),
    click.option("--base-url", metavar="URL", help="The site's own address; links to it are checked locally."),
    click.option("--project", metavar="KIND", help="Read as repository, site, mkdocs, hugo... [default: auto]"),
    click.option("--exclude", metavar="REGEX", multiple=True, help="Skip links that match. Repeatable."),
    click.option("--exclude-path", "exclude_paths", metavar="GLOB", multiple=True, help="Do not read these files."),
    click.option("--also-read", metavar="GLOB", multiple=True, help="Read these YAML, JSON or source files too."),
)

include = click.option("--include", metavar="REGEX", multiple=True, help="Check only links that match. Repeatable.")

requesting = together(
    switch("--cache/--no-cache", "Reuse a day-old ok, and keep history. [default: on]"),
    click.option("--cache-dir", metavar="DIR", help="Where the cache is kept."),
    click.option("--timeout", metavar="TIME", help="The longest wait for one request. [default: 30]"),
    click.option("--retries", metavar="N", help="Further tries of a failure that may pass. [default: 3]"),
    click.option("--host-interval", metavar="TIME", help="The gap between requests to one host. [default: 0.2]"),
    click.option("--host-concurrency", metavar="N", help="Requests to one host at once. [default: 4]"),
    click.option("--contact", metavar="URL", help="Tell hosts who is asking, in the User-Agent."),
    switch("--private/--no-private", "Let your own files and URLs lead to private addresses. [default: on]"),
)

checking = together(
    switch("--offline", "Check local links only."),
    click.option("--only", metavar="internal|external", help="Check only links within the site, or only the others."),
    include,
    click.option(
        "--remap", nargs=2, metavar="PREFIX DIR", multiple=True, help="Look up URLs that start so in this folder."
    ),
    switch(
        "--remap-repository/--no-remap-repository",
        "Look up links to this repository's own branch in the work tree. [default: on]",
    ),
    switch("--anchors/--no-anchors", "Look for each link's #fragment. [default: on]"),
    click.option(
        "--skip-anchors", metavar="REGEX", multiple=True, help="For links that match, check the page only. Repeatable."
    ),
    switch("--soft-404/--no-soft-404", "Look for missing pages that say 200. [default: on]"),
    render,
    click.option("--browser", metavar="PROGRAM", help="The Chrome, Chromium or Edge to render with."),
    requesting,
    click.option(
        "--fail-on", metavar="VERDICTS", multiple=True, help="Or drifted, or none. [default: broken,unreachable]"
    ),
)

archive = together(
    click.option("--archive-url", metavar="URL", help="What timestamps follow. [default: the Wayback Machine]"),
    click.option("--archive-cdx", metavar="URL", help="The archive's index. [default: Wayback's, or ARCHIVE-URL/cdx]"),
    click.option("--archive-interval", metavar="TIME", help="The gap between lookups in the index. [default: 2.5]"),
)

drift = together(
    switch("--drift", "Compare each live link with its archived copy from the link's date."),
    switch("--archive/--no-archive", "Ask the archive about links. [default: on]"),
    archive,
)

signing_in = together(
    click.option("--header", "headers", metavar="'NAME: VALUE'", multiple=True, help="Send to the crawled site only."),
    click.option("--cookie", "cookies", metavar="NAME=VALUE", multiple=True, help="Send to the crawled site only."),
    click.option("--basic-auth", metavar="USER:PASSWORD", help="Send to the crawled site only."),
    switch("--always-sign-in", "Send the credentials for every page, and not only where a visitor is turned away."),
    click.option(
        "--content-url",
        "content_urls",
        metavar="REGEX",
        multiple=True,
        help="Request links that match, though they look like actions. Repeatable.",
    ),
)

reporting = together(
    click.option("--format", "-f", multiple=True, help="terminal, json, csv, markdown, html, junit, sarif or github."),
    click.option(
        "--output", "-o", metavar="FILE", multiple=True, help="Write a report here; its name tells the format."
    ),
    switch("--all", "List what is fine or excused too, and every place."),
)


def settings_from(kind: type[S], flags: dict[str, Any]) -> S:
    """The settings, with the flags that were given on top. `flags` may hold `config`."""
    from mendlink.report.text import printable
    from mendlink.settings.load import load, stray_variables

    given = {key: value for key, value in flags.items() if value is not None and value != () and key != "config"}
    if "fail_on" in given:
        given["fail_on"] = [name.strip().lower() for names in given["fail_on"] for name in names.split(",")]
    if "remap" in given:
        given["remap"] = dict(given["remap"])
    for warning in stray_variables():
        click.echo(f"mendlink: warning: {printable(warning)}", err=True)
    return load(kind, given, flags.get("config"))
