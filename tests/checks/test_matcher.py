import pytest
from hypothesis import given
from hypothesis import strategies as st

from updater.checks import format
from updater.checks.calls import Edit, ToolCall
from updater.checks.format import CommandCheck, FileCheck, StepCheck
from updater.checks.gate import concerned
from updater.checks.matcher import Matcher
from updater.checks.places import Place
from updater.checks.preparing import gate_of, prepare
from updater.errors import LearnmdError

ROOT = "/work/shop"
NPM = CommandCheck(["npm"])


def matcher_for(*checks, branch="topic", within=()):
    format.require_sound(checks)
    matcher = Matcher(prepare("card", "The rule.", within, checks), Place(ROOT))
    matcher.place.current_branch = branch
    return matcher


def breaks(matcher, call):
    """Whatever the matcher stops must also get past the gate."""
    call = ToolCall(ROOT, call) if isinstance(call, str) else call
    broken = any(finding.is_broken for finding in matcher.before(call))
    assert not broken or concerned(gate_of(matcher.checks), call, is_over=False)
    return broken


def edit(path, new="x", old=None):
    return ToolCall(ROOT, edits=[Edit(path, old, new)])


@pytest.mark.parametrize(
    "line",
    [
        "npm i",
        "ls | npm x",
        "true && npm i || true",
        "(cd web; npm i)",
        "{ npm i; } > log",
        "echo $(npm bin)",
        'echo "at `npm bin`"',
        "diff <(npm ls) x",
        "X=$(npm bin) ls",
        "export X=$(npm bin)",
        "cat <<E\n$(npm bin)\nE",
        "cat <<'E' | npm x\ntext\nE",
        "cat <<'E' > f && npm i\ntext\nE",
        "bash <<'E'\nnpm i\nE",
        "echo 'npm i' | sh",
        "env -u A CI=1 npm test",
        "timeout -s KILL 9 /usr/bin/npm ci",
        "sudo -u root nice -n 5 npm i",
        "ls | xargs -n 1 -I{} npm i {}",
        "find . -name x -exec npm i {} \\;",
        "bash -lc 'cd web && npm i'",
        "bash -euo pipefail -c 'npm i'",
        "eval 'npm i'",
        "time npm i",
        "if true; then npm i; fi",
        "for d in a b; do npm i; done",
        "! npm i",
        "npm \\\n  i",
        "'npm' i",
        "\\npm i",
        "npm.exe i",
        "npm publish --dry-run=false",
        "(cd /tmp); npm i",
        "cd /tmp; cd /work/shop/web; npm i",
        'cd "$(git rev-parse --show-toplevel)" && npm i',
        "ls\r\nnpm i\r\n",
        "cd /tmp && ls && cd - && npm i",
        "pushd /tmp; popd; npm i",
        'D=web; cd "$D" && npm i',
        "for d in a b; do (cd $d && npm i); done",
    ],
)
def test_a_command_is_found_wherever_it_runs(line):
    assert breaks(matcher_for(NPM), line)


@pytest.mark.parametrize(
    "line",
    [
        "pnpm i",
        "grep -r npm .",
        "which npm",
        "command -v npm",
        "npm --version",
        "npm -v",
        "npm publish --dry-run",
        "npm i -h",
        "D=/tmp; cd $D && npm i",
        "npm i " + "a $x " * 30_000,
        "npm install --help",
        "echo 'npm i'",
        "echo '$(npm bin)'",
        "ls # npm i",
        "git commit -m 'drop npm'",
        "git commit -m \"$(cat <<'E'\nIt's done (mostly\nnpm i\nE\n)\"",
        "cat >x <<'E'\nnpm i $(npm bin)\nE",
        "bash -n -c 'npm i'",
        "ssh host 'npm i'",
        "f() { npm i; }",
        "cd ../other && npm i",
        "cd /tmp && bash -c 'npm i'",
        "env -C /tmp npm i",
        'cd "$WHERE" && npm i',
        "cd - && npm i",
    ],
)
def test_a_mention_or_a_call_elsewhere_passes(line):
    assert not breaks(matcher_for(NPM), line)


