"""A prompt, taken apart for searching. It lives in memory only."""

from updater.language.prompts import is_log_line
from updater.recall.terms import stem, terms, words

# People ask at the start or the end of a long prompt. These many characters of each are read.
_HEAD, _TAIL = 1000, 2000
# With more terms than this, the sentences at either end are also searched on their own.
_SHORT = 20
_MAX_TERMS = 60
_SENTENCE_TERMS = range(3, 13)
_MAX_PATHS = 12


def clipped(text: str) -> str:
    """The two ends of a long text, cut between lines where there are any, and safe to hand to SQLite."""
    if len(text) > _HEAD + _TAIL:
        head, tail = text[:_HEAD], text[-_TAIL:]
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2].rstrip() or tail
        text = f"{head}\n{tail}"
    return text.encode("utf-8", "replace").decode().lstrip("\ufeff")


class Query:
    def __init__(self, prompt: str) -> None:
        self.text = clipped(prompt)
        found = terms(self.text)
        self.terms = _distinct(found[: _MAX_TERMS // 3] + found[::-1])[:_MAX_TERMS]
        # A card's score is that of the passage that suits it best.
        self.passages = [self.terms]
        if len(self.terms) > _SHORT:
            self.passages += _ends(self.text)
            self.terms = _distinct([term for passage in self.passages for term in passage])
        self.paths = _paths(self.text)
        self._stems: list[str] = []

    @property
    def stems(self) -> list[str]:
        """Of every word, in order. Only triggers and narrowed cards need them."""
        self._stems = self._stems or [stem(word) for word in words(self.text)]
        return self._stems


def _distinct(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _ends(text: str) -> list[list[str]]:
    """The terms of the first sentence and of the last two, leaving out pasted output."""
    from updater.language.sentences import STOPS, sentences  # most prompts are too short to need it

    text = "\n".join(line for line in text.split("\n") if not line.startswith(("  ", "\t")) and not is_log_line(line))
    pieces = sentences(text, (*STOPS, "\n"))
    return _leading(pieces, 1, 1) + _leading(pieces, -1, 2)


def _leading(pieces: list[str], step: int, count: int) -> list[list[str]]:
    """Passages from one end. A sentence as short as "any ideas?" joins its neighbour."""
    passages: list[list[str]] = []
    pending: list[str] = []
    for sentence in pieces[::step]:
        pending = _distinct(pending + terms(sentence)[::step])
        if len(pending) >= _SENTENCE_TERMS.start:
            passages.append(pending[: _SENTENCE_TERMS[-1]])
            pending = []
            if len(passages) == count:
                break
    return passages


def _paths(text: str) -> list[str]:
    """What may be names of files and folders, the last ones first."""
    found = []
    for word in text.replace("\\", "/").split()[::-1]:
        if ("/" in word or "." in word[:-1]) and "://" not in word:
            word = word.lstrip("`'\"([<@").rstrip("`'\")]>,;:!?.")
            path = word[:2] + word[2:].partition(":")[0].partition("#")[0]  # a drive stays; a line number goes
            if "/" in path or path.rpartition(".")[2][:1].isalpha():
                found.append(path)
    return _distinct(found)[:_MAX_PATHS]
