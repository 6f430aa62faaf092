"""Measures the mining prompt blind: any model answers the real prompts, and the real code takes the answers in.

    evaluate_model.py prompts TURNS PAIRS OUT   writes OUT/NAME.prompt.md, with no labels
    evaluate_model.py score TURNS PAIRS OUT     reads OUT/NAME.answer.json and prints the figures and the misses

TURNS and PAIRS are JSON lines. A turn has `id`, `repo`, `path` (its session), `turn`, `before`, `text`, `sample` and
`label`; a pair has `old`, `new` and `relation`. All prompts are written before any is answered, so none shows the cards
that an earlier answer made.
"""

import argparse
import dataclasses
import json
import os
import random
import tempfile
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from updater.app.learn.guides import guides_of
from updater.app.learn.scan import scan
from updater.cards import operations, queries
from updater.cards.model import Card
from updater.cards.operations import Actor, Add
from updater.language.similarity import likeness
from updater.mining.model import answer, batches
from updater.mining.model.audience import Audience
from updater.mining.model.backend import BadReply
from updater.mining.model.gateway import render
from updater.mining.model.request import prepare
from updater.store.database import Store
from updater.transcripts import queue
from updater.workspace.context import Context

TEACHES = ("rule", "fact")
PAIRS_PER_PROMPT = 30
MANIFEST = "manifest.json"
ACTOR = Actor("model", None)
RELATIONS = {"reinforce": "same", "reword": "same", "replace": "replaces", "add": "distinct"}


def sample_sessions(turns, half, least, seed):
    """Whole sessions of every second owner, in alphabetical order."""
    owners = sorted({row["repo"].split("/")[0] for row in turns}, key=str.lower)[half::2]
    sessions = defaultdict(list)
    for row in turns:
        if row["sample"] == "whole" and row["repo"].split("/")[0] in owners:
            sessions[row["repo"], row["path"]].append(row)
    by_repo = defaultdict(list)
    for (repo, _), rows in sorted(sessions.items()):
        by_repo[repo].append(sorted(rows, key=lambda row: row["turn"]))
    chosen, count = {}, 0
    for repo in random.Random(seed).sample(sorted(by_repo), len(by_repo)):
        if count < least:
            chosen[repo] = by_repo[repo]
            count += sum(map(len, by_repo[repo]))
    return chosen


