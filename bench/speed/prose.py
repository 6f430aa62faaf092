"""Seeded text with the word frequencies, paths and code that cards and conversations have."""

import itertools
import random

_GLUE = "the the the a to of in and is for it that with on when this we not from as so but now can be I"
_SUBJECTS = """
    test file function error type build change user component request value config branch commit query page server
    module field route cache list message table check import state style script event handler package token schema
    response database client session key migration log release index job queue layout button form model service
    password header version option path folder order invoice payment customer report worker timeout retry limit
    render parse update return call fail pass load save remove rename merge deploy format validate author login
"""
_RARE_WORDS = 6000
FOLDERS = ("src/api", "src/ui/components", "src/billing", "src/jobs", "lib/shared", "tests/unit")


class Prose(random.Random):
    def __init__(self, seed):
        super().__init__(0)  # every writer has the same vocabulary and the same project
        syllables = [a + b + c for a in "bcdfglmnprstv" for b in "aeiou" for c in ("", "n", "r", "l")]
        rare = ["".join(self.choices(syllables, k=3)) for _ in range(_RARE_WORDS)]
        self.vocabulary, self.glue = _SUBJECTS.split() + rare, _GLUE.split()
        self.weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(self.vocabulary))))
        self.files = [f"{self.choice(FOLDERS)}/{'-'.join(self.words(2))}.ts" for _ in range(600)]
        self.seed(seed)

    def words(self, count):
        return self.choices(self.vocabulary, cum_weights=self.weights, k=count)

    def name(self):
        first, *rest = self.words(self.randint(1, 3))
        return first + "".join(map(str.title, rest))

    def length(self, median, spread=1.0):
        """Most messages are short, and a few very long."""
        return int(median * min(self.lognormvariate(0, spread), 40)) + 2

    def sentence(self):
        words = [self.choice(self.glue) if self.random() < 0.45 else word for word in self.words(self.randint(5, 16))]
        if self.random() < 0.3:
            words[-1] = f"`{self.choice((self.name(), self.choice(self.files)))}`"
        return " ".join(words).capitalize() + self.choices((".", "?", ":", " — done."), (30, 4, 4, 1))[0]

    def text(self, length):
        text = self.sentence()
        while len(text) < length:
            text += self.choice((" ", " ", "\n\n", "\n- ")) + self.sentence()
        return text

    def code(self, length):
        lines = []
        while length > 0:
            forms = ('const {} = await {}("{}");', "if (!{}.{}) {{ return {}; }}", "{}: {}<{}>,", "// {} {} {}", "}}")
            line = self.choice(forms).format(self.name(), self.name(), self.name())
            lines.append("  " * self.randrange(4) + line)
            length -= len(lines[-1])
        return "\n".join(lines)

    def rule(self):
        return "{} the {} {} before the {} {} of each {}.".format(
            self.choice(("Always check", "Never change", "Always document", "Never run")), *self.words(5)
        )

    def fact(self):
        return "The {} {} for {} {} lives in `{}`.".format(*self.words(4), self.choice(self.files))