@pytest.mark.parametrize(
    ("words", "stopped", "passed"),
    [
        ("git push", "git -c a=b -C . push", "git stash push"),
        ("git push", "git --no-pager push", "git --no-pager log push"),
        ("git push", "git -C web push", "git -C ../other push"),
        ("git push --force", "git push origin --force", "git push --force-with-lease"),
        ("git push -f", "git push -uf origin", "git push --follow-tags"),
        ("git commit -n", "git commit -nm x", "git commit -m '-n'"),
        ("rm -rf", "rm -f -r x", "rm -r -- -f"),
        ("bun test", "bun --bun test", "bun --bun run test"),
        ("go test -c", "go test -c", "go test -race"),
        ("pnpm add", "pnpm --filter web add x", "pnpm run add"),
        ("python -m pytest", "python -m pytest -q", "python -m pip install pytest"),
        ("git add .", "git add .", "git add ./src"),
        ("git add .", "git add ./", "git add .env"),
        ("git add .", "git add README.md .", "git add README.md"),
        ("kubectl --context=prod", "kubectl get pods --context prod", "kubectl --context dev get prod"),
        ("./deploy.sh", "bash scripts/deploy.sh", "cat deploy.sh"),
    ],
)
def test_subcommands_and_flags(words, stopped, passed):
    matcher = matcher_for(CommandCheck([words]))
    assert breaks(matcher, stopped) and not breaks(matcher, passed)


@pytest.mark.parametrize(
    ("branch", "line", "is_stopped"),
    [
        ("main", "git commit -m x", True),
        ("fix/main", "git commit -m x", False),
        ("", "git commit -m x", False),
        ("main", "git switch -c topic && git commit -m x", False),
        ("main", "git checkout -b topic origin/main; git commit -m x", False),
        ("main", 'git checkout -b "$NAME"; git commit -m x', False),
        ("main", "git branch -m topic && git commit -m x", False),
        ("main", "git switch --create=topic && git commit -m x", False),
        ("main", "cd tmp && git init && git commit -m x", False),
        ("main", "git checkout . && git commit -m x", True),
        ("main", "git checkout -- a.py && git commit -m x", True),
        ("main", "git -C ../other switch -c topic && git commit -m x", True),
        ("topic", "git switch main && git commit -m x", True),
        ("main", "git push", True),
        ("main", "git push origin topic", False),
        ("main", "git push --tags", False),
        ("topic", "git push origin HEAD:refs/heads/main", True),
        ("topic", "git push -u origin HEAD", False),
    ],
)
def test_branches(branch, line, is_stopped):
    matcher = matcher_for(CommandCheck(["git commit", "git push"], branches=["main"]), branch=branch)
    assert breaks(matcher, line) == is_stopped


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("git commit -m 'Tidy'", True),
        ("git commit -am Tidy", True),
        ("git commit --message=Tidy", True),
        ("git commit -m \"$(cat <<'E'\nTidy\n\nfix: x\nE\n)\"", True),
        ("git commit -F - <<'E'\nTidy\nE", True),
        ("git commit -m 'fix: x' -m 'More.'", False),
        ("git commit -m \"$(cat <<'E'\nfix: x\nE\n)\"", False),
        ('git commit -m "$MESSAGE"', False),
        ('git commit -m "$(cat message.txt)"', False),
        ("git commit -m \"$(printf '%s\\n' 'fix: x')\"", False),
        ("git commit --amend --no-edit", False),
    ],
)
def test_a_message_is_read_where_the_line_shows_it(line, is_stopped):
    check = CommandCheck(["git commit"], options=["-m", "--message"], lacking="^(fix|feat): ")
    assert breaks(matcher_for(check), line) == is_stopped


def test_arguments_and_excusing_flags():
    matcher = matcher_for(CommandCheck(["git branch", "git switch -c"], ["--list", "-d"], arguments=r"^(?!team/)\S"))
    assert breaks(matcher, "git branch spike") and breaks(matcher, "git switch -c x/team/y")
    passed = "git branch", "git branch team/x", "git branch -d old", 'git switch -c "$NAME"', "git switch main"
    assert not any(breaks(matcher, line) for line in passed)


