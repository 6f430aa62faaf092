"""A hook tells the agent of a merge conflict that `learnmd resolve` can settle."""

import pytest

from tests.cli.test_resolve import diverge, stops
from tests.support.hooks import Chat, context_of


def is_told(reply):
    return "learnmd resolve" in context_of(reply)


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md", "api/AGENTS.md"])
@pytest.mark.parametrize("how", ["merge", "rebase", "stash"])
def test_each_session_is_told_once_until_it_is_settled(chat, repo, name, how):
    diverge(repo, [name], commit=how != "stash")
    if how == "stash":
        repo.git("stash", "-q")
        repo.git("merge", "-q", "other")
    assert not is_told(chat.start())
    stops(repo, how, "pop" if how == "stash" else "other")
    assert [is_told(chat.prompt("Finish the merge.")) for _ in range(2)] == [True, False]
    assert is_told(Chat(repo).start())
    repo.run("resolve")
    assert not is_told(Chat(repo).start())


def test_a_conflict_in_hand_written_text_is_not_ours(chat, repo):
    sections = "\n## Learned User Preferences\n\n- Use tabs.\n"
    repo.write("AGENTS.md", f"# Shop\n{sections}")
    repo.commit()
    repo.git("branch", "other")
    for branch in "other", "main":
        repo.git("switch", "-q", branch)
        repo.write("AGENTS.md", f"# The {branch} shop\n{sections}")
        repo.commit()
    stops(repo, "merge", "other")
    assert not is_told(chat.start())