def unrelated_groups(pairs):
    """The pairs' numbers, grouped so that pairs on one subject do not meet in a prompt."""
    texts = [f"{pair['old']} {pair['new']}" for pair in pairs]
    groups = [[] for _ in range(-(-len(pairs) // PAIRS_PER_PROMPT))]
    for number, text in enumerate(texts):
        with_room = [group for group in groups if len(group) < PAIRS_PER_PROMPT]
        min(with_room, key=lambda group: max((likeness(text, texts[n]) for n in group), default=0)).append(number)
    return groups


def workspace(store, folder):
    folder.mkdir()
    return Context(store, str(folder))


def replay(ctx, sessions):
    """Scan the sessions as Claude Code transcripts, and return each turn's id by its time."""
    at, by_time, paths = int(time.time()) - 86400, {}, []
    for number, rows in enumerate(sessions):
        lines = []
        for row in rows:
            at += 1
            by_time[at] = row["id"]
            common = {
                "timestamp": datetime.fromtimestamp(at, UTC).isoformat(),
                "cwd": ctx.cwd,
                "sessionId": f"s{number}",
            }
            for role, text in ("assistant", row["before"]), ("user", row["text"]):
                message = {"role": role, "content": [{"type": "text", "text": text}]}
                if text:
                    lines.append(json.dumps({"type": role, "uuid": role + row["id"], "message": message, **common}))
        paths.append(Path(ctx.cwd, f"s{number}.jsonl"))
        paths[-1].write_text("\n".join(lines) + "\n", encoding="utf-8")
    scan(ctx, list(map(str, paths)))
    return by_time


def plant(ctx, olds):
    """Give each pair's old bullet a live card, a month old."""
    said = time.time() - 30 * 86400
    cards = [
        Card(id=f"pair{number}", workspace=ctx.workspace, text=text, kind="fact", said_at=said, cues=("-",))
        for number, text in olds
    ]
    operations.apply(ctx.store, map(Add, cards), ACTOR)


def write_prompts(ctx, name, out, source_of):
    """Write the workspace's prompts, and return what is needed to take their answers in."""
    audience, written = Audience(named=True), {}
    for number, found in enumerate(list(batches.slices(ctx, batches.waiting_sources(ctx))), 1):
        excerpts = queue.still_waiting(ctx.store, ctx.workspace, found.ids)
        batch, request = prepare(ctx, excerpts, guides_of(ctx), audience, history=False)
        prompt = render(request, audience)
        text = f"{prompt.instructions_with_schema()}\n# Data\n\n{prompt.data}\n"
        (out / f"{name}-{number}.prompt.md").write_text(text, encoding="utf-8")
        written[f"{name}-{number}"] = {
            "batch": dataclasses.asdict(batch),
            "excerpts": [dataclasses.asdict(excerpt) | {"transcript": ""} for excerpt in excerpts],
            "sources": {excerpt.id: source_of(excerpt) for excerpt in excerpts},
        }
    return written


def prompts(store, scratch, turns, pairs, options):
    options.out.mkdir(parents=True, exist_ok=True)
    manifest = {"turns": [], "pairs": []}
    for number, sessions in enumerate(sample_sessions(turns, options.half, options.least, options.seed).values(), 1):
        ctx = workspace(store, scratch / f"turns{number}")
        by_time = replay(ctx, sessions)
        written = write_prompts(
            ctx, f"turns{number:02}", options.out, lambda excerpt, ids=by_time: ids[int(excerpt.at)]
        )
        manifest["turns"].append({"ids": list(by_time.values()), "prompts": written})
    for number, group in enumerate(unrelated_groups(pairs), 1):
        ctx = workspace(store, scratch / f"pairs{number}")
        # Shuffled, so that a card's number does not give away its turn.
        plant(ctx, [(n, pairs[n]["old"]) for n in random.Random(options.seed).sample(group, len(group))])
        said = [{"id": str(n), "before": "", "text": f"Remember this: {pairs[n]['new']}"} for n in group]
        by_time = replay(ctx, [said])
        written = write_prompts(
            ctx, f"pairs{number:02}", options.out, lambda excerpt, ids=by_time: ids[int(excerpt.at)]
        )
        manifest["pairs"].append({"ids": group, "prompts": written})
    (options.out / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
    for part, groups in manifest.items():
        print(f"{sum(len(g['ids']) for g in groups)} {part} in {sum(len(g['prompts']) for g in groups)} prompts")


def take_answers(ctx, group, out):
    """Apply the answers. Returns each excerpt's source, and the (action, card) that the model named for each source."""
    sources, named = {}, defaultdict(list)
    for name, saved in group["prompts"].items():
        batch = batches.Batch(**saved["batch"])
        queue.enqueue(ctx.store, ctx.workspace, (queue.Excerpt(**fields) for fields in saved["excerpts"]))
        sources |= saved["sources"]
        try:
            reply = answer.parse((out / f"{name}.answer.json").read_text(encoding="utf-8-sig"))
        except (OSError, BadReply) as problem:
            print(f"unanswered, so counted as missed: {name}: {problem}")
            continue
        for note in answer.apply(ctx, ACTOR, batch, reply, guides_of(ctx)):
            print(f"{name}: {note}")
        for lesson in reply.lessons:
            for quote in lesson.evidence:
                for excerpt in batch.turns.get(quote.turn, ()):
                    named[sources[excerpt]].append((lesson.action, batch.cards.get(lesson.card)))
    return sources, named


def score_turns(store, scratch, rows, groups, out):
    """A card is right if a teaching turn supports it, and wrong if only turns labelled `none` do."""
    tiers = {"live": ("live",), "with candidates": ("live", "candidate")}
    right, wrong, taught = Counter(), Counter(), defaultdict(set)
    for number, group in enumerate(groups):
        ctx = workspace(store, scratch / f"turns{number}")
        sources, _ = take_answers(ctx, group, out)
        for card in queries.all_cards(ctx):
            behind = [rows[sources[evidence.turn]] for evidence in queries.evidence_of(store, card.id)]
            good = {row["id"] for row in behind if row["label"] in TEACHES}
            junk = all(row["label"] == "none" for row in behind)
            for tier in (tier for tier, statuses in tiers.items() if card.status in statuses):
                right[tier] += bool(good)
                wrong[tier] += junk
                taught[tier] |= good
            if junk and card.status == "live":
                print(f"junk: {card.text}")
            elif good and card.status != "live":
                print(f"not live ({card.why}): {card.text}")
    shown = [rows[key] for group in groups for key in group["ids"]]
    teaching = [row for row in shown if row["label"] in TEACHES]
    for row in teaching:
        if row["id"] not in taught["with candidates"]:
            print(f"missed {row['id']}: {' '.join(row['quotes'][0].split())[:160]}")
    return [
        f"{len(shown)} turns, {tier}: precision {share(right[tier], right[tier] + wrong[tier])}, "
        f"recall {share(len(taught[tier]), len(teaching))}"
        for tier in tiers
    ]


def score_pairs(store, scratch, pairs, groups, out):
    right = Counter()
    for number, group in enumerate(groups):
        ctx = workspace(store, scratch / f"pairs{number}")
        plant(ctx, [(n, pairs[n]["old"]) for n in group["ids"]])
        sources, named = take_answers(ctx, group, out)
        own = defaultdict(list)
        for card in queries.all_cards(ctx):
            for evidence in queries.evidence_of(store, card.id):
                own[sources[evidence.turn]].append(card)
        for n in group["ids"]:
            old, lessons = queries.get(store, f"pair{n}"), named[str(n)]
            said = next(
                (RELATIONS.get(a, a) for a, card in lessons if card == old.id), "distinct" if lessons else "lost"
            )
            found = {"as the model named them": said, "after merging": outcome(old, own[str(n)])}
            right.update(stage for stage, relation in found.items() if relation == pairs[n]["relation"])
            if set(found.values()) != {pairs[n]["relation"]}:
                print(f"named {said}, merged as {found['after merging']}: {json.dumps(pairs[n], ensure_ascii=False)}")
    total = sum(len(group["ids"]) for group in groups)
    return [
        f"relations {stage}: {share(right[stage], total)}" for stage in ("as the model named them", "after merging")
    ]


def outcome(old, cards):
    """The relation that the store ended up with. A new card that waits for review as the old one's rival counts."""
    if not cards:
        return "lost"
    if old in cards:
        return "same"
    return "replaces" if any(card.replaces == old.id for card in cards) else "distinct"


def share(part, whole):
    return f"{part / whole if whole else 0:.2f} ({part}/{whole})"


def score(store, scratch, turns, pairs, options):
    manifest = json.loads((options.out / MANIFEST).read_text(encoding="utf-8"))
    figures = score_turns(store, scratch, {row["id"]: row for row in turns}, manifest["turns"], options.out)
    figures += score_pairs(store, scratch, pairs, manifest["pairs"], options.out)
    print("", *figures, sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["prompts", "score"])
    for name in "turns", "pairs", "out":
        parser.add_argument(name, type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="which half of the owners")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--least", type=int, default=600, help="the fewest turns to write prompts for")
    options = parser.parse_args()
    turns, pairs = (list(map(json.loads, path.read_bytes().splitlines())) for path in (options.turns, options.pairs))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LEARNMD_HOME"] = folder
        step = prompts if options.step == "prompts" else score
        step(Store.open(), Path(folder).resolve(), turns, pairs, options)


if __name__ == "__main__":
    main()
