from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from updater.app.chat.intent import Intent, intent_of

LINES = Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8").splitlines()[1:]


def reading(text):
    kind = intent_of(text).kind
    return "nothing" if kind in ("help", "doubtful") else kind


def test_each_wording_is_read_as_labelled_but_for_the_known_misses():
    rows = [line.split("|") for line in LINES]
    wrong = [text for label, text in rows if reading(text) != label.lstrip("!")]
    assert wrong == [text for label, text in rows if label.startswith("!")]


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("Forget about the pnpm rule.", "pnpm"),
        ("drop the rule that says to answer in German", "answer in German"),
        ("forget what I said about `vendor/`", "`vendor/`"),
        ("vergiss die Regel über Deutsch", "Deutsch"),
        ("忘记关于德语的规则", "德语"),
        ("forget everything", ""),
    ],
)
def test_a_description_loses_the_words_that_only_frame_it(text, description):
    assert intent_of(text).argument == description


@pytest.mark.parametrize("text", ["don't learn from this chat", "did you learn from this chat", "from this chat?"])
def test_no_doubtful_text_starts_a_pass(text):
    assert reading(text) == "nothing"


@given(st.lists(st.sampled_from(["forget ", "no ", "yes", "the ", "rule", "`", "İ", "?", "\n", " "]) | st.text()))
def test_any_text_is_read(pieces):
    text = "".join(pieces)
    assert text.endswith(intent_of(text).text)


def test_learn_that_saves_what_follows():
    assert intent_of("that we use vitest, not jest") == Intent("rule", text="we use vitest, not jest")
