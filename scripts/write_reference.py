"""Rewrites the part of docs/reference.md that lists commands and flags, from the commands themselves."""

from collections.abc import Iterator
from pathlib import Path

import click

from mendlink.cli.main import cli

REFERENCE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
HEADING = "## Commands and flags\n"


def commands(command: click.Command = cli, name: str = "mendlink") -> Iterator[tuple[str, click.Command]]:
    if not isinstance(command, click.Group):
        yield name, command
        return
    context = click.Context(command)
    for child in command.list_commands(context):
        if found := command.get_command(context, child):
            yield from commands(found, f"{name} {child}")


def flags_section() -> str:
    lines = [HEADING, "A flag that is described under one command is only named under later ones."]
    described: set[tuple[str, str]] = set()
    for name, command in commands():
        context = click.Context(command, info_name=name)
        usage = " ".join([name, *command.collect_usage_pieces(context)[1:]])
        records = [p.get_help_record(context) for p in command.params if isinstance(p, click.Option)]
        new = [record for record in records if record and record not in described]
        known = [record[0].split(", ")[-1].split()[0] for record in records if record and record in described]
        described.update(new)
        lines += ["", f"### `{usage}`", "", command.get_short_help_str(200)]
        if new:
            lines += ["", "| Flag | Meaning |", "|---|---|"]
            lines += [f"| `{_cell(flag)}` | {_cell(meaning)} |" for flag, meaning in new]
        if known:
            lines += ["", f"Also {', '.join(f'`{flag}`' for flag in known)}."]
    return "\n".join(lines) + "\n"


def _cell(text: str) -> str:
    return " ".join(text.replace("|", "\\|").split())


if __name__ == "__main__":
    by_hand = REFERENCE.read_text("utf-8").partition(HEADING)[0]
    REFERENCE.write_text(by_hand + flags_section(), "utf-8")
