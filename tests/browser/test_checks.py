from playwright.sync_api import expect

from tests.support.checks import states
from tests.support.transcripts import Session

RULE = "Never run <b>npm</b>."


def test_a_check_for_a_guides_rule_is_offered_with_its_breach_and_can_be_undone(repo, console, page):
    repo.write("AGENTS.md", f"{RULE}\n\n{repo.agents_md.read_text()}")
    repo.write(".agents/cards/a.md", f"---\nguide: AGENTS.md\nchecks: [{{form: command, run: [npm]}}]\n---\n{RULE}\n")
    session = Session(repo.root)
    session.add(session.user("Go on."), *session.run("npm install left-pad"))
    assert states(repo) == {RULE: "offered"}
    page.goto(f"{console.base}review?group=enforce")
    expect(page.locator(".question")).to_contain_text("npm install left-pad")
    expect(page.locator(".wording")).to_have_text(RULE)
    page.get_by_role("button", name="Enforce it").click()
    expect(page.get_by_text(f"Enforced: “{RULE}”")).to_be_visible()
    assert states(repo) == {RULE: "on"}
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Enforce it")).to_be_visible()
    assert states(repo) == {RULE: "offered"}
