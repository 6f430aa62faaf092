"""`autolearn` and `hook`."""

import click

from updater.cli.output import here, json_option, print_json, say


@click.command()
@click.argument("action", default="status", metavar="[status|on|off]")
@json_option
def autolearn(action: str, as_json: bool) -> None:
    """Show or switch automatic learning in this workspace.

    While it is off, turns are still counted, cards are still injected and `learnmd learn` still works.
    """
    from updater.app.learn import autolearn as use_case

    ctx = here()
    use_case.act(ctx, action)
    state = use_case.state(ctx)
    print_json(state) if as_json else say(use_case.describe(state))


# A usage error would exit 2, which makes an agent refuse the prompt.
@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("agent", default="")
def hook(agent: str) -> None:
    """Handle one of an agent's events, given as JSON on standard input.

    `learnmd init` installs a quicker way to start the same code.
    """
    from updater.hook import learnmd_hook

    learnmd_hook(agent)
