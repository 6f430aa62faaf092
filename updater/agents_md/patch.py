"""How to take one write back, without keeping a copy of the whole file."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher

from updater.agents_md.baseline import Published
from updater.agents_md.document import HEADINGS, Document
from updater.agents_md.file import digest
from updater.agents_md.plan import Plan
from updater.agents_md.splice import Edit, Insert, Remove, Replace, splice
from updater.cards.model import Kind
from updater.cards.wording import fingerprint
from updater.safety.redaction import redact
from updater.workspace.checkout import AGENTS_MD


@dataclass(frozen=True)
class Patch:
    written: str  # the digest of the file that `hunks` apply to
    created: bool
    hunks: list[tuple[int, int, str]]  # lines of the written file, and what stood in their place
    bullets: list[tuple[Kind, str, str]]  # (kind, text before, text after); empty where there was no bullet
    published: dict[str, tuple[Kind, str] | None]  # before the write
    file: str = AGENTS_MD

    def by_bullets(self) -> "Patch":
        """With none of the file's own lines. The bullets can still be taken back, though not byte for byte."""
        return replace(self, written="", created=False, hunks=[])

    def without(self, card: str, wordings: Collection[str]) -> "Patch":
        """With no trace of one card."""
        bullets = [each for each in self.bullets if not any(fingerprint(text) in wordings for text in each[1:])]
        published = {other: was for other, was in self.published.items() if other != card}
        return replace(self.by_bullets(), bullets=bullets, published=published)

    def revert(self, document: Document) -> bytes | None:
        """The exact earlier bytes or, if people have edited since, the file with only our untouched edits undone."""
        if digest(document.data) == self.written:
            lines = document.data.splitlines(keepends=True)
            for start, end, old in reversed(self.hunks):
                lines[start:end] = [old.encode()]
            return None if self.created else b"".join(lines)
        standing = {(bullet.kind, redact(bullet.text)): bullet for bullet in document.bullets}
        edits: list[Edit] = []
        for kind, old, new in self.bullets:
            bullet = standing.pop((kind, new), None)
            if bullet and old:
                edits.append(Replace(bullet, old))
            elif bullet and not bullet.nested:
                edits.append(Remove(bullet))
            elif not new and (kind, old) not in standing:
                edits.append(Insert(kind, old))
        return splice(document, edits)


def dump_patches(patches: Iterable[Patch]) -> str | None:
    """A run's, in the order of its writes."""
    fields = list(map(asdict, patches))
    return json.dumps(fields) if fields else None


def load_patches(text: str | None) -> list[Patch]:
    return [Patch(**fields) for fields in json.loads(text or "[]")]


def make_patch(name: str, before: bytes | None, after: bytes, plan: Plan, published: Published) -> Patch:
    old, new = (before or b"").splitlines(keepends=True), after.splitlines(keepends=True)
    opcodes = SequenceMatcher(None, new, old).get_opcodes()
    hunks = [(start, end, b"".join(old[i:j]).decode()) for tag, start, end, i, j in opcodes if tag != "equal"]
    # The store never holds a secret, even one that we took out of the file.
    exact = all(redact(text) == text for _, _, text in hunks)
    return Patch(
        written=digest(after) if exact else "",
        created=before is None,
        hunks=hunks if exact else [],
        bullets=[_inverse(edit) for edit in plan.edits],
        published={card: published.get(card) for card in plan.published},
        file=name,
    )


def record_of(before: Document, after: Document, name: str, cards: Iterable[str]) -> Patch:
    """Of a write that is only to be shown, and never taken back."""
    old, new = ([(bullet.kind, redact(bullet.text)) for bullet in each.bullets] for each in (before, after))
    bullets = [(kind, text, "") for kind, text in old if (kind, text) not in new]
    bullets += [(kind, "", text) for kind, text in new if (kind, text) not in old]
    return Patch("", False, [], bullets, dict.fromkeys(cards), name)


def as_diff(patch: Patch) -> str:
    """The bullets that the write changed, under their headings. The rest of the file is not kept."""
    lines = [f"--- a/{patch.file}", f"+++ b/{patch.file}"]
    for kind, heading in HEADINGS.items():
        pairs = (zip("-+", texts, strict=True) for each, *texts in patch.bullets if each == kind)
        if changed := [f"{sign}- {text}" for pair in pairs for sign, text in pair if text]:
            lines += ["@@", f" ## {heading}", *changed]
    return "".join(f"{line}\n" for line in lines) if patch.bullets else ""


def _inverse(edit: Edit) -> tuple[Kind, str, str]:
    if isinstance(edit, Insert):
        return edit.kind, "", edit.text
    return edit.bullet.kind, redact(edit.bullet.text), edit.text if isinstance(edit, Replace) else ""
