"""The detached process in which the hook has anything slow done: `python -m updater.hook.work JOB AGENT`."""

import os
import sys
from contextlib import closing

from updater.agents import code_cache, launch
from updater.agents.hook_protocol import COMMANDS
from updater.app.curate.opening import open_context
from updater.app.learn import autolearn, hook_journal, worker
from updater.errors import LearnmdError
from updater.recall.rating_turn import rating_request
from updater.safety.redaction import redact
from updater.store import log, markers
from updater.store.database import Store, is_damage
from updater.workspace import cadence, notices
from updater.workspace.checkout import root_of
from updater.workspace.context import Context
from updater.workspace.programs import skip_current_folder


def main(job: str, agent: str) -> None:
    skip_current_folder()
    try:
        if job == "recover":
            _recover()
            return
        with closing(Store.open()) as store:
            _run(open_context(store, os.getcwd()), job, agent)
    except Exception as error:
        message = redact(log.describe(error))
        log.record_error("worker", message)
        if is_damage(error) and job != "recover":
            main("recover", agent)
            message = "its store was damaged and has been restored; try again."
        if job in COMMANDS:
            _tell(f"learnmd failed: {message}")
    finally:
        if job == "sync":
            markers.release(launch.sync_marker(root_of(os.path.realpath(os.getcwd()))))
            code_cache.refresh(create=False)  # an upgrade outdates the snapshots too


def _recover() -> None:
    from updater.app.setup.repair import recover

    if done := recover():
        ctx = Context.here()
        with closing(ctx.store):
            notices.post(ctx.checkout, done)
            worker.refresh(ctx)


def _run(ctx: Context, job: str, agent: str) -> None:
    if job == "sync":
        worker.refresh(ctx)
    elif job == "embed":
        from updater.app.learn import embeddings

        embeddings.refresh(ctx)
    elif job == "quick":
        worker.quick_pass(ctx)
    elif job == "auto":
        notices.post(ctx.checkout, worker.run_if_due(ctx, agent))
    elif job == "offer":
        if (follow_up := worker.offer_if_due(ctx, agent)) and not _tell(follow_up):
            cadence.release(ctx)
    else:
        hook_journal.take_in(ctx.store)
        session, argument = "", sys.stdin.buffer.read().decode()
        if job in COMMANDS:
            session, _, argument = argument.partition("\n")
        said, short = _answer(ctx, job, agent, session, argument)
        if not _tell(said):
            notices.post(ctx.checkout, short)
            if job == "learn":  # nobody may answer by the numbers of a list that they never saw
                from updater.app.chat import shown

                shown.remember(shown.Chat(ctx, agent, session), [])


def _answer(ctx: Context, job: str, agent: str, session: str, argument: str) -> tuple[str, str]:
    """In full, and in one line in case the hook has stopped waiting."""
    try:
        if job == "rate":
            return rating_request(ctx, argument), ""
        if job == "autolearn":
            return autolearn.command(ctx, argument), ""
        from updater.app.learn.learn_command import learn_command

        return learn_command(ctx, agent, argument, session)
    except LearnmdError as error:
        return redact(str(error)), redact(str(error))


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
