"""Where a sentence ends. The prompt hook runs this, so it does without `re`."""

STOPS: tuple[str, ...] = (".", "!", "?", "。", "！", "？")
# Each side of a semicolon can be a rule of its own.
WITH_SEMICOLONS = (*STOPS, ";", "；")
WITH_CLAUSE_BREAKS = (*WITH_SEMICOLONS, ":", "\n", " -", " –", "—")
# For `unless`. A stop after a space is an argument: "git add ."
GOES_ON = ("e.g", "i.e", " ")


def sentences(text: str, marks: tuple[str, ...] = WITH_SEMICOLONS) -> list[str]:
    return [text[start:end] for start, _, end in spans(text, marks)]


def spans(text: str, marks: tuple[str, ...], unless: tuple[str, ...] = ()) -> list[tuple[int, int, int]]:
    """Where each sentence starts, where its closing mark starts, and its end. No stop counts right after `unless`."""
    cuts = []
    for mark in marks:
        at = -1
        while (at := text.find(mark, at + 1)) >= 0:
            end = at + len(mark)
            # These are also found inside names, numbers and flags, so they need a space after them.
            spaced = mark[-1] not in ".!?;:,*-–" or text[end : end + 1].isspace()
            if spaced and not (unless and mark[0] in ".!?" and _follows(text, at, unless)):
                cuts.append((at, end))
    found, start = [], 0
    for at, end in [*sorted(cuts), (len(text), len(text))]:
        if piece := text[start:end].lstrip():
            found.append((end - len(piece), at, end))
        start = end
    return found


def _follows(text: str, at: int, endings: tuple[str, ...]) -> bool:
    for ending in endings:
        if text.endswith(ending, 0, at):
            before = text[max(at - len(ending) - 1, 0) : at - len(ending)]
            return not (ending[0].isalpha() and (before.isalnum() or before == "_"))  # "devs" is not "vs"
    return False
