"""The entry point: finds the command, and turns whatever goes wrong into one line and an exit code."""

import importlib
import os
import sys

import click

from mendlink import __version__
from mendlink.cli.process import QuickExit, collect_garbage_rarely
from mendlink.exhaustion import lacking_resource

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")


class _LazyGroup(click.Group):
    """Imports a command's file only when it is run, so that start-up pays for nothing else."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name[:-3] for name in os.listdir(_COMMANDS) if name.endswith(".py") and name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"mendlink.cli.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        from mendlink.model import MendlinkError

        try:
            return super().invoke(ctx)
        except MendlinkError as error:
            if lacking_resource(error):
                raise
            from mendlink.report.text import printable

            click.echo(f"mendlink: {printable(str(error))}", err=True)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            raise
        except OSError as error:
            if lacking_resource(error):
                raise
            click.echo(f"mendlink: {error}", err=True)
        raise click.exceptions.Exit(2)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="mendlink %(version)s")
def cli() -> None:
    """Find dead links, watch them over time, and mend them."""


def _on_unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Without memory, tidying up fails too, and one line has to say it all."""
    if event.exc_type is not MemoryError:
        sys.__unraisablehook__(event)


def main(*, quick_exit: bool = True) -> None:
    if sys.argv[1:2] == ["check"]:
        collect_garbage_rarely()  # Before its imports.
    sys.unraisablehook = _on_unraisable
    # Reports hold strangers' text in every script; a narrow console encoding must not end the run.
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        return cli(prog_name="mendlink", obj=QuickExit() if quick_exit else None)  # type: ignore[no-any-return]
    except Exception as error:
        if not (lack := lacking_resource(error)):
            raise
    # Only now is the traceback gone, and with it what filled the memory.
    print(f"mendlink: ran out of {lack}; raise the limit (see ulimit), or check less at once", file=sys.stderr)
    sys.exit(2)
