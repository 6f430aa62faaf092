"""A made-up workspace with something on every page of the console."""

import random
import time

from tests.support.repo import Repo
from updater.app.curate.publish import publish
from updater.app.curate.sync import sync
from updater.cards import feedback, runs
from updater.cards.model import Card, Evidence
from updater.cards.operations import Actor, Add, apply
from updater.recall.exposures import record
from updater.recall.hit import tokens_in

DAY = 86400
AGENTS = ("claude", "codex", "pi")
# Kind, bullet, quote, cue.
LIVE = [
    ("preference", "Squash commits when merging a pull request.", "squash when you merge PRs", "merge a branch"),
    ("preference", "Use `pnpm`, not `npm`.", "no, we use pnpm here, not npm", "install a package"),
    ("preference", "Write commit subjects in the imperative.", "commit subjects are imperative", "commit message"),
    ("preference", "Ask before adding a dependency.", "always ask me before you add a dependency", "new library"),
    ("fact", "Prices are stored as integer cents.", "prices are integer cents, never floats", "discount rounding"),
    ("fact", "Checkout tests need `docker compose up db` first.", "those need docker compose up db", "failing tests"),
    ("fact", "Tax rules live in `src/tax/rules.ts`.", "the tax rules are all in src/tax/rules.ts", "change VAT"),
]
WAITING = [
    ("preference", "Keep pull requests under 400 lines.", "this PR is too big to review, keep it under 400 lines"),
    ("fact", "Stripe webhooks are retried, so handlers must be idempotent.", "stripe retries, make it idempotent"),
    ("preference", "Prefer named exports to default exports.", "hm, make that a named export"),
]
CONFLICT = "Rebase pull requests instead of squashing them."


def learned(ctx, kind, text, quote, ago=0, agent="claude", actor=None, **fields):
    at = time.time() - ago
    card = Card(workspace=ctx.workspace, text=text, kind=kind, said_at=at, created_at=at, **fields)
    evidence = Evidence(turn=card.id, session=card.id, quote=quote, at=at, agent=agent)
    apply(ctx.store, [Add(card, (evidence,))], actor or Actor("local"))
    return card


def furnish(repo, ctx):
    """Seven bullets, a private card, a conflict, a stale fact, three candidates and two weeks of injections."""
    repo.write("AGENTS.md", "# Shop\n\nA small web shop.\n")
    repo.write("src/tax/rules.ts", "export const rules = []\n")
    repo.commit()
    with runs.recorded(ctx, "learn") as run:
        actor = Actor("claude-cli", run.run)
        live = [
            learned(ctx, kind, text, quote, (9 - n) * DAY, AGENTS[n % 3], actor, cues=(cue,), always=kind != "fact")
            for n, (kind, text, quote, cue) in enumerate(LIVE)
        ]
        publish(ctx, actor, fill=True)
    with runs.recorded(ctx, "auto") as run:
        actor = Actor("codex-cli", run.run)
        cues = {"cues": ("refund an order", "money back"), "always": False, "private": True}
        live.append(learned(ctx, "fact", "Refunds go through the ledger service.", "use the ledger", 9000, **cues))
        for n, each in enumerate(WAITING):
            learned(ctx, *each, (n + 1) * 20000, AGENTS[n], actor, status="candidate", reason="inferred")
        quote = "let's stop squashing, I keep losing the history. rebase the PRs from here on"
        rival = {"status": "candidate", "replaces": live[0].id, "reason": "conflict"}
        learned(ctx, "preference", CONFLICT, quote, 7200, "codex", actor, **rival)
    repo.git("rm", "-q", "src/tax/rules.ts")
    repo.commit()
    sync(ctx)
    deliver(ctx, live, sessions=40)
    feedback.vote(ctx, live[1].id, "up")
    feedback.vote(ctx, live[3].id, "down")


def deliver(ctx, cards, sessions):
    chance = random.Random(1)
    with ctx.store.transaction():
        for n in range(sessions):
            session = f"{chance.getrandbits(64):016x}"
            source = chance.choice(("start", "prompt"))
            given = [(card.id, tokens_in(card.text)) for card in chance.sample(cards, 1 + n % 4)]
            record(ctx.store, ctx.workspace, session, AGENTS[n % 3], source, given)
            at = time.time() - chance.random() * 14 * DAY
            ctx.store.run("UPDATE exposures SET at = ? WHERE session = ?", at, session)


def crowd(ctx, size):
    """Many different cards, a tenth of them candidates, learned over many runs and delivered to many sessions."""
    chance = random.Random(size)
    words = ["".join(chance.choices("bcdfglmnprst", k=3)) + chance.choice(("ine", "or", "ate")) for _ in range(4000)]
    cards = []
    with ctx.store.transaction():
        for start in range(0, size, 20):
            with runs.recorded(ctx, "auto") as actor:
                for n in range(start, min(start + 20, size)):
                    text = "Keep the {} {} of each {} apart from the {} {}.".format(*chance.sample(words, 5))
                    fields = {"status": "live" if n % 10 else "candidate", "always": False}
                    kind = "fact" if n % 2 else "preference"
                    cards.append(learned(ctx, kind, text, text, n * 60, AGENTS[n % 3], actor, **fields))
    deliver(ctx, cards, sessions=size // 4)


def guidance(home):
    """Two repositories whose CLAUDE.md began as one file. One rule has drifted, and one contradicts a live card."""
    shared = "# Rules\n\n- Run the linter before every commit.\n- Name migrations after the change that they make.\n"
    extras = {
        "billing": "- Log every failed payment with its order number.\n- Use `npm`, not `pnpm`.\n",
        "storefront": "- Log every failed payment with its order number and the customer's country.\n",
    }
    for name, extra in extras.items():
        Repo.create(home / name).write("CLAUDE.md", shared + extra)
    return [f"~/{name}" for name in extras]
