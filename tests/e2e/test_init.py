"""What `init` writes, as the real agents see it."""

import json
import subprocess
import time

from tests.e2e.programs import Codex, Pi
from tests.support.mock_model import Say
from updater.agents.codex import trust
from updater.agents.launch import bundled


def doctor(repo, status):
    return {check["name"]: check for check in json.loads(repo.run("doctor", "--json", status=status).stdout)}


def trust_hooks(codex, repo):
    """Save what Codex saves when the user agrees."""
    with (codex.home / "config.toml").open("a") as config:
        for hook in trust.list_hooks(str(repo.root)):
            config.write(f'\n[hooks.state.{json.dumps(hook.key)}]\ntrusted_hash = "{hook.current_hash}"\n')


def test_the_agent_offers_our_tools_until_uninstall(repo, program):
    # Codex names its tools only to a script. To the others, a call just draws one more request.
    call = Say(tool="exec", arguments="text(ALL_TOOLS.map(t => t.name).join())" if program.name == "codex" else {})

    def offers_tools(tries):
        left = iter(range(tries))

        def reply(request):
            if "mcp__learnmd__search_context" in request.text or next(left, None) is None:
                return "Done."
            time.sleep(0.5)  # the server may still be starting
            return call

        program.model.default = reply
        return "mcp__learnmd__search_context" in program.chat(repo.root, "Say hello.", replies=())[-1].text

    repo.run("init", "--agent", program.name, "--yes")
    assert offers_tools(tries=40)
    repo.run("uninstall", "--yes")
    assert not offers_tools(tries=4)


def test_doctor_follows_codex_s_trust(repo, model):
    codex = Codex(model)
    repo.run("cards", "add", "--private", "Answer me in Welsh.")
    assert "trust" in repo.run("init", "--agent", "codex", "--yes").stdout
    assert "not trusted" in doctor(repo, 1)["Codex hooks"]["detail"]
    assert "Welsh" not in codex.chat(repo.root, "Say hello.")[0].text

    trust_hooks(codex, repo)
    repo.run("init", "--agent", "codex", "--yes")
    assert "Welsh" in codex.chat(repo.root, "Say hello.")[0].text
    assert "last ran" in doctor(repo, 0)["Codex hooks"]["detail"]

    config = (codex.home / "config.toml").read_text()
    codex.write("config.toml", f"{config}enabled = false\n")
    assert "switched off" in doctor(repo, 1)["Codex hooks"]["detail"]
    codex.write("config.toml", f"features.hooks = false\n{config}")
    assert "does not load" in doctor(repo, 1)["Codex hooks"]["detail"]


def test_codex_finds_the_skills(repo, model):
    codex = Codex(model)
    repo.run("init", "--agent", "codex", "--yes")
    assert "learnmd autolearn status" in codex.chat(repo.root, "$autolearn")[0].text


def test_init_leaves_the_extension_to_pi_install(repo, model):
    pi = Pi(model)
    subprocess.run(["pi", "install", f"{bundled('extension')}/.."], check=True, capture_output=True)
    repo.run("cards", "add", "--private", "Answer me in Welsh.")
    repo.run("init", "--agent", "pi", "--yes")
    assert not (pi.home / "extensions").exists()
    assert pi.chat(repo.root, "Say hello.")[0].text.count("Welsh") == 1


def test_doctor_asks_codex_about_each_profile(repo, model, home, monkeypatch):
    codex = Codex(model)
    repo.run("init", "--agent", "codex", "--yes")
    trust_hooks(codex, repo)
    monkeypatch.setenv("CODEX_HOME", str(work := home / "work"))
    work.mkdir()
    repo.run("init", "--agent", "codex", "--yes")
    assert doctor(repo, 1)["Codex (CODEX_HOME unset) hooks"]["ok"]
    monkeypatch.delenv("CODEX_HOME")
    assert "not trusted" in doctor(repo, 1)[f"Codex (CODEX_HOME={work}) hooks"]["detail"]
