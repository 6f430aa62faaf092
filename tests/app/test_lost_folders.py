"""Sessions in folders that are gone: claimed on evidence, named when in doubt, and never taken from another project."""

import itertools
import os
import time
from datetime import UTC, datetime

import pytest

from tests.support.repo import Repo
from tests.support.transcripts import Session, append, queued, texts
from updater.app.learn.scan import scan
from updater.app.learn.unproven import unproven as unproven_folders
from updater.transcripts import inventory, traces
from updater.units import DAY

ORIGIN, FORK = "git@example.com:acme/shop.git", "git@example.com:someone/shop.git"
OWN = ["src/cart/total.py", "src/cart/tax.py", "src/billing/invoice.py", "tests/test_tax.py"]
COMMON = ["package.json", "README.md", "src/index.ts", ".github/workflows/ci.yml"]
OTHER = ["posts/feed.rb", "posts/tags.rb", "posts/draft.rb"]
_numbers = itertools.count()


def fill(repo, files):
    for name in files:
        repo.write(name, name)
    repo.commit(ago=6 * DAY)
    return repo


@pytest.fixture
def repo(home):
    return fill(Repo.create(home / "shop", ORIGIN), OWN + COMMON)


def work(folder, text, files=(), command="", output="", days_ago=0):
    """A session that touches files, perhaps runs a command, and is then told something. Each is later than the last."""
    number = next(_numbers)
    s = Session(folder, f"s{number:05}")
    rows = [row for name in files for row in s.tool("Read", {"file_path": os.path.join(folder, name)})]
    rows += s.tool("Bash", {"command": command}, output) if command else ()
    at = datetime.fromtimestamp(time.time() - 3600 - days_ago * DAY + number, UTC)
    s.add(*rows, s.user(text, timestamp=at.isoformat()))
    return s


def unproven(ctx):
    return [folder.path for folder in unproven_folders(ctx)]


def test_a_folder_is_claimed_by_the_files_touched_there(ctx):
    work("/gone/any", "Use tabs.", OWN[:3])
    work("/gone/blog", "Use spaces.", OTHER)
    assert [(e.text, e.cwd, e.files) for e in queued(ctx)] == [("Use tabs.", "", tuple(OWN[:3]))]
    assert unproven(ctx) == []


def test_evidence_adds_up_and_carries_quiet_sessions(ctx):
    work("/gone/any", "Use make.", days_ago=30)
    for name in OWN[:2]:
        work("/gone/any", f"Keep {name} short.", [name])
    work("/gone/any", "Use tabs.")
    assert texts(ctx) == []
    work("/gone/any", "Use pnpm.", [OWN[2]])
    assert len(texts(ctx)) == 4 and "Use make." not in texts(ctx)
    assert unproven_folders(ctx) == [("/gone/any", 1)]


def test_subfolders_go_with_the_lost_top(ctx):
    work("/gone/any/src/cart", "Use cents.", ["total.py", "tax.py", "../billing/invoice.py"])
    work("/gone/any/tests", "Use pytest.")
    assert [(e.cwd, e.files) for e in queued(ctx)] == [("src/cart", tuple(OWN[:3])), ("tests", ())]


def test_files_that_were_since_deleted_count(ctx, repo):
    repo.git("rm", "-rq", "src/cart", "src/billing")
    repo.commit()
    work("/gone/any", "Use tabs.", OWN[:3])
    assert texts(ctx) == ["Use tabs."]


def test_a_renamed_checkout_without_a_remote_is_claimed(home):
    old = fill(Repo.create(home / "old"), OWN)
    work(old.root, "Use tabs.", OWN)
    old.run("status")
    assert texts(Repo(old.root.rename(home / "new")).context()) == ["Use tabs."]


def test_a_session_that_strayed_into_a_scratch_folder_is_not_in_doubt(ctx, repo):
    s = work(repo.root, "Use tabs.")
    s.add(s.user("Use make.", cwd="/gone/scratch"))
    assert texts(ctx) == ["Use tabs."] and unproven(ctx) == []


def test_a_later_commit_can_prove_a_folder(ctx, repo):
    work("/gone/any", "Use tabs.", OTHER)
    assert texts(ctx) == []
    fill(repo, OTHER)
    assert texts(ctx) == ["Use tabs."]