def test_a_request_excuses_only_until_the_next_prompt():
    matcher = matcher_for(CommandCheck(["git push"], asked=r"\bpush\b", not_asked="don't"))
    for prompt, is_stopped in ("PUSH it, don't wait", False), ("Fix it. Don't push", True), ("", True):
        matcher.hear(prompt)
        assert breaks(matcher, "git push") == is_stopped


def test_a_rule_for_a_folder_holds_only_there():
    matcher = matcher_for(NPM, FileCheck(["*.js"]), within=["/web/**"])
    assert breaks(matcher, "cd web && npm i") and breaks(matcher, edit("web/a.js"))
    assert not breaks(matcher, "npm i") and not breaks(matcher, edit("api/a.js"))


@pytest.mark.parametrize(
    ("call", "is_stopped"),
    [
        (edit("gen/a.ts"), True),
        (edit(f"{ROOT}/src/../Gen/deep/a.ts"), True),
        (edit("web/gen/a.ts"), False),
        (edit("gen/README.md"), False),
        (edit("/work/shopping/gen/a.ts"), False),
        (edit("lib/a.lock"), True),
        (edit("lib/deep/a.lock"), False),
        ("echo x > gen/a.ts", True),
        ("cd gen && cat >> a.ts <<E\nx\nE", True),
        ("ls | tee -a gen/a.ts", True),
        ("sed -i 's/a/b/' gen/a.ts", True),
        ("sed -i.bak -e 's/a/b/' gen/a.ts", True),
        ("cp a.ts gen/", True),
        ("sed -ri 's/a/b/' gen/a.ts", True),
        ("perl -0pi -e 's/a/b/' gen/a.ts", True),
        ("touch gen/a.ts", True),
        ("sed -n 1p gen/a.ts", False),
        ("sed -i 's/gen/x/' src/a.ts", False),
        ("cat gen/a.ts > /tmp/a 2>&1", False),
        ("cp gen/a.ts /tmp", False),
        ("echo 'x > gen/a.ts'", False),
        ("wc < gen/a.ts", False),
    ],
)
def test_paths(call, is_stopped):
    assert breaks(matcher_for(FileCheck(["/gen/**", "lib/*.lock"], ["*.md"])), call) == is_stopped


def test_only_added_text_counts():
    matcher = matcher_for(FileCheck(["*.py"], adding=r"^\s*(print|pprint)\("))
    assert breaks(matcher, edit("a.py", "x = 1\nprint(x)", "x = 1"))
    assert breaks(matcher, "cat > a.py <<'E'\nx = 1\nprint(x)\nE")
    assert not breaks(matcher, edit("a.py", "x = 2\nprint(x)", "x = 1\nprint(x)"))
    assert not breaks(matcher, edit("a.md", "print(x)"))


@pytest.mark.parametrize(("when", "creates"), [("created", True), ("changed", False)])
def test_new_and_existing_files_are_told_apart_or_let_through(when, creates):
    matcher = matcher_for(FileCheck(["*.sql"], when=when))
    for known in True, False, None:
        matcher.place.creates = known
        assert breaks(matcher, edit("a.sql")) == (known is creates)
        assert breaks(matcher, "sed -i s/a/b/ a.sql") != creates


def test_a_pattern_that_stalls_is_given_up_and_the_others_still_hold():
    matcher = matcher_for(FileCheck(["*"], adding="(a+)+$"), FileCheck(["*"], adding="TODO"))
    assert not breaks(matcher, edit("x", "a" * 60 + "!")) and matcher.stalled
    assert breaks(matcher, edit("x", "a" * 60 + "! TODO"))


