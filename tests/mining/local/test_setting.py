"""What the message around a rule, the assistant's last words and the checkout add to it."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.mining import bullets, live, mine, verdicts
from updater.mining.local import forms
from updater.mining.local.languages import languages

FILLER = "The export takes the rows of the month and writes them to a sheet for the accountant. " * 10


def test_rules_inside_a_long_brief_wait_unless_they_say_that_they_last():
    assert verdicts(FILLER + "Always use pnpm.") == ["review"]
    assert live(FILLER + "From now on, use pnpm.") == ["Use pnpm."]


def test_one_message_makes_few_guesses():
    orders = " ".join(f"Don't touch module m{number}." for number in range(9))
    assert len(mine("Fix the header. " + orders)) == 2


def test_an_answer_to_a_question_settles_only_that_question():
    assert verdicts("Use redis.", before="Which cache do you want?") == ["review"]


def test_an_unknown_program_counts_once_the_assistant_has_run_it():
    assert bullets("Use fastbuild, not slowbuild.") == []
    assert verdicts("Use fastbuild, not slowbuild.", before="Running `slowbuild all`.") == ["live"]


def test_an_unknown_library_counts_once_the_checkout_depends_on_it(tmp_path):
    assert bullets("Use ky, not superagent.", root=tmp_path) == []
    (tmp_path / "package.json").write_text('\ufeff{"dependencies": {"ky": "^1.2.0"}}', encoding="utf-8")
    assert verdicts("Use ky, not superagent.", root=tmp_path) == ["live"]


def test_a_heading_that_narrows_its_items_stays_with_them():
    assert live("For shell scripts:\n- always use bash") == ["For shell scripts: always use bash."]
    assert live("Remember this: before a release:\n- bump the version") == ["Before a release: bump the version."]


def test_a_dictated_bullet_is_kept_as_it_is():
    for bullet in ("Well-known paths are served by nginx", "OK buttons go on the right.", "No-op migrations are fine."):
        assert live(f"Remember this: {bullet}") == [bullet]


def test_a_long_dictation_is_split_into_its_sentences():
    parts = [f"Service {number} keeps its own queue, its own schema and its own deploy job." for number in range(5)]
    assert live("Remember this: " + " ".join(parts)) == parts


def test_a_sentence_too_long_for_a_bullet_waits_with_its_whole_quote():
    for opening in ("Remember this: deploy", "From now on deploy", "Always deploy"):
        for count in (30, 300):
            message = opening + " one region after another" * count + "."
            [proposal] = mine(message)
            assert (verdicts(message), proposal.quote, proposal.text[-1]) == (["review"], message, "…")


def test_a_statement_about_the_person_is_private():
    assert [proposal.private for proposal in mine("I'm on Windows. Never push to main.")] == [True, False]


def test_a_bullet_that_mentions_the_persons_machine_is_private():
    assert [proposal.private for proposal in mine("The server runs on linux, my laptop is a mac")] == [True]


def test_a_short_line_above_a_list_is_its_heading():
    assert live("Team conventions\n- one class per file") == ["One class per file."]
    assert live("Fix these\n- always use the cached query") == []


def test_decomposed_accents_read_like_composed_ones():
    assert live("Luo\u0302n du\u0300ng pnpm.") == ["Luôn dùng pnpm."]


def test_every_pattern_compiles_and_none_matches_nothing():
    assert {form.name for form in forms.FORMS} <= {key for language in languages().values() for key in language.keys}
    for language in languages().values():
        for key in language.keys:
            assert key == "closed" or not language[key].fullmatch(""), key  # that one only looks ahead


PIECES = ["Always ", "never ", "use ", "Remember this", ":", ", ", ". ", "\n", "- ", "`", '"', "**", "from now on", " "]
PIECES += ["Conventions: ", "please", "?", ";", "İ", "以后", "必ず", "pnpm ", "not ", "tabs", "\r", "instead", "## "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_any_message_yields_well_formed_proposals(message):
    assert all(proposal.text == proposal.text.strip() for proposal in mine(message))