def test_a_project_that_keeps_its_code_at_the_top(home):
    files = [f"part{n}.go" for n in range(8)]
    work("/gone/any", "Use tabs.", files[:3])
    assert texts(fill(Repo.create(home / "flat"), files).context()) == ["Use tabs."]


def test_a_name_and_common_files_prove_nothing(ctx):
    work("/gone/shop", "Use tabs.", COMMON)
    assert texts(ctx) == [] and unproven(ctx) == ["/gone/shop"]


def test_the_files_of_a_template_prove_nothing(home):
    template = ["app/page.tsx", "app/layout.tsx", "app/globals.css"]
    (repo := Repo(home / "site")).root.mkdir()
    repo.git("init", "-q")
    fill(fill(repo, template), OWN)
    work("/gone/any", "Use tabs.", template, "git log --oneline", repo.git("log", "--oneline", "HEAD~"))
    assert texts(repo.context()) == []


def test_files_touched_before_the_first_commit_prove_nothing(ctx):
    work("/gone/any", "Use tabs.", OWN, days_ago=30)
    assert texts(ctx) == [] and unproven(ctx) == ["/gone/any"]


@pytest.mark.parametrize(
    ("command", "output", "claimed"),
    [
        ("git push -u origin tax 2>&1", "To example.com:acme/shop.git\n * [new branch] tax -> tax", True),
        ("cd /gone/any && git remote -v", f"origin\t{ORIGIN} (fetch)\norigin\t{ORIGIN} (push)", True),
        ("git remote get-url origin", "https://example.com/acme/shop\n", True),
        ("git commit -am Work", "[main {short}] Work\n 1 file changed", True),
        ("git log --oneline -5", "{short} Work", True),
        ("git rev-parse HEAD", "{commit}", True),
        ("git fetch shop", "From example.com:acme/shop\n * branch main -> FETCH_HEAD", False),
        ("git fetch shop && git log --oneline shop/main", "{short} Work", False),
        ("git remote -v", f"origin\t{FORK} (fetch)\nupstream\t{ORIGIN} (fetch)", False),
        ("git push mirror", f"To {ORIGIN}", False),
        (f"git clone {ORIGIN} && cd shop && git remote -v", f"origin\t{ORIGIN} (fetch)", False),
        ("git -C ../shop log --oneline", "{short} Work", False),
        ("cat notes.txt", f"To {ORIGIN}\n[main {{short}}] Work", False),
    ],
)
def test_only_what_git_says_of_the_folder_itself_counts(ctx, repo, command, output, claimed):
    commit = repo.git("rev-parse", "HEAD").strip()
    work("/gone/any", f"Follow {ORIGIN} closely.", [], command, output.format(commit=commit, short=commit[:7]))
    assert bool(texts(ctx)) == claimed


def test_a_fork_is_left_unproven_with_all_its_sessions(ctx):
    work("/gone/any", "Use tabs.", OWN)
    work("/gone/any", "Use make.", OWN, "git push", f"To {FORK}")
    assert texts(ctx) == [] and unproven_folders(ctx) == [("/gone/any", 2)]


def test_a_recorded_origin_speaks_for_or_against_its_folder(ctx, home):
    for name, origin in ("ours", ORIGIN), ("fork", FORK):
        header = {"id": name, "cwd": f"/gone/{name}", "source": "cli", "git": {"repository_url": origin}}
        rows = ("session_meta", header), ("event_msg", {"type": "user_message", "message": f"Use {name} first."})
        now = datetime.now(UTC).isoformat()
        path = home / f".codex/sessions/2027/01/02/rollout-{name}.jsonl"
        append(path, *({"timestamp": now, "type": kind, "payload": payload} for kind, payload in rows))
    work("/gone/ours", "Use tabs.")
    work("/gone/fork", "Use make.", OWN)
    assert texts(ctx) == ["Use tabs.", "Use ours first."] and unproven(ctx) == ["/gone/fork"]


def test_a_renamed_remote_is_followed(ctx):
    work("/gone/one", "Use tabs.", OWN, "git push", f"To {FORK}")
    work("/gone/two", "Use make.", [], "git push", f"remote: Moved to:\nremote:   {ORIGIN}  \nTo {FORK}")
    assert texts(ctx) == ["Use tabs.", "Use make."]


