"""What is wrong with a guide, judged from the file and its checkout alone."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from updater.agents_md.document import CAP, HEADINGS, Document
from updater.agents_md.references import References
from updater.language.similarity import Shortlist, relation
from updater.language.words import normal
from updater.safety import redaction
from updater.safety.hygiene import MAX_TEXT
from updater.store.home import folders_up, is_within
from updater.workspace.checkout import AGENTS_MD

# The lowest default limit among the agents, for all the guides on the way to a folder. The rest is silently dropped.
AGENT_LIMIT = 32 * 1024
# People's bullets may run longer than ours before they stop being one statement.
RUN_ON = 2 * MAX_TEXT

_LEAKS = {
    "secret": ("secret", "this looks like a credential; remove it and rotate it"),
    "home": ("home-path", "this path is in one person's home folder; write it from the repository's root or from ~"),
    "private": ("private", "this text is marked private; move it out of the shared file"),
}


@dataclass(frozen=True, order=True)
class Problem:
    line: int
    rule: str
    message: str  # never quotes a bullet, which may hold a secret


def problems(document: Document, references: References, above: int = 0) -> list[Problem]:
    """`above` is the size of the guides that are loaded before this one."""
    found = [*_leaks(document), *too_large(document, above)]
    if document.conflicted:
        # Both sides of the merge are in the file, so its bullets cannot be judged yet.
        found.append(
            Problem(
                document.conflict_line,
                "conflict",
                "merge-conflict markers; run `learnmd resolve`, or settle them by hand",
            )
        )
    else:
        found += [*_over_cap(document), *_run_on(document), *_duplicates(document), *_dead(document, references)]
    return sorted(set(found))


def _leaks(document: Document) -> Iterator[Problem]:
    ends = list(accumulate(map(len, document.lines)))
    for finding in redaction.find("".join(document.lines)):
        yield Problem(bisect_right(ends, finding.start) + 1, *_LEAKS[finding.kind])


def too_large(document: Document, above: int) -> Iterator[Problem]:
    if (total := above + len(document.data)) > AGENT_LIMIT and document.data:
        line = len(document.data[: max(AGENT_LIMIT - above, 0) + 1].splitlines())
        lost = sum(bullet.line + bullet.length > line for bullet in document.bullets)
        also = f", {above:,} of them in the guides above it" if above else ""
        also += f", before {lost} of the learned bullets" if lost else ""
        message = f"some agents stop reading here, at {AGENT_LIMIT:,} of {total:,} bytes{also}"
        yield Problem(line, "too-large", f"{message}; move detail into other files")


def bytes_above(root: str, path: str) -> int:
    """Of the AGENTS.md files in the checkout's folders above that one."""
    folders = folders_up(os.path.dirname(path))[1:] if os.path.basename(path) == AGENTS_MD else []
    guides = (os.path.join(folder, AGENTS_MD) for folder in folders if is_within(folder, root))
    return sum(map(os.path.getsize, filter(os.path.isfile, guides)))


def _over_cap(document: Document) -> Iterator[Problem]:
    for kind, heading in HEADINGS.items():
        bullets = [bullet for bullet in document.bullets if bullet.kind == kind]
        if len(bullets) > CAP:
            message = f"{heading} has {len(bullets)} bullets; keep the {CAP} that matter most"
            yield Problem(bullets[CAP].line, "over-cap", message)


def _run_on(document: Document) -> Iterator[Problem]:
    for bullet in document.bullets:
        if len(bullet.text) > RUN_ON:
            message = f"run-on bullet of {len(bullet.text):,} characters; cut it to one statement, {RUN_ON} at most"
            yield Problem(bullet.line, "run-on", message)


def _duplicates(document: Document) -> Iterator[Problem]:
    texts = dict(document.statements)
    earlier = Shortlist()
    for line, text in texts.items():
        earlier.add(str(line), text)
    for bullet in document.bullets:
        same = (line for line in earlier.near(bullet.text) if _same(texts[int(line)], bullet.text))
        if original := next(same, None):
            yield Problem(bullet.line, "duplicate", f"says the same as line {original}; keep one of them")
        else:
            texts[bullet.line] = bullet.text
            earlier.add(str(bullet.line), bullet.text)


def _same(old: str, new: str) -> bool:
    # Comparing claim with claim takes time that grows with the product of the lengths.
    return normal(old) == normal(new) if max(len(old), len(new)) > RUN_ON else relation(old, new) == "same"


def _dead(document: Document, references: References) -> Iterator[Problem]:
    learned = {bullet.line: bullet.text for bullet in document.bullets}
    for line, text in [*learned.items(), *document.statements]:
        for dead in references.dead(redaction.redact(text)):
            if dead.renamed_to:
                yield Problem(line, "dead-reference", f"{dead.what} {dead.name} is now {dead.renamed_to!r}; update it")
            # Hand-written text is full of examples and instructions, so only history can convict it.
            elif dead.existed or line in learned:
                state = "has gone from" if dead.existed else "is not in"
                yield Problem(
                    line, "dead-reference", f"{dead.what} {dead.name} {state} the checkout; update or drop it"
                )
