"""A lesson is filed under the project, wherever the client starts the server."""

import json
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ErrorData, ListRootsResult, Root

from tests.support.repo import Repo
from updater.mcp.server import build

RULE = "Always use pnpm, never npm."
UNEXPANDED = "${workspaceFolder}"


def call(server, tool="save_lesson", roots=None, mode="legacy", **arguments):
    async def list_roots(_):
        return roots if isinstance(roots, ErrorData) else ListRootsResult(roots=[Root(uri=r.as_uri()) for r in roots])

    async def session():
        async with Client(server, mode=mode, list_roots_callback=None if roots is None else list_roots) as client:
            return await client.call_tool(tool, ({"text": RULE} if tool == "save_lesson" else {}) | arguments)

    result = anyio.run(session)
    return result.is_error, result.content[0].text


def saved(ctx):
    """The folders under which something was filed."""
    return ctx.store.column("SELECT root FROM cards JOIN checkouts USING (workspace)")


def test_the_entry_for_cursor_passes_the_workspace(repo, home):
    repo.run("init", "--agent", "cursor", "--yes")
    repo.say(RULE)
    entry = json.loads((home / ".cursor/mcp.json").read_text())["mcpServers"]["learnmd"]
    arguments = [each.replace(UNEXPANDED, str(repo.root)) for each in entry["args"]]
    call(StdioServerParameters(command=entry["command"], args=arguments, cwd=home), quote=RULE)
    assert repo.bullets() == [RULE]


def test_the_option_may_come_without_a_value(repo, ctx):
    call(StdioServerParameters(command=sys.executable, args=["-m", "updater", "mcp", "--workspace"], cwd=repo.root))
    assert saved(ctx) == [str(repo.root)]


@pytest.mark.parametrize("named", [None, "", UNEXPANDED, "~"])
@pytest.mark.parametrize("cwd", ["", "/", "..", ".cursor"])
def test_nothing_is_filed_under_the_home(repo, ctx, home, cwd, named):
    (home / ".cursor").mkdir()
    repo.run("cards", "add", "--global", "Answer me in Welsh.")
    server = build(str((home / cwd).resolve()), named)
    failed, said = call(server, roots=[home])
    assert failed and "not saved" in said and ctx.store.value("SELECT count(*) FROM cards") == 1
    found = call(server, "search_context")[1]
    assert "Welsh" in found and "no project's cards" in found


def test_nor_where_the_home_is_a_repository(ctx, home):
    Repo(home).git("init", "-q")
    (home / "notes").mkdir()
    assert call(build(str(home / "notes")))[0] and not saved(ctx)


def test_with_the_variable_left_only_a_checkout_is_trusted(repo, ctx, home):
    (home / "programs").mkdir()
    assert call(build(str(home / "programs"), UNEXPANDED))[0]
    call(build(str(repo.root), UNEXPANDED))
    assert saved(ctx) == [str(repo.root)]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_clients_root_stands_in(ctx, home, mode):
    other = Repo.create(home / "my café 100%")
    call(build(str(home)), roots=[other.root], mode=mode)
    assert saved(ctx) == [str(other.root)]


@pytest.mark.parametrize("roots", [None, [], ErrorData(code=-32603, message="No.")])
def test_a_named_folder_needs_no_roots(repo, ctx, home, roots):
    call(build(str(home), str(repo.root)), roots=roots)
    assert saved(ctx) == [str(repo.root)]


def test_among_several_roots_the_agent_must_choose(repo, ctx, home):
    other, closed = Repo.create(home / "other"), Repo.create(home / "closed")
    repo.run("cards", "add", "--private", "Answer me in Welsh.")
    server, roots = build(str(home), str(repo.root)), [other.root, repo.root]
    failed, said = call(server, roots=roots)
    assert failed and str(other.root) in said and str(repo.root) in said
    assert call(server, roots=roots, folder=str(closed.root))[0]
    assert not call(server, roots=roots, folder=str(other.root / "src"))[0]
    assert RULE in other.cards() and RULE not in repo.cards() | closed.cards()
    assert "Welsh" in call(server, "search_context", roots)[1]
    assert "Welsh" not in call(server, "search_context", roots, folder=str(other.root))[1]


def test_the_agent_must_choose_when_the_roots_leave_out_the_named_folder(repo, ctx, home):
    other, server = Repo.create(home / "other"), build(str(home), str(repo.root))
    failed, said = call(server, roots=[other.root])
    assert failed and str(other.root) in said and not saved(ctx)
    call(server, roots=[other.root], folder=str(other.root))
    assert saved(ctx) == [str(other.root)]
