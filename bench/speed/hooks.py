"""The installed hook. Each case takes a furnished workspace and returns its row."""

import sys
import uuid

from bench.speed.table import Row
from updater.workspace import cadence

# So few that a session starts with them all.
FEW_CARDS = 30
_USUAL, _SEARCHING = 1.1, 2


def start(space):
    return hook_row(space, lambda: space.hook("SessionStart", str(uuid.uuid4()), "additionalContext", source="startup"))


def prompt(space):
    session = started(space)
    return hook_row(space, lambda: _unanswered(space, session))


def prompt_after_a_change(space, times_withdrawal=False):
    def work():
        text = f"Give the {space.prose.name()} table an index."
        space.learnmd("cards", "add", text, expect=f"+- {text}")
        timing = space.hook("UserPromptSubmit", session, expect=text, prompt="Rename the cart module.")
        space.learnmd("cards", "retire", text)
        withdrawal = space.hook("UserPromptSubmit", session, expect=text, prompt="Rename the cart module.")
        return withdrawal if times_withdrawal else timing

    session = started(space)
    # Room for the bullet, since the row is about a change to AGENTS.md too.
    space.learnmd(
        "cards", "retire", next(card.id for card in space.cards if (card.kind, card.status) == ("preference", "live"))
    )
    return hook_row(space, work, _SEARCHING if times_withdrawal else _USUAL, seconds=30)


def searching_prompt(space):
    def work():
        session = str(uuid.uuid4())
        at_start = space.hook("SessionStart", session, source="startup").output
        while (card := space.take("live")).text in at_start:
            continue
        subject = " ".join(card.text.split()[1:5])
        text = f"Can you look at the {card.cues[0]} and the {card.cues[1]}? It is about the {subject}."
        return space.hook("UserPromptSubmit", session, expect=card.text, prompt=text, prompt_id="1")

    return hook_row(space, work, _SEARCHING)


def stop(space):
    def turns():
        with space.context() as ctx:
            return cadence.of(ctx).turns

    def work():
        with space.context() as ctx:  # or the turns would add up, and start a worker beside the next rounds
            cadence.succeeded(ctx, cadence.of(ctx))
        timing = space.hook("Stop", session, prompt_id=str(uuid.uuid4()))
        if turns() != 1:
            sys.exit("The stop hook did not count the turn.")
        return timing

    session = started(space)
    return hook_row(space, work)


def subagent(space):
    session = started(space)
    return hook_row(space, lambda: space.hook("SubagentStart", session, "additionalContext", agent_id="a"))


def started(space):
    session = str(uuid.uuid4())
    space.hook("SessionStart", session, source="startup")
    return session


def _unanswered(space, session):
    timing = space.hook("UserPromptSubmit", session, prompt=f"About this: {space.cards[1].text}", prompt_id="1")
    if timing.output or (space.home / ".learnmd/logs").exists():
        sys.exit("The prompt hook failed, or gave a card that the session holds.")
    return timing


def hook_row(space, work, target=_USUAL, seconds=12):
    # An agent starts a hook through a shell, so the baseline is started that way too.
    return Row(work, lambda: space.shell(f"{space.python} -c pass"), target=target, seconds=seconds, most_rounds=151)


WITH_FEW_CARDS = {
    "Session-start hook": start,
    "Prompt hook": prompt,
    "Stop hook": stop,
    "Subagent hook": subagent,
    "Prompt hook, first after `cards add`": prompt_after_a_change,
    "Prompt hook that tells of a withdrawal": lambda space: prompt_after_a_change(space, times_withdrawal=True),
}
WITH_MANY_CARDS = {"Session-start hook": start, "Prompt hook that searches": searching_prompt, "Stop hook": stop}
