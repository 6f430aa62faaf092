"""`query` and `eval`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from updater.cli.output import field, here, json_option, note, print_json, say
from updater.units import counted

if TYPE_CHECKING:
    from updater.recall.hit import Hit


@click.command()
@click.argument("text", nargs=-1, required=True)
@json_option
def query(text: tuple[str, ...], as_json: bool) -> None:
    """Show which cards a prompt would receive, and why."""
    from updater.app.report.recall import as_typed, describe, preview
    from updater.cards.files import sync_files

    ctx = here()
    notes = sync_files(ctx)
    seen = preview(ctx, " ".join(text))
    notes += seen.notes
    if as_json:
        hits = [describe(hit) | {"at_start": hit.at_start} for hit in seen.hits]
        at_start = [hit.id for hit in seen.at_start]
        print_json({"gate": seen.gate, "hits": hits, "at_start": at_start, "text": seen.text, "notes": notes})
        return
    typed = as_typed(" ".join(text))
    for hit in seen.hits:
        _print(hit, typed)
    if seen.at_start:
        say(f"A session gets {counted(len(seen.at_start), 'card')} at its start, whatever the prompt.")
    nothing = f"Nothing{' more' if seen.at_start else ''} would be injected"
    if seen.gate:
        say(f"{nothing}: the prompt is {seen.gate}.")
    elif all(hit.withheld or hit.at_start for hit in seen.hits):
        say(f"{nothing}." if seen.hits else f"{nothing}: no card matches.")
    for each in notes:
        note(each)


def _print(hit: Hit, typed: dict[str, str]) -> None:
    shares = sorted(hit.terms.items(), key=lambda each: -each[1])
    terms = " + ".join(f"{typed.get(term, term)} {share:.2f}" for term, share in shares)
    parts = [f"keywords {hit.keywords:.2f}" + (f" ({terms})" if terms else "")]
    if hit.similarity is not None:
        parts.append(f"similarity {hit.similarity:.2f}")
    if hit.pin:
        parts.append(f"pinned by {hit.pin}")
    say(f"{hit.id}  {hit.text}", bold=not hit.withheld)
    injected = "injected at the session's start" if hit.at_start else "injected"
    say(f"    {f'left out: {hit.withheld}' if hit.withheld else injected}; {counted(hit.tokens, 'token')}")
    say(f"    score {hit.score:.2f} from {', '.join(parts)}, prior {hit.prior:.2f}", dim=True)


@click.command("eval")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--no-cues", is_flag=True, help="Leave out the cards' cues.")
@click.option("--mistakes", is_flag=True, help="List the prompts that missed a card or got a wrong one.")
@click.option("--min-precision", type=click.FloatRange(0, 1), default=0, help="Fail below this precision.")
@click.option("--min-recall", type=click.FloatRange(0, 1), default=0, help="Fail below this recall.")
@json_option
def evaluate(
    files: tuple[Path, ...], no_cues: bool, mistakes: bool, min_precision: float, min_recall: float, as_json: bool
) -> None:
    """Score what prompts would receive against labelled files.

    \b
    Each file is JSON:
      {"cards": [{"id": "a", "text": "...", "cues": ["..."]}],
       "prompts": [{"text": "...", "relevant": ["a"], "acceptable": []}]}

    Without "cards", the labels name this workspace's cards.
    """
    from updater.app.report import evaluation

    tally = evaluation.evaluate(here(), list(files), cues=not no_cues)
    if as_json:
        print_json(asdict(tally) | {"precision": tally.precision, "recall": tally.recall})
    else:
        for each in tally.mistakes if mistakes else ():
            say(f"{each.file}: {each.prompt}")
            say(f"    missed: {', '.join(each.missed) or 'none'}; wrong: {', '.join(each.wrong) or 'none'}", dim=True)
        field("Prompts", f"{tally.prompts:,}")
        field("Precision", f"{_figure(tally.precision)} ({tally.useful:,} of {tally.injected:,} injected)")
        field("Recall", f"{_figure(tally.recall)} ({tally.found:,} of {tally.needed:,} needed)")
    for name, value, least in ("Precision", tally.precision, min_precision), ("Recall", tally.recall, min_recall):
        if (value or 0) < least:
            raise click.ClickException(f"{name} is below {least:g}; add --mistakes to see where.")


def _figure(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.2f}"
