import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from updater.app.transfer import sources
from updater.app.transfer.scan import scan as scan_with
from updater.app.transfer.statements import pieces
from updater.cards.file_format import MAX_CARD_TEXT
from updater.errors import LearnmdError
from updater.store.database import Store
from updater.workspace.context import Context

GUIDE = """\
# Shop

@AGENTS.md
<!-- for maintainers -->

Invoices are rendered by the worker,
not by the web process.

## Never

- Push straight to the release branch

## Checks

Before a review:

- Run the type checker
- Update the changelog
  - under Unreleased

Build it with:

```sh
make deps
make all
```

| Task | Command |
|---|---|
| Lint | `make lint` |

## Release

1. Tag the commit
2. Upload the wheel

## Dates are always in UTC
"""


def scan(paths):
    return scan_with(paths, Context(Store.open(), str(Path.home())).settings)


def rules(*paths):
    return [rule for found in scan([str(path) for path in paths]).rules.values() for rule in found]


@pytest.mark.parametrize("saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n")])
def test_each_statement_keeps_the_context_that_gives_it_meaning(repo, saved):
    repo.write("claude.MD", saved)
    assert [rule.text for rule in rules(repo.root)] == [
        "Invoices are rendered by the worker, not by the web process.",
        "Never: Push straight to the release branch",
        "Checks: Before a review: Run the type checker",
        "Checks: Before a review: Update the changelog; under Unreleased",
        "Checks: Build it with: `make deps` `make all`",
        "Checks: Task: Lint; Command: `make lint`",
        "Release: (1) Tag the commit; (2) Upload the wheel",
        "Dates are always in UTC",
    ]


@given(st.text("ab `.,;。字", max_size=300), st.integers(10, 60))
def test_pieces_fit_and_lose_nothing(text, limit):
    cut = pieces(text.strip(), limit)
    assert all(0 < len(piece) <= limit for piece in cut)
    assert "".join(cut).replace(" ", "") == text.replace(" ", "")


def test_a_long_bullet_is_cut_between_sentences(repo):
    bullet = " ".join(f"Service {n} listens on `port. {n}` behind the gateway." for n in range(120))
    found = rules(repo.write("AGENTS.md", f"## Learned Workspace Facts\n- {bullet}\n"))
    assert " ".join(rule.text for rule in found) == bullet
    assert all(len(rule.text) <= MAX_CARD_TEXT and rule.text.endswith("gateway.") for rule in found)
    assert found[0].note == f"part 1 of {len(found)}"


def test_cursor_rules_and_nested_files_keep_their_reach(repo):
    head = "---\ndescription: Forms: how to\nglobs: *.{ts,tsx},ui/**\nalwaysApply: false\n---\n"
    repo.write(".cursor/rules/forms.mdc", head + "- Validate each form with zod.\n")
    repo.write(".cursor/rules/sql.mdc", "---\nglobs:\nalwaysApply: false\n---\nQueries go through the pool.\n")
    repo.write("api/GEMINI.md", "Handlers return typed errors.\n")
    forms, sql, api = rules(repo.root)
    assert (forms.paths, forms.cues) == (("*.{ts,tsx}", "ui/**"), ("Forms: how to",))
    assert (sql.paths, sql.always) == ((), False)
    assert (api.text, api.paths) == ("In `api`: Handlers return typed errors.", ("api/**",))


def test_an_agent_definition_speaks_only_for_that_agent(repo):
    repo.write(".claude/agents/critic.md", "---\nname: critic\ndescription: Reviews diffs\n---\nNever edit files.\n")
    (rule,) = rules(repo.root)
    assert (rule.text, rule.always, rule.cues) == ("critic: Never edit files.", False, ("Reviews diffs",))


def test_culi_cards_are_found_by_their_front_matter(repo):
    repo.write("site/post.md", "---\ntitle: Hello\nsummary: A blog post.\n---\nWelcome to the blog.\n")
    repo.write("rules/old.md", "---\ntitle: Old\nscope: [global]\nstatus: retired\n---\nUse the old logger.\n")
    head = "title: Errors\nsummary: Wrap Go errors.\nscope: [lang:go]\nkey: errors\naliases: [lỗi]\nbaseline: true\n"
    repo.write("rules/errors.md", f"---\n{head}triggers:\n  keywords: [errorf]\n  globs: ['*.go']\n---\nUse `%w`.\n")
    (rule,) = rules(repo.root)
    assert (rule.text, rule.language, rule.key, rule.always) == ("Wrap Go errors. Use `%w`.", "go", "errors", True)
    assert (rule.cues, rule.triggers, rule.everywhere) == (("Errors", "lỗi"), ("errorf", "*.go"), True)


