"""The tools. Their docstrings and parameters are what an agent reads; the use cases are imported on the first call."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from mcp.server.mcpserver import Resolve
from mcp.types import ListRootsResult
from pydantic import Field

from updater.app.curate.opening import open_context
from updater.cards.feedback import Rating
from updater.cards.model import Card, Kind, Proposal
from updater.errors import LearnmdError
from updater.mcp.folders import Start, client_roots
from updater.recall import exposures
from updater.recall.hit import Hit, tokens_in
from updater.recall.rating_turn import RATINGS
from updater.safety.hygiene import MAX_TEXT
from updater.store.database import Store
from updater.workspace.autolearn import is_excluded
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.app.learn.lessons import Saved

AGENT = "mcp"
MOST_RESULTS, MOST_EXPANDED, MOST_RATINGS = 50, 10, 100
_LONGEST_INPUT, _MOST_ITEMS = 10_000, 20
_NO_PROJECT = "learnmd was not told of a project's folder, so no project's cards were searched."

Text = Annotated[str, Field(max_length=_LONGEST_INPUT)]
Id = Annotated[str, Field(max_length=100)]
Folder = Annotated[Text, Field(description="Only where several projects are open: the absolute path of the one meant.")]
Roots = Annotated[ListRootsResult | None, Resolve(client_roots)]  # filled in by the SDK, and not shown to the agent


class Tools:
    def __init__(self, cwd: str, workspace: str | None = None) -> None:
        self.start = Start(cwd, workspace)
        # No agent tells a server its session, and a wrong guess would keep a card from the session that was guessed.
        self.session = f"mcp-{secrets.token_hex(6)}"

    def search_context(
        self,
        query: Annotated[Text, Field(description="The task or topic. Leave it out for the most useful cards.")] = "",
        limit: Annotated[int, Field(ge=1, le=MOST_RESULTS)] = 5,
        kind: Kind | None = None,
        scope: Literal["workspace", "global"] | None = None,
        folder: Folder = "",
        roots: Roots = None,
    ) -> str:
        """Find the user's preferences and this project's facts that bear on a task. Each line is one whole card, with
        its id and its cost in tokens, best first."""
        from updater.app.report.recall import search

        with self._workspace(self.start.folder(roots, folder)) as ctx:
            hits = search(ctx, query, limit, kind=kind or "", scope=scope or "")
            self._record(ctx, "search_context", hits)
        lines = (f"{hit.id} ({hit.kind}, ~{hit.tokens} tokens): {hit.text}" for hit in hits)
        found = "\n".join(lines) or "No card matches."
        return found if self.start.projects(roots) else f"{found}\n{_NO_PROJECT}"

    def expand_card(
        self,
        ids: Annotated[list[Id], Field(min_length=1, max_length=MOST_EXPANDED)],
        folder: Folder = "",
        roots: Roots = None,
    ) -> str:
        """Show cards by id: where and when each applies, when it was last said, and whether it has been useful."""
        from updater.app.curate.lookup import deliverable
        from updater.app.report.stats import verdicts

        with self._workspace(self.start.folder(roots, folder)) as ctx:
            cards = deliverable(ctx, ids)
            missing = _missing(ids, cards)
            judged = verdicts(ctx, [card.id for card in cards])
            self._record(ctx, "expand_card", cards)
        return "\n\n".join([*(_expanded(card, judged[card.id]["verdict"]) for card in cards), missing]).strip()

    def save_lesson(
        self,
        text: Annotated[Text, Field(description=f"The rule as one line of at most {MAX_TEXT} characters.")],
        quote: Annotated[Text, Field(description="The user's own words that state it, copied exactly.")] = "",
        kind: Kind = "preference",
        always: Annotated[bool, Field(description="False if it matters to some tasks only.")] = True,
        private: Annotated[bool, Field(description="It is about the person or their machine.")] = False,
        cues: Annotated[
            tuple[Text, ...], Field(max_length=_MOST_ITEMS, description="Up to five requests to which it would matter.")
        ] = (),
        paths: Annotated[
            tuple[Text, ...], Field(max_length=_MOST_ITEMS, description="Globs that it is limited to.")
        ] = (),
        folder: Folder = "",
        roots: Roots = None,
    ) -> str:
        """Save a lasting preference or project fact for future sessions. It takes effect only if the quote is found in
        something that the user typed; otherwise it waits for their review. Never save details of the task at hand."""
        from updater.app.learn.lessons import save_lesson

        lesson = Proposal(
            excerpt="", quote=quote, text=text, kind=kind, always=always, private=private, cues=cues, paths=paths
        )
        with self._workspace(self.start.folder(roots, folder, writing=True)) as ctx:
            return _saved(save_lesson(ctx, lesson))

    def withdraw_lesson(
        self,
        id: Annotated[Id, Field(description="The card's id, from search_context.")],
        quote: Annotated[Text, Field(description="The user's own words that take it back, copied exactly.")],
        folder: Folder = "",
        roots: Roots = None,
    ) -> str:
        """Withdraw a rule that the user has taken back for good. It takes effect only if the quote is found in
        something that they typed since, and plainly ends this rule; otherwise it waits for their review or is refused.
        Never use it for an exception that holds for one task."""
        from updater.app.curate.lookup import deliverable
        from updater.app.learn.withdrawal import withdraw_lesson

        with self._workspace(self.start.folder(roots, folder, writing=True)) as ctx:
            cards = deliverable(ctx, [id])
            _missing([id], cards)
            result = withdraw_lesson(ctx, cards[0], quote)
        if not result.done:
            return f"Not withdrawn yet: card {id} stays live, and the user will be asked about it in their review."
        stays = f", though it is still written in {result.guide}" if result.guide else ""
        return f"Withdrawn: card {id} no longer applies{stays}."

    def rate_cards(
        self,
        ratings: Annotated[
            dict[Id, Rating],
            Field(
                min_length=1,
                max_length=MOST_RATINGS,
                description="Card id to rating. " + "; ".join(f"{name}: {what}" for name, what in RATINGS.items()),
            ),
        ],
        session: Annotated[Text, Field(description="Only if a request for ratings gave you one.")] = "",
        folder: Folder = "",
        roots: Roots = None,
    ) -> str:
        """Say what became of the cards that you were given, so that useful ones rank higher."""
        from updater.app.curate.feedback import rate
        from updater.app.curate.lookup import deliverable

        with self._workspace(self.start.folder(roots, folder)) as ctx:
            cards = deliverable(ctx, list(ratings))
            missing = _missing(list(ratings), cards)
            rate(ctx, {card.id: ratings[card.id] for card in cards}, session, self.session)
        return f"Rated {', '.join(card.id for card in cards)}. {missing}".strip()

    def _record(self, ctx: Context, tool: str, cards: Sequence[Card | Hit]) -> None:
        given = [(card.id, tokens_in(card.text)) for card in cards]
        exposures.record(ctx.store, ctx.workspace, self.session, AGENT, tool, given)

    @contextmanager
    def _workspace(self, folder: str) -> Iterator[Context]:
        """Opened for each call, since the server outlives changes to settings, branches and files."""
        from updater.app.curate.sync import catch_up

        if not os.path.isdir(folder):
            raise LearnmdError(f"{folder} does not exist; restart the agent in the project's folder.")
        with closing(Store.open()) as store:
            ctx = open_context(store, folder)
            if is_excluded(ctx):
                raise LearnmdError("The user has turned learnmd off for this folder (`exclude`); go on without it.")
            catch_up(ctx)
            yield ctx


def _missing(ids: list[str], cards: list[Card]) -> str:
    """A sentence about the ids that were not found, which is an error if none was."""
    unknown = ", ".join(sorted(set(ids) - {card.id for card in cards}))
    sentence = f"No live card here has the id {unknown}; take ids from search_context."
    if not cards:
        raise LearnmdError(sentence)
    return sentence if unknown else ""


def _expanded(card: Card, verdict: str) -> str:
    """Without its quotes, which may have been said to another vendor's model."""
    from updater.app.curate.lookup import iso

    details = {
        "kind": card.kind,
        "applies": f"{'always' if card.always else 'when relevant'}, in "
        + ("every workspace" if card.scope == "global" else "this workspace"),
        "branch": card.branch,
        "language": card.language,
        "paths": ", ".join(card.paths),
        "matters for": "; ".join(card.cues),
        "may be stale": card.flag_note if card.flag == "stale" else "",
        "last said": iso(card.said_at)[:10],
        "verdict": verdict,
    }
    return "\n".join([f"{card.id}: {card.text}", *(f"  {name}: {value}" for name, value in details.items() if value)])


def _saved(saved: "Saved") -> str:
    card = saved.card
    if card.status == "live":
        state = f"is in {saved.guide}" if saved.guide else "is live, and will be given to future sessions"
    elif card.status == "candidate":
        why = card.why if saved.quoted else "no quote that states it was found in the user's recent messages"
        state = f"waits for the user's review ({why})"
    else:
        return f"Not saved: this is card {card.id}, which is {card.status} ({card.why}). Do not follow it."
    return f"{'Saved' if saved.new else 'Already known'}: card {card.id} {state}."
