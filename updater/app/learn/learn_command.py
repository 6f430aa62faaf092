"""What `/learn` does, in the worker that the hook waits for."""

from updater.app.chat.commands import respond
from updater.app.chat.intent import intent_of
from updater.app.chat.shown import Chat
from updater.app.curate.outcome import Outcome, listing
from updater.app.learn import in_session, pipeline
from updater.app.setup import guide_loading
from updater.safety.redaction import redact
from updater.transcripts.queue import backlog
from updater.workspace.context import Context


def learn_command(ctx: Context, agent: str, text: str, session: str = "") -> tuple[str, str]:
    """The result in full, and in one line in case the hook has stopped waiting."""
    if (intent := intent_of(text)).kind != "learn":
        said = respond(Chat(ctx, agent, session), intent, lambda rule: _save(ctx, rule))
        # A list is no use as a notice, which another session may get.
        is_list, is_follow_up = intent.kind in ("help", "list", "why", "review"), said.startswith("<")
        return said, "" if is_list or is_follow_up else said.partition("\n")[0]
    if ctx.settings.backend == "agent":
        outcome, follow_up = in_session.begin(ctx, agent, automatic=False)
        verdict = "" if outcome.news or backlog(ctx.store, ctx.workspace)["waiting"] else pipeline.NOTHING_NEW
        said = follow_up or f"{verdict}\n{_in_full(outcome)}".strip()
        return said, "The transcripts are read now; run /learn again."
    report = pipeline.learn(ctx, pipeline.LearnOptions(agent=agent), lambda _: None)
    verdict = redact(report.error) or (pipeline.NOTHING_NEW if report.found_nothing else "")
    advice = guide_loading.advice(guide_loading.missing_imports(ctx)) if report.outcome.diff else ""
    said = "\n".join([verdict, _in_full(report.outcome), advice]).strip()
    if report.mining.login_withheld and (follow_up := in_session.stand_in(ctx, agent)):
        said = f"{follow_up}learnmd: This session does the mining itself. {said}"
    return said, verdict or report.outcome.summary() or " ".join(report.outcome.notes)


def _save(ctx: Context, rule: str) -> str:
    outcome = pipeline.save_rule(ctx, rule)
    return "\n".join(filter(None, [outcome.summary(), *outcome.notes])) or "That rule is already known."


def _in_full(outcome: Outcome) -> str:
    """A chat has no room for a diff."""
    return "\n".join([*listing(outcome.news), *outcome.notes])