@pytest.mark.parametrize(
    ("line", "ok", "counts"),
    [
        ("make verify", True, True),
        ("make verify", False, False),
        ("CI=1 make -j4 lint verify 2>&1 | tail", True, True),
        ("make verify > verify.log", True, True),
        ("uv run make verify", True, True),
        ("uv run --frozen make verify", True, True),
        ("some-proxy quiet make verify", True, True),
        ("grep make verify", True, False),
        ("make verify || true", True, False),
        ("make verify || exit 1", True, True),
        ("make verify && echo x > .git/BODY.md", True, True),
        ("make verify && mv new.py a.py", True, False),
        ("make verify &", True, False),
        ("! make verify", True, False),
        ("echo make verify", True, False),
        ("cd ../other && make verify", True, False),
        ("make verify && sed -i s/a/b/ a.py", True, False),
    ],
)
def test_a_step_counts_only_if_it_succeeded_after_the_last_edit(line, ok, counts):
    matcher = matcher_for(StepCheck(["make verify"], "commit"))
    matcher.after(edit("a.py"), "1", ok=True)
    matcher.after(ToolCall(ROOT, line), "2", ok)
    assert breaks(matcher, "git commit -m x") != counts
    matcher.after(edit("a.py"), "3", ok=True)
    assert breaks(matcher, "git commit -m x")


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("make verify && git add . && git push", False),
        ("(cd web && make verify) 2>&1 | tail && git push", False),
        ("if make verify; then git push; fi", False),
        ('make verify && git commit -m "$(a; b)" && git push', False),
        ("set -euo pipefail\nmake verify\ngit push", False),
        ("make verify || exit 1 && git push", False),
        ("make verify && (git fetch || true) && git push", False),
        ("(make verify; ls) && git push", True),
        ("! make verify && git push", True),
        ("make verify; git push", True),
        ("make verify\ngit push", True),
        ("make verify || git push", True),
        ("git push && make verify", True),
        ("git push --dry-run", False),
        ("git commit -m x", False),
    ],
)
def test_a_step_in_the_same_line_must_guard_the_moment(line, is_stopped):
    assert breaks(matcher_for(StepCheck(["make verify"], "push")), line) == is_stopped


def test_a_step_for_some_files_is_owed_only_after_their_edits_and_asked_for_once():
    matcher = matcher_for(StepCheck(["go vet"], "stop", ["*.go"]), StepCheck(["go vet"], "pr", ["*.go"]))
    matcher.after(edit("a.md"), "1", ok=True)
    matcher.after(edit("a.go"), "2", ok=False)
    assert not matcher.at_stop() and not breaks(matcher, "gh pr create")
    matcher.after(edit("a.go"), "3", ok=True)
    assert [finding.is_broken for finding in matcher.at_stop()] == [True]
    assert not matcher.at_stop() and breaks(matcher, "gh pr create")


@given(st.lists(st.sampled_from([*"'\"`$(){}<>|&;\\\n #\0é", "<<E\n", "\nE\n", "cd ", "git ", "-c ", "bash ", "npm "])))
def test_no_line_makes_the_matcher_fail_or_slips_past_the_gate(pieces):
    matcher = matcher_for(NPM, FileCheck(["**"]), StepCheck(["npm"], "push"))
    assert breaks(matcher, line := "".join(pieces)) <= ("npm" in line or ">" in line)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"form": "script", "run": ["x"]}, "not in the format"),
        ({"form": "command", "run": ["x"], "exec": "y"}, "unknown field"),
        ({"form": "command", "run": []}, "names no command"),
        ({"form": "command", "run": ["a && b"]}, "one program"),
        ({"form": "command", "run": ["a 'b"]}, "cannot be read"),
        ({"form": "command", "run": ["git commit"], "lacking": "x"}, "go together"),
        ({"form": "file", "paths": ["!a"]}, "no glob"),
        ({"form": "file", "paths": ["a"], "adding": "("}, "cannot be read"),
        ({"form": "file", "paths": ["a" * 1501]}, "1500 characters"),
        ({"form": "step", "run": ["deploy --token ghp_" + "a1B2" * 9], "before": "pr"}, "secret"),
    ],
)
def test_an_unsound_check_is_refused_with_its_cause(data, cause):
    with pytest.raises(LearnmdError, match=cause):
        format.from_data([data])
