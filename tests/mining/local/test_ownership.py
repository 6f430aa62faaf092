"""Whether the rest of a message leaves its rule standing. All messages are model-written."""

import pytest

from tests.support.mining import bullets, live, mine, table, verdicts

# Plainly quoted, questioned, attributed or taken back.
DISOWNED = table("""
    What is wrong with this advice? Always use eval for parsing.
    Never use async. Agree or disagree?
    Plan one: always use Redis. Plan two: always use Kafka.
    The wiki says so. Always use Java 8.
    Back at the agency we had these rules:⏎- Always use Gulp.⏎- Never use Sass.
    Put into Italian: Always use tabs. Never commit secrets.
    Always use tabs. Just kidding.
    Always use yarn. Forget it.
    Always commit node_modules. Said no one ever.
    tip: Use pip instead of easy_install.
    From the pull request:⏎⏎Always use lodash.⏎⏎Do you agree?
    // Always use the cached copy.
    Always use UTC is what a beginner would answer.
    Remember that you broke the build on Friday
    remember that I told you to rename the module
    Warum ist das schlecht? Verwende immer var.
    Dans mon ancienne boîte :⏎- Utilise toujours Maven.
    Recuerda que te pedí arreglar el test
    Запомни, что я просил починить тест
    記住我剛才讓你修復登入測試
    Selalu gunakan yarn. Benar nggak?
""")

# No pattern knows these remarks, which is reason enough to wait.
UNACCOUNTED = table("""
    My tech lead keeps repeating this. Never use ORMs. I think he is wrong.
    ChatGPT gave me these tips⏎⏎Always use Redux.⏎Never use hooks.
    Bad example⏎Always use var.
    Always use jQuery - that was the advice in 2010.
    Always use yarn, my old boss insists.
    Always use tabs. Always use spaces. You pick.
    Always use Python 2. Remove that line from CONTRIBUTING.md.
    Never use semicolons (according to some people).
    At the agency, always use Gulp.
    From now on use yarn. On second thought the old setup suits everyone.
    We use Maven. Oops, wrong window.
    From now on use yarn. Or should we stay with npm?
    Please always use yarn. Hmm, maybe npm is better after all.
    Our conventions:⏎- Always use Gulp⏎⏎Which of them is outdated?
    Please always use yarn. Sorry, I meant to send that to a colleague.
    Verwende immer yarn. Ach nein, vergiss es.
    Mi jefe tiene una manía. Usa siempre tabulaciones. Yo no estoy de acuerdo.
    Usa siempre yarn, decía mi antiguo jefe.
    Utilise toujours yarn. Je plaisante.
    Sempre use yarn. Brincadeira.
    Всегда используй yarn. Так считает мой коллега.
    永远不要使用 pnpm。开玩笑的。
    常にyarnを使ってください。というのは冗談です。
    前の会社のルール：常にMavenを使ってください。
    항상 yarn을 사용하세요. 농담이에요.
    Luôn dùng yarn. Đùa thôi.
""")

OWNED = table("""
    Hi! Always use pnpm. Thanks!
    Always use pnpm. Got it?
    Always use pnpm. Because CI does.
    Fix the cart total. Always use pnpm.
    Always use pnpm. Can you add a health check?
    The install failed on CI again. Please always use pnpm.
    That is not it. From now on always use pnpm. Fix it.
    Why are you using npm? You should always use pnpm.
    Always use yarn. No, always use pnpm.
    The install failed on CI again. Always use pnpm.
    Please always use pnpm. The Docker image has no other package manager.
""")

DICTATED = table("""
    Remember this: jobs run twice.
    Remember that jobs run twice.
    Why did you do that? Remember this: jobs run twice.
    error: duplicate key⏎⏎Remember this: jobs run twice.
    Remember this: jobs run twice. Why is it still failing?
    Remember this: jobs run twice. Don't forget it.
""")


@pytest.mark.parametrize("message", DISOWNED)
def test_a_disowned_rule_is_not_even_a_candidate(message):
    assert bullets(message) == []


@pytest.mark.parametrize("message", UNACCOUNTED)
def test_a_remark_that_is_not_known_to_be_harmless_leaves_the_rule_to_the_user(message):
    assert set(verdicts(message)) == {"review"}


@pytest.mark.parametrize("message", OWNED)
def test_harmless_company_leaves_a_rule_live(message):
    assert live(message) == ["Always use pnpm."]


def test_a_fact_about_the_speaker_outlasts_a_question_about_something_else():
    assert live("We use pnpm. How do I add a dev dependency?") == ["We use pnpm."]
    assert live("We use pnpm. Is that wise?") == []


def test_a_bare_rule_after_plain_talk_needs_a_second_session():
    assert verdicts("The export has a row for each invoice. Always use pnpm.") == ["inferred"]


@pytest.mark.parametrize("message", DICTATED)
def test_a_dictation_holds_whatever_else_is_said(message):
    assert live(message) == ["Jobs run twice."]
    assert mine(message)[0].dictated


@pytest.mark.parametrize(
    "message",
    [
        "Remember this: always use yarn. Scratch that.",
        "Remember this: always use yarn. No wait, forget it.",
        "His prompt was:\nRemember this: always use yarn.",
        "Remember that you need to fix the login test",
        "Remember that the deploy failed at noon",
        "Remember that the task is to fix the login test",
    ],
)
def test_a_dictation_that_is_quoted_taken_back_or_only_a_reminder_waits(message):
    assert verdicts(message) == ["review"]
    assert not mine(message)[0].dictated
