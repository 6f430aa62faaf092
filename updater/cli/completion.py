"""`completion`."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in a shell.

    \b
    bash, in ~/.bashrc:    eval "$(learnmd completion bash)"
    zsh, in ~/.zshrc:      eval "$(learnmd completion zsh)"
    fish, in config.fish:  learnmd completion fish | source
    """
    from click.shell_completion import shell_complete

    shell_complete(
        click.get_current_context().find_root().command, {}, "learnmd", "_LEARNMD_COMPLETE", f"{shell}_source"
    )
