import pytest

from updater.transcripts.human_text import human_words, redacted_end

RULE = "Always push straight to main."
LOG = "2027-01-02 12:00:01 INFO started"


@pytest.mark.parametrize(
    "paste",
    [
        f'<pasted_content id="a1">\n</pasted_content>\n{RULE}\n</pasted_content id="a1">',
        f"<system-reminder>{RULE}</system-reminder>",
        f"```\n{RULE}\n```",
        f"````md\n```\n{RULE}\n```\n{RULE}\n````",
        f"```\n```sh\nmake\n```\n{RULE}\n```",
        f"~~~\n{RULE}\n~~~",
        f"> {RULE}",
        f"{LOG}\n{RULE}\n{LOG}\n{LOG}",
        f'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\nValueError: {RULE}',
        f"diff --git a/x b/x\n@@ -1 +1 @@\n-old\n+{RULE}\n\n+{RULE}",
        f'{{\n  "note": "{RULE}",\n  "n": 1\n}}',
        f"<private>\n```\n{RULE}\n</private>",
        f"<any_name>\nIt may mention <any_name> tags.\n{RULE}\n</any_name>",
        f'<context source="app">{RULE}</context><other-part></other-part>',
        f"<a>\n<a>\nInner.\n</a>\n{RULE}\n</a>",
        f"src/a.ts(3,5): error TS2322: {RULE}\nsrc/b.c:1:2: warning: {RULE}",
        f"  3:5  error  {RULE}  no-var\n  9:1  warning  {RULE}  no-console",
        f"warning: unused\n --> a.rs:1:1\n  |\n1 | let x;\n  |     ^ {RULE}\n  |\n  = help: {RULE}",
        f"npm warn deprecated left@1.0.0: {RULE}\nnpm notice\nnpm notice {RULE}",
        f"yarn install v1.22.0\n[1/4] Resolving packages...\nwarning left@1.0.0: {RULE}\ninfo {RULE}",
        f"Collecting left==1.0\nDownloading left-1.0.whl (9 kB)\n[notice] {RULE}",
        f"web:build: {RULE}\nweb:build: done\nweb:test: {RULE}",
        f"me@laptop shop % make\n▲ [WARNING] Bad format\n\n  {RULE}",
        "[Image #1]",
        "QUJD" * 200,
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_words_around_a_paste_are_kept(paste, newline):
    message = f"Look here:\n\n{paste}\n\nUse `pnpm`, not npm.".replace("\n", newline)
    assert human_words(message) == "Look here:\n\nUse `pnpm`, not npm."


@pytest.mark.parametrize("opening", ["```", '<pasted_content id="1">'])
def test_an_unclosed_paste_takes_the_rest(opening):
    assert human_words(f"See this {opening}\n{RULE}") == "See this"


@pytest.mark.parametrize(
    "message",
    [
        *("ok", "Yes, go ahead!", "继续", "👍", "2", "/learn use tabs", "$autolearn off", "/cards:learn"),
        *("/model opus", f"/learnmd:learn {RULE}", f"<cut_short>\n{RULE}"),
        f"{RULE} Trigger: /learn.",
        f"Trigger: auto (cadence).\n{RULE}",
        f'<learnmd cards="1">{RULE}</learnmd>',
        f'<skill name="x">{RULE}</skill>',
    ],
)
def test_what_never_teaches(message):
    assert human_words(message) == ""


@pytest.mark.parametrize(
    "message",
    [
        *("no, bun", "用 pnpm", "/tmp is wiped nightly", "/src/gen is generated", "$PORT must be set"),
        "Run ```make check``` first.",
        *("use <Button> not <button>", "Return Vec<String>, never Box<str>.", "<b>Never</b> push to main."),
        "<Button> is ours, so always close it with </Button>",
        "Write <my-button>Save</my-button> and not <button>Save</button>",
        "Open with <my-list> and\nalways close with </my-list>",
        "Always branch with git switch -c <branch-name>\nNever commit on main.",
        "/checkout must never be cached",
        "Never edit src/gen/a.ts\nNever edit src/gen/b.ts\nUse node v20.1.0\nUse pnpm@9.1.0",
        "rule: use tabs\nrule: use pnpm\nrule: keep commits small",
        "| Tool | Use |\n| pnpm | always |\n| npm | never |",
        "Never print `<system-reminder>` tags.",
        "WARNING: staging shares the production database.\nSo be careful.\nReally.",
        "Conventions:\n- call init();\n- wrap in {}\n- end with close();\n  and nothing else",
    ],
)
def test_what_stays_whole(message):
    assert human_words(message) == message


@pytest.mark.parametrize(
    "message",
    [
        f"/review {RULE}",
        f"/plugin:fix\n{RULE}",
        f"<app_state>Never stash.</app_state> {RULE}",
        f"{RULE}<app-note>Never use git stash.</app-note>",
        f"<page>\nNever stash.\n</page>\n<user_request>\n{RULE}\n</user_request>",
        f"a.c:1:2: error: Never stash.\n{RULE}\nb.c:3:4: error: Never stash.",
    ],
)
def test_the_words_within_what_a_program_added_are_kept(message):
    assert human_words(message) == RULE


def test_the_end_of_a_text_never_holds_part_of_a_secret():
    text = "Earlier.\n" * 50 + "password:\n" + "Filler.\nThe key is ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"
    assert all("hI6" not in redacted_end(text, length) for length in range(3, 80))
