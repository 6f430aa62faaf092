"""The state of a workspace at a glance."""

from typing import Any

from updater.app.curate import questions
from updater.app.curate.lookup import iso, repeats
from updater.app.learn import autolearn
from updater.app.learn.mine import spend
from updater.app.learn.run_notes import recent_warnings
from updater.app.learn.scan import index_summary
from updater.app.learn.unproven import unproven
from updater.cards import queries
from updater.cards.model import KINDS, STATUSES
from updater.recall.scope import IN_VIEW
from updater.transcripts import earlier
from updater.transcripts.queue import backlog
from updater.workspace.context import Context


def status(ctx: Context) -> dict[str, Any]:
    store, view = ctx.store, (ctx.workspace, ctx.checkout.root)
    cards = dict(map(tuple, store.rows(f"SELECT status, count(*) FROM cards WHERE {IN_VIEW} GROUP BY 1", *view)))
    bullets = dict(
        map(tuple, store.rows("SELECT place, count(*) FROM placements WHERE checkout = ? GROUP BY 1", view[1]))
    )
    last = store.row(
        "SELECT * FROM runs WHERE workspace = ? AND trigger IN ('learn', 'auto') ORDER BY id DESC LIMIT 1",
        ctx.workspace,
    )
    return {
        "workspace": ctx.checkout.alias,
        "source": ctx.checkout.source,
        "checkout": ctx.checkout.root,
        "backend": ctx.settings.backend,
        "write": ctx.settings.write,
        "autolearn": autolearn.state(ctx),
        "cards": {name: cards.get(name, 0) for name in STATUSES},
        "guides": queries.guide_files(ctx),
        "bullets": {kind: bullets.get(kind, 0) for kind in KINDS},
        "to_review": questions.count(ctx),
        "not_working": [
            {"id": card, "text": queries.get(store, card).text, "repeated": count}
            for card, count in repeats(ctx).items()
        ],
        "index": index_summary(ctx),
        "warnings": recent_warnings(ctx),
        "unproven": [folder._asdict() for folder in unproven(ctx)],
        "earlier": [folder._asdict() for folder in earlier.folders(store, ctx.workspace)],
        "backlog": backlog(store, ctx.workspace),
        "spend": spend(ctx),
        "last_run": last
        and {
            "run": last["id"],
            "at": iso(last["started_at"]),
            "trigger": last["trigger"],
            "finished": last["finished_at"] is not None,
            "error": last["error"],
        },
    }
