"""The installed hook. Each case takes a furnished workspace and returns its row."""

import sys
import uuid

from bench.speed.table import Row
from updater.workspace import cadence

_USUAL_CARDS = 500


def prompt(space):
    def work():
        card, session = space.take("live"), _started(space)
        subject = " ".join(card.text.split()[1:5])
        text = f"Can you look at the {card.cues[0]} and the {card.cues[1]}? It is about the {subject}."
        return space.hook("UserPromptSubmit", session, expect=card.text, prompt=text, prompt_id="1")

    return _row(space, work, 1.5 if len(space.cards) <= _USUAL_CARDS else 2)


def start(space):
    return _row(space, lambda: space.hook("SessionStart", str(uuid.uuid4()), "additionalContext", source="startup"))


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

    session = _started(space)
    return _row(space, work)


def _started(space):
    session = str(uuid.uuid4())
    space.hook("SessionStart", session, source="startup")
    return session


def _row(space, work, target=1.5):
    return Row(work, space.bare_python, target=target, seconds=4)


CASES = {"Prompt hook that injects": prompt, "Session-start hook": start, "Stop hook": stop}
