"""`mendlink completion`."""

import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags in a shell.

    \b
    bash, in ~/.bashrc:   eval "$(mendlink completion bash)"
    zsh, in ~/.zshrc:     eval "$(mendlink completion zsh)"
    fish, once:           mendlink completion fish > ~/.config/fish/completions/mendlink.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    completer = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    click.echo(completer(ctx.find_root().command, {}, "mendlink", "_MENDLINK_COMPLETE").source())
