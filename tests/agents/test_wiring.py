"""Editing settings files: ours goes in and comes out, and the rest stays byte for byte."""

import json
import os
import tomllib
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from updater.agents.wiring import changes
from updater.agents.wiring.commands import hook_command, is_our_hook
from updater.agents.wiring.json_document import JsonDocument
from updater.agents.wiring.parts import Default, Entry, Hooks
from updater.errors import LearnmdError

SERVER = {"command": "/opt/my python", "args": ["mcp"], "env": {"A": "b"}}
words = st.text('ab"\\/*,:{}] é\n', max_size=5)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


def install(*parts):
    changes.apply(changes.plan(parts))


def uninstall(*parts):
    changes.apply(changes.plan(parts, removing=True))


@given(st.dictionaries(words, values), values, st.sampled_from([None, 0, 2, 4, "\t"]), st.booleans())
def test_an_added_value_comes_out_without_a_trace(data, value, indent, comments):
    text = json.dumps(data, indent=indent)
    document = JsonDocument(text, comments)
    document.set(("ours", "list", 0), [value])
    assert json.loads(document.text) == data | {"ours": {"list": [[value]]}}
    document.remove(("ours", "list", 0))
    assert document.text == text


@given(st.lists(values, min_size=2, max_size=4), st.integers(0, 3), st.sampled_from([None, 2]))
def test_any_member_can_be_removed(items, index, indent):
    index %= len(items)
    document = JsonDocument(json.dumps({"list": items}, indent=indent))
    document.remove(("list", index))
    assert document.data == {"list": items[:index] + items[index + 1 :]}


@pytest.mark.parametrize(
    "text",
    [
        '// top\n{\n  "url": "http://x", // why\n  /* more, */ "b": [1,],\n}\n',
        '{\n  "a": 1 // why, though\n}',
        '{ "a": 1, }',
        "{\n  // nothing yet\n}\n",
    ],
)
def test_comments_stay_where_they_are(text):
    document = JsonDocument(text, comments=True)
    document.set(("mcp", "learnmd"), SERVER)
    assert document.data["mcp"] == {"learnmd": SERVER}
    document.remove(("mcp", "learnmd"))
    assert document.text == text


def test_what_is_added_is_indented_like_the_rest():
    document = JsonDocument(json.dumps({"a": {"b": 1}, "c": {}}, indent="\t"))
    document.set(("a", "d"), SERVER)
    document.set(("c", "e"), [1])
    assert document.text == json.dumps({"a": {"b": 1, "d": SERVER}, "c": {"e": [1]}}, indent="\t")


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x"',
        '# mine\r\nmodel = "x"  # why\r\n\r\n[mcp_servers.other]\r\ncommand = "y"\r\n\r\n[tui]\r\na = 1\r\n',
        'mcp_servers = { other = { command = "y" } }\n',
        'mcp_servers.other.command = "y"\nmodel = "x"\n',
        "[mcp_servers]\n",
        '[mcp_servers.a]\ncommand = "y"\n[tui]\n[mcp_servers.b]\ncommand = "z"\n',
    ],
)
def test_toml_in_every_form_gains_only_our_table(home, text):
    path = home / "config.toml"
    path.write_bytes(text.encode())
    entry = Entry(str(path), "", ("mcp_servers", "learnmd"), SERVER)
    install(entry)
    before = tomllib.loads(text)
    servers = before.get("mcp_servers", {}) | {"learnmd": SERVER}
    assert tomllib.loads(path.read_text()) == before | {"mcp_servers": servers}
    uninstall(entry)
    assert path.read_bytes() == text.encode()


def test_a_comment_written_after_our_table_outlives_it(home):
    path = home / "config.toml"
    entry = Entry(str(path), "", ("mcp_servers", "learnmd"), SERVER)
    install(entry)
    path.write_text(f"{path.read_text()}\n# Why I like it dark.\n[tui]\ndark = true\n")
    uninstall(entry)
    assert path.read_text().strip() == "# Why I like it dark.\n[tui]\ndark = true"


def test_a_default_stays_once_the_user_may_rely_on_it(home):
    path = home / "hooks.json"
    handlers = {"stop": {"command": hook_command("cursor")}}
    parts = Default(str(path), "", ("version",), 1), Hooks(str(path), "", handlers, grouped=False)
    install(*parts)
    uninstall(*parts)
    assert not path.exists()

    install(*parts)
    data = json.loads(path.read_text())
    data["hooks"]["stop"].append({"command": "mine"})
    path.write_text(json.dumps(data))
    uninstall(*parts)
    assert json.loads(path.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


def test_a_save_between_the_plan_and_the_write_is_kept(home):
    path = home / "state.json"
    change = changes.plan([Entry(str(path), "", ("learnmd",), SERVER)])
    path.write_text('{"saved": true}')
    changes.apply(change)
    assert json.loads(path.read_text()) == {"saved": True, "learnmd": SERVER}


def test_deep_nesting_is_refused(home):
    (home / "deep.json").write_text('{"a":' * 100_000)
    with pytest.raises(LearnmdError, match="nested too deeply"):
        changes.plan([Entry(str(home / "deep.json"), "", ("learnmd",), SERVER)])


@pytest.mark.parametrize(
    "command", ["learnmd status", "echo learnmd hook", "python ~/updater/hook/notify.py", "say 'unclosed", ""]
)
def test_the_hooks_of_others_are_not_taken_for_ours(command):
    assert not is_our_hook(command)


@given(st.text("a /'\"`$#>&{}\\é’“", max_size=8))
def test_our_hook_is_known_from_any_home_but_not_inside_a_longer_command(name):
    with mock.patch.dict(os.environ, LEARNMD_HOME=f"/{name}"):
        command = hook_command("codex")
    assert is_our_hook(command)
    assert not is_our_hook(f"{command}; say done") and not is_our_hook(f"say go; {command}")


def test_the_command_for_sh_alone_is_replaced_where_it_stands(home):
    old = "'/my home/.learnmd/hooks/learnmd-cursor' 2>/dev/null || learnmd hook cursor 2>/dev/null ; exit 0"
    (path := home / "hooks.json").write_text(json.dumps({"hooks": {"stop": [{"command": old}, {"command": "mine"}]}}))
    install(Hooks(str(path), "", {"stop": {"command": hook_command("cursor")}}, grouped=False))
    assert [hook["command"] for hook in json.loads(path.read_text())["hooks"]["stop"]] == [
        hook_command("cursor"),
        "mine",
    ]
