"""Write updater/cards/lexicon/english.txt from the tokenizer.json of an uncased BERT model.

    python bench/rank_words.py tokenizer.json

BERT's vocabulary lists whole words roughly by how often they occur in books and Wikipedia.
"""

import json
import sys
import textwrap
from collections import Counter
from pathlib import Path

from updater.cards.index import LEXICON
from updater.core.terms import stem

HEADER = """\
# Stems of English words, commonest first. Written by bench/rank_words.py.
# The order comes from the vocabulary of BERT (Google, Apache License 2.0).
"""


def main(tokenizer: str) -> None:
    vocabulary = json.loads(Path(tokenizer).read_text(encoding="utf-8"))["model"]["vocab"]
    words = [word for word in sorted(vocabulary, key=vocabulary.get) if word.isascii() and word.isalpha()]
    frequency: Counter[str] = Counter()
    for rank, word in enumerate((word for word in words if len(word) > 1), 1):
        frequency[stem(word)] += 1 / rank  # Zipf's law
    stems = " ".join(term for term, _ in frequency.most_common())
    (LEXICON / "english.txt").write_text(HEADER + textwrap.fill(stems, 120) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