def test_a_folder_that_fits_a_repository_known_only_from_transcripts_is_left_unproven(ctx, home):
    twin = fill(Repo.create(home / "twin", FORK), OWN)
    twin.say("Use make.")
    work("/gone/any", "Use tabs.", OWN)
    work("/gone/pushed", "Use pnpm.", OWN, "git push", f"To {ORIGIN}")
    assert texts(ctx) == ["Use pnpm."] and unproven(ctx) == ["/gone/any"]
    assert texts(twin.context()) == ["Use make."]


def test_a_claim_lapses_when_a_rival_turns_up(ctx, repo, home):
    work("/gone/any", "Use tabs.", OWN)
    assert texts(ctx) == ["Use tabs."]
    fill(Repo.create(home / "twin"), OWN).say("Use make.")
    assert texts(ctx) == []
    repo.run("link", "/gone/any")
    assert texts(ctx) == ["Use tabs."]


def test_folders_that_are_not_lost_are_neither_claimed_nor_named(ctx, home):
    (home / "copy").mkdir()
    work(home / "copy", "Use tabs.", OWN)
    work(Repo.create(home / "other").root / "deleted", "Use make.", OWN)
    assert texts(ctx) == [] and unproven(ctx) == []


@pytest.mark.parametrize("excluded", ["/gone", "~/shop/src"])
def test_exclude_holds(repo, monkeypatch, excluded):
    monkeypatch.setenv("LEARNMD_EXCLUDE", excluded)
    work("/gone/any/src", "Use tabs.", [f"../{name}" for name in OWN])
    ctx = repo.context()
    assert texts(ctx) == [] and unproven(ctx) == []


def test_a_reused_folder_brings_no_strangers(ctx):
    work("/gone/app", "Use tabs.", OWN)
    work("/gone/app", "Use yarn.")
    assert texts(ctx) == ["Use tabs.", "Use yarn."]
    work("/gone/app", "Use rake.", [*OTHER, "src/index.ts"])
    work("/gone/app", "Use npm.", COMMON)
    assert texts(ctx) == ["Use tabs."]


def test_where_projects_take_turns_each_session_needs_its_own_evidence(ctx):
    for text, files in ("rake", OTHER), ("tabs", OWN), ("yarn", []), ("make", OWN), ("npm", OTHER):
        work("/gone/app", f"Use {text}.", files)
    assert texts(ctx) == ["Use tabs.", "Use make."] and unproven(ctx) == ["/gone/app"]


def test_small_sessions_of_a_later_project_are_not_carried(ctx):
    work("/gone/app", "Use tabs.", OWN)
    work("/gone/app", "Use yarn.")
    work("/gone/app", "Use rake.", ["README.md", OTHER[0]])
    work("/gone/app", "Use npm.", COMMON)
    assert texts(ctx) == ["Use tabs."]


@pytest.mark.parametrize(("parent", "claimed"), [("/gone/shop", True), ("/gone/code", False)])
def test_one_file_proves_a_worktree_among_this_repositorys_others(ctx, parent, claimed):
    for name in "abc":
        work(f"{parent}/{name}", "Use tabs.", OWN)
    work(f"{parent}/d", "Use make.", OWN[:1])
    work(f"{parent}/e", "Use pnpm.")
    assert ("Use make." in texts(ctx)) == claimed
    assert f"{parent}/e" in unproven(ctx)


def test_evidence_is_gathered_once_and_holds_no_text(ctx, repo, home, monkeypatch):
    work("/gone/blog", "Hush about the merger.", ["plans/merger.txt"], "git push", "To example.com:acme/merger.git")
    scan(ctx)
    assert b"merger" not in b"".join(file.read_bytes() for file in (home / ".learnmd").glob("learnmd.db*"))
    monkeypatch.setattr(traces, "gather", None)
    repo.commit()
    scan(ctx)
    monkeypatch.setattr(inventory, "of", None)
    scan(ctx)


def test_learn_and_status_name_what_is_unproven(repo, home):
    Repo.create(home / "blog").say("Use make.")
    for name in "a", "b", "c", "shop", "blog":
        work(f"/gone/{name}", "Always use pnpm instead of npm.")
    line = "4 sessions may belong here, from folders that are gone: /gone/shop, /gone/a, /gone/b and 1 more."
    assert line in repo.run("learn").stderr and line in repo.run("status").stdout
    assert repo.json("status")["unproven"][0] == {"path": "/gone/shop", "sessions": 1}
    repo.run("unlink", "/gone")
    assert "may belong" not in repo.run("status").stdout + repo.run("learn").stderr
    assert repo.bullets() == []
