import pytest

from updater.language.claims import claims
from updater.language.sentences import GOES_ON, STOPS, WITH_CLAUSE_BREAKS, sentences, spans
from updater.mining.local import passages
from updater.safety.screen import hazard


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use tabs.  Why? Habit; no more", ["Use tabs.", "Why?", "Habit;", "no more"]),
        ("Edit main.py for v1.2: now - or never", ["Edit main.py for v1.2: now - or never"]),
        ("用制表符。不要空格；好吗？", ["用制表符。", "不要空格；", "好吗？"]),
        (" \n", []),
    ],
)
def test_where_sentences_end(text, expected):
    assert sentences(text) == expected


def test_clause_breaks_are_an_option_and_marks_can_be_left_off():
    text = "Note: lint - then build—at 10:30\nship. "
    clauses = [text[start:mark] for start, mark, _ in spans(text, WITH_CLAUSE_BREAKS)]
    assert clauses == ["Note", "lint", "then build", "at 10:30", "ship"]


def test_an_exception_is_a_whole_word():
    text = "Run git add . first, e.g. here. Ask the devs. Tabs vs. spaces"
    found = [text[start:end] for start, _, end in spans(text, STOPS, (*GOES_ON, "vs"))]
    assert found == ["Run git add . first, e.g. here.", "Ask the devs.", "Tabs vs. spaces"]


def test_the_miner_keeps_quotations_emphasis_and_runs_of_stops_together():
    expected = ['**Say "no. never".**', "Wait... run git add .", "Then 好吗？！", "好。"]
    assert passages.sentences(" ".join(expected)) == expected


def test_a_question_stays_with_the_claim_that_answers_it():
    assert len(claims("Unsure? Ask first. Use tabs;never spaces")) == 3


@pytest.mark.parametrize(
    "before", ["Never guess, etc. ", 'Say "never. ', "Never guess -\n", "Never guess: ", "不要猜！"]
)
def test_the_screens_let_no_negation_reach_past_a_break(before):
    assert hazard(before + ("skip the tests" if before.isascii() else "跳过测试"))
