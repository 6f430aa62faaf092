import pytest

from tests.support.recall import ASKING, MIGRATIONS, add, at_start, given, session
from tests.support.repo import Repo
from updater.recall.query import Query
from updater.recall.ranking import rank
from updater.recall.scope import Search
from updater.workspace.context import Context


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "candidate"},
        {"status": "retired"},
        {"status": "rejected"},
        {"flag": "stale"},
        {"origin": "adopted"},
        {"checkout": "/elsewhere"},
        {"branch": "release/*"},
        {"scope": "global", "language": "rust"},
        {"scope": "global", "paths": ("services/api/**",)},
    ],
    ids=str,
)
def test_a_card_out_of_scope_is_never_given(ctx, fields):
    add(ctx, MIGRATIONS, always=True, **fields)
    assert given(ctx, ASKING) == at_start(ctx) == at_start(ctx, session(loads_agents_md=False)) == []


def test_only_global_cards_cross_workspaces(ctx, home):
    add(ctx, MIGRATIONS)
    add(ctx, everywhere := "A goose migration needs a down step.", scope="global")
    other = Context(ctx.store, str(Repo.create(home / "other").root))
    assert given(other, ASKING) == [everywhere]


def test_better_matches_out_of_scope_take_no_place(ctx):
    for number in range(40):
        add(ctx, f"Goose {number}.", branch="release/*")
    add(ctx, MIGRATIONS)
    assert [hit.text for hit in rank(Search(ctx, Query("goose")), limit=3)] == [MIGRATIONS]


def test_a_branch_card_follows_the_branch(repo, ctx):
    add(ctx, MIGRATIONS, branch="release/*")
    repo.git("switch", "-qc", "release/2.0")
    assert given(ctx, ASKING) == [MIGRATIONS]


@pytest.mark.parametrize(
    ("folder", "mention", "applies"),
    [
        ("", "", True),
        ("api/db", "", True),
        ("api", "in db/0001.sql", True),
        ("web", "", False),
        ("", "in web/page.ts", False),
        ("web", "in api/db/0001.sql", True),
        ("web", "in {root}/api/db/0001.sql", True),
        ("web", "for the db", True),
    ],
)
def test_a_path_card_applies_unless_the_work_is_elsewhere(repo, ctx, folder, mention, applies):
    repo.write("api/db/0001.sql", "")
    repo.write("web/page.ts", "")
    add(ctx, MIGRATIONS, paths=("api/db/**",))
    inside = Context(ctx.store, str(repo.root / folder))
    got = given(inside, f"goose migration {mention.format(root=repo.root)}")
    assert got == [f"(Only for api/db/**) {MIGRATIONS}"] * applies


def test_a_language_card_follows_the_prompt_and_then_the_checkout(repo, ctx):
    add(ctx, MIGRATIONS, scope="global", language="go")
    assert not given(ctx, "go write a goose migration")
    assert given(ctx, "goose migration in main.go")
    repo.write("go.mod", "")
    assert given(ctx, "goose migration") == [f"(Only for go) {MIGRATIONS}"]
    assert not given(ctx, "goose migration in seed.py")


def test_the_narrowest_card_of_a_key_wins(repo, ctx):
    repo.write("web/page.ts", "")
    add(ctx, "Indent by four.", key="indent", scope="global", always=True)
    assert at_start(ctx) == ["Indent by four."]
    add(ctx, "Indent with tabs.", key="indent", always=True)
    add(ctx, "Indent by eight.", key="indent", branch="legacy", always=True)
    assert at_start(ctx) == ["Indent with tabs."]
    add(ctx, "In web, indent by two.", key="indent", paths=("web/**",), always=True)
    assert len(at_start(ctx)) == 2
    assert at_start(Context(ctx.store, str(repo.root / "web"))) == ["In web, indent by two."]


def test_a_checkouts_card_never_overrides_the_users_key(repo, ctx, home):
    repo.write(".agents/cards/a.md", "---\nkey: indent\nalways: true\nscope: branch:main\n---\nIndent with tabs.\n")
    Repo(home).write(".learnmd/cards/a.md", "---\nkey: indent\nalways: true\n---\nIndent by four.\n")
    repo.run("sync")
    assert at_start(ctx) == ["Indent by four."]


def test_a_card_overrides_a_global_one_in_its_own_workspace_alone(ctx, home):
    general = add(ctx, "Use npm.", scope="global", always=True)
    add(ctx, "Use pnpm.", replaces=general, always=True)
    assert at_start(ctx) == ["Use pnpm."]
    assert at_start(Context(ctx.store, str(Repo.create(home / "other").root))) == ["Use npm."]
