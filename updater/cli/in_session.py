"""`prompt` and `apply`, through which a running agent does the mining itself."""

from typing import BinaryIO

import click

from updater.agents import AGENTS
from updater.cli.output import here, json_option, note, print_json, print_outcome, say
from updater.errors import LearnmdError

_MAX_ANSWER = 2_000_000


@click.command()
@click.option(
    "--auto", "agent", type=click.Choice(list(AGENTS)), help="Only this agent's turns, as in an automatic run."
)
@json_option
def prompt(agent: str | None, as_json: bool) -> None:
    """Print the next batch of turns for an agent to mine.

    The agent answers through `learnmd apply`. Each batch counts as one model call.
    """
    from updater.app.learn import in_session

    lease = in_session.next_prompt(here(), agent or "", bool(agent), note)
    if lease is None:
        print_json(None) if as_json else say("Nothing is waiting to be mined.")
        return
    command = in_session.command_line("apply", str(lease.id), *(["--auto"] if agent else []))
    instructions, data = lease.prompt.instructions_with_schema(), lease.prompt.data
    if as_json:
        print_json({"batch": lease.id, "instructions": instructions, "data": data, "apply": command})
    else:
        say(f"{instructions}\n# Data\n\n{data}\n\n# Answering\n\nGive the JSON on standard input to: {command}")


@click.command()
@click.argument("batch", type=click.IntRange(1, 2**62))
@click.argument("answer", type=click.File("rb"), default="-")
@click.option("--auto", "automatic", is_flag=True, help="The batch belongs to an automatic run.")
@json_option
def apply(batch: int, answer: BinaryIO, automatic: bool, as_json: bool) -> None:
    """Take in an agent's answer to `learnmd prompt`.

    ANSWER is a file of JSON; without it, standard input is read.
    """
    from updater.app.learn import in_session

    data = answer.read(_MAX_ANSWER + 1)
    if len(data) > _MAX_ANSWER:
        raise LearnmdError("The answer is over 2 MB; give only the JSON that the prompt asks for.")
    print_outcome(in_session.apply(here(), batch, data.decode("utf-8-sig", "replace"), automatic), as_json)
