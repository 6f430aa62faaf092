"""The commands. Each case takes a furnished workspace and returns its row."""

import json
import shutil

from bench.speed.sessions import Claude
from bench.speed.table import Row
from bench.speed.workspace import Timing

_QUICK = 12  # the target of the commands that people run at a glance
_TURNS, _IMPORTED_RULES = 10, 200


def plain(*arguments, expect, target=0):
    return lambda space: _row(space, lambda: space.learnmd(*arguments, expect=expect), target)


def why(space):
    card = space.cards[1]
    return _row(space, lambda: space.learnmd("why", card.text, expect=card.id), _QUICK)


def query(space):
    card = space.cards[-1]
    return _row(space, lambda: space.learnmd("query", *card.cues[:2], expect=card.id), _QUICK)


def on_cards(*arguments, status="live", expect=None):
    """A command that is given another card each time."""

    def case(space):
        def work():
            card = space.take(status)
            return space.learnmd(*arguments, card.id, expect=card.id if expect is None else expect)

        return _row(space, work)

    return case


def add(space):
    return _row(space, lambda: _add(space))


def _add(space):
    rule = space.prose.rule()
    return space.learnmd("cards", "add", rule, expect=rule)


def edit(space):
    def work():
        rule = space.prose.rule()
        return space.learnmd("cards", "edit", space.take("live").id, rule, expect=rule)

    return _row(space, work)


def undo(space):
    def work():
        card = _add(space).output.split()[0]
        return space.learnmd("undo", expect=card)

    return _row(space, work)


def hand_edit(space):
    def work():
        with (space.root / "AGENTS.md").open("a") as file:
            file.write(f"- {space.prose.fact()}\n")
        return space.learnmd("sync", expect="adopted")

    return _row(space, work)


def after_turns(*arguments, expect):
    """A command that finds a few new turns."""

    def case(space):
        sessions = Claude(space.home, space.root)

        def work():
            sessions.converse(_TURNS, saying=space.prose.rule())
            return space.learnmd(*arguments, expect=expect)

        return _row(space, work)

    return case


def in_session(space):
    sessions = Claude(space.home, space.root)

    def work():
        sessions.converse(_TURNS)
        space.learnmd("learn", "--backend", "none")
        asked = space.learnmd("prompt", "--json", expect='"batch"')
        answered = space.learnmd("apply", str(json.loads(asked.output)["batch"]), stdin='{"lessons": []}')
        return Timing(asked.seconds + answered.seconds, asked.cpu + answered.cpu, max(asked.peak, answered.peak))

    return _row(space, work)


def import_rules(space):
    def work():
        source = space.home / "other/CLAUDE.md"
        source.parent.mkdir(exist_ok=True)
        source.write_text("".join(f"- {space.prose.rule()}\n" for _ in range(_IMPORTED_RULES)))
        return space.learnmd("import", str(source), "--dry-run", expect="Read 1 file")

    return _row(space, work)


def dump(space):
    def work():
        shutil.rmtree(space.home / "dump", ignore_errors=True)
        return space.learnmd("export", "--all", str(space.home / "dump"), expect="card")

    return _row(space, work)


def import_dump(space):
    folder = str(space.home / "own dump")
    space.learnmd("export", "--all", folder, expect="card")
    return plain("import", folder, expect="Nothing changed")(space)


def in_chat(words, expect):
    """Through the hook, about another card each time."""

    def case(space):
        def work():
            prompt = f"/learn {words.format(space.take('live').text)}"
            return space.hook("UserPromptSubmit", "chat", expect=expect, prompt=prompt)

        return _row(space, work)

    return case


def evaluate(space):
    labelled = space.home / "labelled.json"
    prompts = [{"text": " ".join(card.cues[:2]), "relevant": [card.id]} for card in space.cards[-50:]]
    labelled.write_text(json.dumps({"prompts": prompts}))
    return plain("eval", str(labelled), expect="Precision")(space)


def _row(space, work, target=0):
    return Row(work, space.bare_python, target=target, seconds=2 if target else 0)


TARGETS = {
    "`--help`": plain("--help", expect="Start here:", target=_QUICK),
    "`status`": plain("status", expect=" live", target=_QUICK),
    "`why`": why,
    "`query`": query,
}
# Those that change cards come last.
OTHERS = {
    "`statusline`": plain("statusline", expect=" cards"),
    "`stats`": plain("stats", expect="Delivered"),
    "`log`": plain("log", expect="added"),
    "`autolearn`": plain("autolearn", expect="turn"),
    "`config`": plain("config", expect="backend"),
    "`doctor`": plain("doctor", expect="Claude Code"),
    "`init`": plain("init", "--agent", "claude", "--yes", expect="Claude Code"),
    "`uninstall --dry-run`": plain("uninstall", "--dry-run", expect="settings.json"),
    "`check`": plain("check", "--json", expect="["),
    "`cards list`": plain("cards", "list", expect="live"),
    "`cards show`": on_cards("cards", "show"),
    "`cards dupes`": plain("cards", "dupes", "--json", expect="["),
    "`review`, listing": plain("review", "--json", expect="candidate"),
    "`eval`, 50 prompts": evaluate,
    "`suggest --dry-run`": plain("suggest", "--dry-run", "--json", expect="{"),
    "`import --dry-run`, 200 rules": import_rules,
    "`export --dry-run`": plain("export", "--dry-run", expect=".md"),
    "`export --all`": dump,
    "`import`, a dump with nothing new": import_dump,
    "`/learn list`": in_chat("list", expect="in force"),
    "`index`": plain("index", expect="transcript"),
    "`sync`, no change": plain("sync", expect="In sync."),
    "`sync`, a hand edit": hand_edit,
    "`learn`, no change": plain("learn", expect="No high-signal"),
    "`excerpts`, 10 turns": after_turns("excerpts", expect="turn"),
    "`learn`, 10 turns and a rule": after_turns("learn", "--json", expect='"status": "'),
    "`prompt` and `apply`": in_session,
    "`cards add`": add,
    "`cards edit`": edit,
    "`cards up`": on_cards("cards", "up"),
    "`cards approve`": on_cards("cards", "approve", status="candidate"),
    "`cards retire`": on_cards("cards", "retire"),
    "`/learn forget`": in_chat("forget {}", expect="Forgot"),
    "`undo`": undo,
    "`forget`": on_cards("forget", "-y", expect=""),
}
