"""A real session whose shell steps into a submodule."""

from tests.e2e.programs import Claude
from tests.e2e.test_sessions import chat, install, no_errors  # noqa: F401
from tests.support.mock_model import Say
from tests.support.repo import Repo
from tests.support.submodules import add_submodule

RULE = "Reply in French."


def test_a_subagent_that_starts_in_a_submodule_has_the_cards_of_both(model, repo, home):
    program, library = Claude(model), add_submodule(repo, Repo.create(home / "lib"), "vendor/lib")
    install(repo, program)
    repo.run("cards", "add", "--private", RULE)
    library.run("cards", "add", "--private", "Use tabs.")
    step = Say(tool="Bash", arguments={"command": "cd vendor/lib"})
    call = Say(tool="Agent", arguments={"description": "Look", "prompt": "Look.", "run_in_background": False})
    requests = chat(program, repo, "Tidy up.", replies=(step, call, "Seen.", "Done."), flags=["--allowedTools=Bash"])
    assert [(RULE in each.text, "Use tabs." in each.text) for each in requests[1:3]] == [(True, False), (True, True)]
