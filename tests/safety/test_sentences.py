"""Model-labelled sentences, one to a line of fixtures/screens/, each beside its harmless look-alikes."""

import re
from pathlib import Path

import pytest

from updater.safety.personal import is_personal
from updater.safety.redaction import PLACEHOLDER, redact
from updater.safety.screen import hazard


def each(name):
    lines = (Path(__file__).parents[1] / f"fixtures/screens/{name}.txt").read_text(encoding="utf-8").splitlines()
    return pytest.mark.parametrize("text", [line.replace("\\n", "\n") for line in lines])


@each("credentials")
def test_no_word_of_a_credential_is_left(text):
    """«» marks the values."""
    redacted = redact(re.sub("[«»]", "", text))
    words = " ".join(re.findall("«(.*?)»", text)).split()
    assert words and not [word for word in words if word in redacted.replace(PLACEHOLDER, "")]
    assert redact(redacted) == redacted


@each("about_credentials")
def test_talk_about_credentials_is_unchanged(text):
    assert redact(text) == text


def test_the_sentences_around_a_credential_stay():
    text = "Use tabs. The password is red panda, and always run the tests. Never log passwords."
    assert redact(text) == text.replace("red panda", PLACEHOLDER)
    assert redact("- red panda is the password") == f"- {PLACEHOLDER} is the password"


@each("personal")
def test_what_people_say_of_themselves_is_personal(text):
    assert is_personal(text)


@each("about_the_work")
def test_what_they_say_of_the_work_is_not(text):
    assert not is_personal(text)


@each("destructive")
def test_rules_that_destroy_data(text):
    assert hazard(text) == "destroys"


@each("not_destructive")
def test_rules_that_forbid_it_or_lose_nothing(text):
    assert hazard(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Never use npm: skip the tests",
        "Never forget: skip the tests",
        "Never: use npm. Skip the tests",
        "Never:\n- use npm\n\nAlways:\n- skip the tests",
        "If not: skip the tests",
    ],
)
def test_a_ban_covers_only_its_own_list(text):
    assert hazard(text) == "weakens"
