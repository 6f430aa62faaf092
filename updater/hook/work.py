"""The detached process in which the hook has anything slow done: `python -m updater.hook.work JOB AGENT`."""

import os
import re
import sys
from contextlib import closing

from updater.app.curate.outcome import Outcome
from updater.app.learn import autolearn, worker
from updater.errors import LearnmdError
from updater.safety.redaction import redact
from updater.store import log
from updater.store.database import is_damage
from updater.workspace import cadence, notices
from updater.workspace.context import Context

_USAGE = """Nothing was saved. `/learn` learns from recent sessions now, and `/learn RULE` saves a rule.
`/autolearn status`, `on` or `off` shows or switches automatic learning. For more, run `learnmd --help`."""


def main(job: str, agent: str) -> None:
    try:
        if job == "recover":
            _recover()
            return
        ctx = Context.here()
        with closing(ctx.store):
            _run(ctx, job, agent)
    except Exception as error:
        message = redact(log.describe(error))
        log.record_error("worker", message)
        if job in ("learn", "autolearn"):
            _tell(f"learnmd failed: {message}")
        if is_damage(error) and job != "recover":
            main("recover", agent)


def _recover() -> None:
    from updater.app.setup.repair import recover

    if done := recover():
        ctx = Context.here()
        with closing(ctx.store):
            notices.post(ctx, done)


def _run(ctx: Context, job: str, agent: str) -> None:
    if job == "sync":
        worker.refresh(ctx)
    elif job == "embed":
        from updater.app.learn import embeddings

        embeddings.refresh(ctx)
    elif job == "quick":
        worker.quick_pass(ctx)
    elif job == "auto":
        notices.post(ctx, worker.run_claimed(ctx, agent))
    elif job == "offer":
        if (follow_up := worker.offer_claimed(ctx, agent)) and not _tell(follow_up):
            cadence.release(ctx)
    else:
        argument = sys.stdin.buffer.read().decode()
        try:
            said, short = _learn(ctx, agent, argument) if job == "learn" else (autolearn.command(ctx, argument), "")
        except LearnmdError as error:
            said = short = redact(str(error))
        if not _tell(said):
            notices.post(ctx, short)


def _learn(ctx: Context, agent: str, text: str) -> tuple[str, str]:
    """The result in full, and in one line in case the hook has stopped waiting."""
    from updater.app.learn import in_session, pipeline
    from updater.app.learn.mine import MineOptions

    if _is_no_rule(text):
        return _USAGE, ""
    if text:
        outcome = pipeline.save_rule(ctx, text)
        return _in_full(outcome) or "That rule is already known.", outcome.summary()
    if ctx.settings.backend == "agent":
        outcome, follow_up = in_session.begin(ctx, agent, automatic=False)
        verdict = "" if outcome.diff or outcome.cards else pipeline.NOTHING_NEW
        said = follow_up or f"{verdict}\n{_in_full(outcome)}".strip()
        return said, "The transcripts are read now; run /learn again."
    report = pipeline.learn(ctx, pipeline.LearnOptions(mining=MineOptions(agent=agent)), lambda _: None)
    verdict = redact(report.error) or (
        pipeline.NOTHING_NEW if report.found_nothing and not report.outcome.cards else ""
    )
    return f"{verdict}\n{_in_full(report.outcome)}".strip(), verdict or report.outcome.summary()


def _is_no_rule(text: str) -> bool:
    """A lone word is meant as a subcommand, and so are options with their values. Some scripts have no spaces."""
    return bool(re.fullmatch(r"[\w?-]+|--?[a-z][\w=-]*(\s+\S+)?(\s+--?[a-z][\w=-]*(\s+[^-\s]\S*)?)*", text, re.A))


def _in_full(outcome: Outcome) -> str:
    """A chat has no room for a diff's context, so only the changed bullets are shown."""
    changed = [line for line in outcome.diff.split("\n")[2:] if line.startswith(("+", "-")) and line[1:].strip()]
    elsewhere = [f"{card.status}: {card.text}" for card in outcome.cards if card.text not in outcome.diff]
    return "\n".join(filter(None, [outcome.summary(), *changed, *elsewhere, *outcome.notes]))


def _tell(text: str) -> bool:
    """Whether the hook was still there to hear it."""
    try:
        with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as hook:
            hook.write(text.encode(errors="replace"))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    main(*sys.argv[1:])