def test_what_was_never_shared_is_private(repo, home):
    memory = repo.say("hi").parent / "memory"
    memory.mkdir()
    (memory / "MEMORY.md").write_text("- [Queue](queue.md) — how jobs run\n")
    (memory / "queue.md").write_text("---\nname: Queue\ntype: project\n---\nJobs run on the night queue.\n")
    repo.write("CLAUDE.local.md", "The sandbox is on port 8123.\n")
    repo.write("CLAUDE.md", "- Always reply to me in German.\n- Prices are stored in cents.\n")
    (home / ".claude/CLAUDE.md").write_text("Keep every diff small.\n")
    assert {rule.text: (rule.private, rule.everywhere) for rule in rules(repo.root, home / ".claude/CLAUDE.md")} == {
        "Jobs run on the night queue.": (True, False),
        "The sandbox is on port 8123.": (True, False),
        "Always reply to me in German.": (True, False),
        "Prices are stored in cents.": (False, False),
        "Keep every diff small.": (True, True),
    }


def test_secrets_and_private_blocks_are_taken_out(repo):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    path = repo.write(
        "CLAUDE.md", f"- Fetch with the token {token}\n\n<private>\n\n- The vault is ajar\n\n</private>\n"
    )
    assert [rule.text for rule in rules(path)] == ["Fetch with the token [redacted]"]


def test_links_out_of_a_repository_and_dependencies_are_not_followed(repo, home):
    (home / "outside").mkdir()
    (home / "outside/CLAUDE.md").write_text("The diary is in the drawer.\n")
    (repo.root / "CLAUDE.md").symlink_to(home / "outside/CLAUDE.md")
    (repo.root / "linked").symlink_to(home / "outside")
    repo.write("node_modules/left-pad/AGENTS.md", "Pad on the left side only.\n")
    repo.write("AGENTS.md", "Prices are stored in cents.\n")
    (repo.root / "GEMINI.md").symlink_to("AGENTS.md")
    assert [rule.text for rule in rules(repo.root)] == ["Prices are stored in cents."]
    assert "link out of its repository" in scan([str(repo.root)]).notes[0]
    with pytest.raises(LearnmdError, match="link out of its repository"):
        rules(repo.root / "CLAUDE.md")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"caf\xe9", "not UTF-8"), (b"a\0b", "NUL"), (b"x" * (2**20 + 1), "1024 KiB"), (b">" * 99 + b" x", "too deeply")],
    ids=["latin-1", "nul", "large", "deep"],
)
def test_a_broken_file_is_reported_if_found_and_an_error_if_named(repo, data, cause):
    (repo.root / "CLAUDE.md").write_bytes(data)
    assert cause in scan([str(repo.root)]).notes[0]
    with pytest.raises(LearnmdError, match=cause):
        rules(repo.root / "CLAUDE.md")


def test_depth_is_limited_and_reported(repo):
    repo.write(os.path.join(*"d" * (sources.MAX_DEPTH + 1), "CLAUDE.md"), "Prices are stored in cents.\n")
    found = scan([str(repo.root)])
    assert not found.rules and "folders deep" in found.notes[0]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (
            "Run from the top:\n\n| Do | With |\n|--|--|\n| Lint | `ruff` |\n| Test | `tox` |\n",
            ["Run from the top: Do: Lint; With: `ruff`", "Run from the top: Do: Test; With: `tox`"],
        ),
        (
            "- Keep the scripts short\n- **Check one with:**\n\n```\nsh -n FILE\n```\n\n- Quote every variable\n",
            ["Keep the scripts short", "Check one with: `sh -n FILE`", "Quote every variable"],
        ),
        ("A release note reads:\n\n> Fixed the cart.\n", ["A release note reads: Fixed the cart."]),
        (
            "**Never `**kwargs`.** Say _why_, as [the guide](docs/why.md) and [`a.md`](./a.md) do.",
            ["Never `**kwargs`. Say _why_, as the guide (docs/why.md) and `a.md` do."],
        ),
        ("同步照常；**不做离线缓存**（避免陈旧资源）", ["同步照常；不做离线缓存（避免陈旧资源）"]),
        *(
            (text, [text])
            for text in (
                "Lint *.py and *.js, and src/**/*.ts with lib/**/*.ts, but not _private_name or __init__ files.",
                "Never commit *-lock.json or tmp-*, set CORS to '*' or '**' or '**', or write COUNT(*) or COUNT(*).",
                "The cost is 2*n*m, or a * b * c, and handlers[name](event) is called with `[a](b)`.",
            )
        ),
    ],
)
def test_no_rule_is_a_fragment_or_raw_markdown(repo, written, read):
    assert [rule.text for rule in rules(repo.write("CLAUDE.md", written))] == read
