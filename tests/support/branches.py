"""Random pairs of branches, each of which changes a few learned bullets, and what their merge should hold."""

import random
from dataclasses import dataclass

from updater.agents_md.document import parse
from updater.agents_md.splice import Insert, Remove, Replace, splice

KINDS = "preference", "fact"


@dataclass
class Pair:
    base: bytes
    ours: bytes
    theirs: bytes
    bullets: set  # (kind, text), disputes aside
    disputed: list  # the wordings of each bullet that the sides changed in different ways


def random_pair(seed, actions=("add",) * 6 + ("delete", "reword")):
    """The base has up to six bullets, and each side makes one to three changes."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices("bcdfghjklmnpqrtvwxz", k=7))

    def insert():
        return Insert(rng.choice(KINDS), f"{word()} {word()} {word()} {word()}.", rng.randrange(1000))

    base = parse(splice(parse(b"# Shop\n\nSome prose.\n"), [insert() for _ in range(rng.randint(0, 6))]))
    sides, bullets, fates = [], set(), {bullet: set() for bullet in base.bullets}
    for _ in range(2):
        edits, untouched = [], rng.sample(base.bullets, len(base.bullets))
        for action in rng.choices(actions, k=rng.randint(1, 3)):
            if action == "add" or not untouched:
                edits.append(insert())
                bullets.add((edits[-1].kind, edits[-1].text))
                continue
            old = untouched.pop()
            if action == "reword":
                edits.append(Replace(old, text := f"{old.text[:-1]} {word()}."))
                fates[old].add((old.kind, text))
            elif action == "move":
                edits += [Remove(old), Insert(kind := KINDS[old.kind == "preference"], old.text, rng.randrange(1000))]
                fates[old].add((kind, old.text))
            else:
                edits.append(Remove(old))
                fates[old].add(None)
        sides.append(splice(base, edits))
    disputed = []
    for old, changes in fates.items():
        texts = {change and change[1] for change in changes} - {old.text}
        kind = next((change[0] for change in changes if change and change[0] != old.kind), old.kind)
        if len(texts) > 1:
            disputed.append(texts - {None})
        elif texts != {None}:
            bullets.add((kind, next(iter(texts), old.text)))
    return Pair(base.data, *sides, bullets, disputed)
