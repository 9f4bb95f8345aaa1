"""The least that a check of one Markdown file can take on mendlink's libraries. `check.py` times it."""

import gc
import os

gc.disable()

import click  # noqa: E402
import msgspec  # noqa: E402
import pyromark  # noqa: E402


@click.command()
@click.argument("file")
def check(file: str) -> None:
    with open(file) as text:
        click.echo(msgspec.json.encode(len(list(pyromark.events(text.read())))))
    os._exit(0)


check()
