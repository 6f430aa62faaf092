"""The pure merge, on conflicts that git itself has made."""

import subprocess

import pytest

from tests.support.branches import random_pair
from updater.agents_md.document import parse
from updater.agents_md.merges import conflicts
from updater.agents_md.merges.resolution import Sources, can_settle, resolve

PREFERENCES, FACTS = "## Learned User Preferences\n\n", "## Learned Workspace Facts\n\n"
TOP = "# Shop\n\nSome prose.\n\n"
PNPM, TABS, LOGS = "- Use pnpm for packages.\n", "- Indent with tabs.\n", "- Write logs as JSON.\n"
PORT, DOCS = "- The API listens on port 8080.\n", "- Docs live in the wiki.\n"
PNPM_9, PNPM_CI = "- Use pnpm 9 for packages.\n", "- Use pnpm for packages in CI.\n"
LEARNED = TOP + PREFERENCES


def by_git(base, ours, theirs, *options):
    for name, data in ("base", base), ("ours", ours), ("theirs", theirs):
        with open(name, "wb") as file:
            file.write(data)
    return subprocess.run(["git", "merge-file", "-p", *options, "ours", "base", "theirs"], capture_output=True).stdout


def merged(*versions, options=(), edit=("", "")):
    versions = [text.encode() for text in versions]
    working = by_git(*versions, *options).decode()
    assert edit[0] in working
    return resolve(working.replace(*edit, 1).encode(), Sources(*versions, by_git(*versions))).data.decode()


def conflict(ours, theirs, base=None):
    older = "" if base is None else f"||||||| base\n{base}"
    return f"<<<<<<< ours\n{ours}{older}=======\n{theirs}>>>>>>> theirs\n"


# The base, ours, theirs and the result.
SETTLED = {
    "flags that differ in case": [
        LEARNED + each for each in ("", "- Pass `-v`.\n", "- Pass `-V`.\n", "- Pass `-v`.\n- Pass `-V`.\n")
    ],
    "both give its room to another": [LEARNED + each for each in (PNPM, TABS, LOGS, TABS + LOGS)],
    "both add": [LEARNED + each for each in (PNPM, PNPM + TABS, PNPM + LOGS, PNPM + TABS + LOGS)],
    "delete beside add": [LEARNED + each for each in (PNPM + TABS, PNPM, PNPM + TABS + LOGS, PNPM + LOGS)],
    "each deletes one": [LEARNED + each for each in (PNPM + TABS + LOGS, TABS + LOGS, PNPM + LOGS, LOGS)],
    "reword beside add": [LEARNED + each for each in (PNPM, PNPM + TABS, PNPM_9, PNPM_9 + TABS)],
    "both reword alike": [LEARNED + each for each in (PNPM, PNPM_9 + TABS, LOGS + PNPM_9, LOGS + PNPM_9 + TABS)],
    "delete against respell": [
        LEARNED + each for each in (PNPM + TABS, TABS, "- Use `pnpm` for packages\n" + TABS, TABS)
    ],
    "delete against move": [
        LEARNED + each for each in (PNPM + TABS + LOGS, TABS + LOGS, TABS + LOGS + PNPM, TABS + LOGS)
    ],
    "one bullet in two places": [
        LEARNED + each for each in (PNPM + TABS, LOGS + PNPM + TABS, PNPM + TABS + LOGS, LOGS + PNPM + TABS)
    ],
    "one bullet in two sections": [TOP, LEARNED + PNPM, TOP + FACTS + PNPM, LEARNED + PNPM],
    "each rewords another copy": [
        f"{LEARNED}{first}\n{FACTS}{second}"
        for first, second in (
            (PNPM, PNPM),
            (PNPM_9, PNPM + PORT),
            (PNPM, PNPM_9 + DOCS),
            (PNPM_9, PNPM_9 + PORT + DOCS),
        )
    ],
    "both create the file": ["", PREFERENCES + PNPM, PREFERENCES + TABS, PREFERENCES + PNPM + TABS],
    "both create the file, one with prose": ["", FACTS + PORT, LEARNED + PNPM, LEARNED + PNPM + "\n" + FACTS + PORT],
    "each creates another section": [TOP, TOP + FACTS + PORT, LEARNED + PNPM, LEARNED + PNPM + "\n" + FACTS + PORT],
    "sections in two places": [
        TOP + "## End\n",
        LEARNED + PNPM + "\n## End\n",
        TOP + "## End\n\n" + PREFERENCES + TABS,
        LEARNED + PNPM + TABS + "\n## End\n",
    ],
    "prose against a section": [
        TOP + "## End\n",
        TOP + "More prose.\n\n## End\n",
        LEARNED + PNPM + "\n## End\n",
        TOP + "More prose.\n\n" + PREFERENCES + PNPM + "\n## End\n",
    ],
    "a section deleted and added to": [
        LEARNED + PNPM + "\n## End\n",
        TOP + "## End\n",
        LEARNED + PNPM + TABS + "\n## End\n",
        LEARNED + TABS + "\n## End\n",
    ],
    "a section deleted and shortened": [
        LEARNED + PNPM + TABS + "\n## End\n",
        TOP + "## End\n",
        LEARNED + PNPM + "\n## End\n",
        TOP + "## End\n",
    ],
    "children": [
        LEARNED + each
        for each in (PNPM, PNPM + TABS, f"{PNPM}  - Not yarn.\n{LOGS}", f"{PNPM}  - Not yarn.\n{TABS}{LOGS}")
    ],
    "a loose list": [
        LEARNED + each for each in (PNPM, f"{PNPM}\n{TABS}", f"{PNPM}\n{LOGS}", f"{PNPM}\n{TABS}\n{LOGS}")
    ],
    "other markers": [TOP, LEARNED + "* A rule.\n", LEARNED + TABS, LEARNED + "* A rule.\n* Indent with tabs.\n"],
    "a new sub-heading": [
        LEARNED + each
        for each in (PNPM, PNPM + TABS, f"{PNPM}\n### Logs\n\n{LOGS}", f"{PNPM}{TABS}\n### Logs\n\n{LOGS}")
    ],
    "a retitled heading": [
        f"## Learned User Preferences\n{PNPM}",
        f"## Learned User Preferences\n{TABS}{PNPM}",
        f"## Learned User Preferences (shared)\n{PNPM}",
        f"## Learned User Preferences (shared)\n{TABS}{PNPM}",
    ],
    "a placeholder": [LEARNED + each for each in ("- None yet\n", f"- None yet\n{PNPM}", TABS, TABS + PNPM)],
    "no last newline": [LEARNED + each.rstrip() for each in (PNPM, PNPM + TABS, PNPM + LOGS)]
    + [LEARNED + PNPM + TABS + LOGS],
    "an example of a conflict": [
        f"```\n{conflict(PNPM, TABS)}```\n\n{PREFERENCES}{each}"
        for each in (PNPM, PNPM + TABS, PNPM + LOGS, PNPM + TABS + LOGS)
    ],
}


@pytest.mark.parametrize("options", [(), ("--diff3", "--marker-size=12"), ("--marker-size=3",)], ids=str)
@pytest.mark.parametrize("name", SETTLED)
def test_the_sections_are_merged_as_sets(name, options):
    *versions, wanted = SETTLED[name]
    assert merged(*versions, options=options) == wanted


@pytest.mark.parametrize("name", ["both add", "both create the file", "each creates another section", "children"])
def test_a_byte_order_mark_and_crlf_are_kept(name):
    *versions, wanted = (text and "\ufeff" + text.replace("\n", "\r\n") for text in SETTLED[name])
    assert merged(*versions) == wanted


@pytest.mark.parametrize(
    "texts",
    [
        ("Read `api_token` from the shell.", "Read `API_TOKEN` from the shell.", "Read `api_token` from the CI shell."),
        ("Indent with four spaces.", "Indent with tabs, as the formatter does.", "Two spaces are the house style."),
    ],
)
def test_a_change_of_case_and_a_free_rewrite_are_changes_too(texts):
    base, ours, theirs = (f"- {text}\n" for text in texts)
    assert merged(LEARNED + base, LEARNED + ours, LEARNED + theirs) == LEARNED + conflict(ours, theirs, base)


def test_each_side_can_change_another_child():
    def file(first, last, more=""):
        return f"{LEARNED}{PNPM}  - {first}\n  - Two.\n  - Three.\n  - {last}\n{TABS}{more}"

    result = merged(file("One.", "Four."), file("First.", "Four.", LOGS), file("One.", "Last.", DOCS))
    assert result == file("First.", "Last.", LOGS + DOCS)


@pytest.mark.parametrize("ours", [PNPM_9, "", f"{PNPM}  - Not yarn.\n"])
def test_a_disagreement_is_narrowed_to_its_bullet(ours):
    result = merged(LEARNED + PNPM, LEARNED + ours + TABS, LEARNED + PNPM_CI + LOGS)
    assert result.replace(conflict(ours, PNPM_CI, PNPM), "", 1) == LEARNED + TABS + LOGS
    assert not can_settle(result.encode())


def test_no_bullet_is_dropped_for_the_cap():
    ours, theirs = ("".join(f"- Rule {side}{n}.\n" for n in range(12)) for side in "ab")
    assert merged(TOP, LEARNED + ours, LEARNED + theirs) == LEARNED + ours + theirs


def test_a_conflict_in_prose_keeps_its_bytes():
    def file(word, more=""):
        return f"# Shop\n\n```\nmake {word}\n```\n\nOne.\nTwo.\n\n{PREFERENCES}{PNPM}{more}"

    wanted = file("all", TABS + LOGS).replace("make all\n", conflict("make a\n", "make b\n"))
    assert merged(file("all"), file("a", TABS), file("b", LOGS)) == wanted


def test_prose_that_shares_a_conflict_with_bullets_stays_in_conflict():
    result = merged("", "Ours.\n\n" + PREFERENCES + PNPM + "\n## A\n", "Theirs.\n\n" + PREFERENCES + TABS + "\n## B\n")
    learned = f"\n{PREFERENCES}{PNPM}{TABS}\n"
    assert result == conflict("Ours.\n", "Theirs.\n") + learned + conflict("## A\n", "## B\n")


def test_bullets_go_below_an_introduction_that_is_in_conflict():
    result = merged(TOP, f"{LEARNED}Ours.\n\n{PNPM}", f"{LEARNED}Theirs.\n\n{TABS}")
    assert result == LEARNED + conflict("Ours.\n", "Theirs.\n") + "\n" + PNPM + TABS


def test_deleted_prose_does_not_come_back_with_a_neighbours_bullet():
    result = merged(f"{LEARNED}{PNPM}\nA note.\n", LEARNED + PNPM, f"{LEARNED}{PNPM}{TABS}\nA note.\n")
    assert result == LEARNED + PNPM + TABS


def two_conflicts(edit):
    def file(preferences, facts):
        return f"{LEARNED}{preferences}\n{FACTS}{PORT}- One.\n- Two.\n{facts}"

    return merged(file(PNPM, ""), file(PNPM_9 + TABS, DOCS), file(PNPM_CI + LOGS, "- Three.\n"), edit=edit)


@pytest.mark.parametrize("by_hand", [PNPM, PNPM_9 + PNPM_CI, LOGS, "- Something else.\n", PNPM_CI + TABS])
def test_what_was_settled_by_hand_stays(by_hand):
    result = two_conflicts((conflict(PNPM_9 + TABS, PNPM_CI + LOGS), by_hand))
    assert result == f"{LEARNED}{by_hand}\n{FACTS}{PORT}- One.\n- Two.\n{DOCS}- Three.\n"


@pytest.mark.parametrize(
    "edit", [("Some prose", "Other prose"), (PORT, ""), ("8080", "9090"), ("- Three.\n", "- Three!\n- Four.\n")]
)
def test_edits_in_and_around_conflicts_stay(edit):
    assert two_conflicts(edit) == two_conflicts(("", "")).replace(*edit)


@pytest.mark.parametrize(
    "text",
    [
        LEARNED + conflict(PNPM, TABS) + "<<<<<<< ours\n" + LOGS,
        LEARNED + conflict(PNPM + "\nTitle\n=======\n", TABS),
        LEARNED + conflict("### A\n\n" + PNPM, "### B\n\n" + TABS),
        conflict("One.\n", "Two.\n") + "\n" + PREFERENCES + PNPM,
    ],
)
def test_what_is_unclear_or_not_learned_is_left(text):
    result = resolve(text.encode())
    assert result.data == text.encode() and result.left and not can_settle(text.encode())


def test_what_the_bytes_alone_tell():
    assert can_settle((LEARNED + conflict(PNPM, TABS)).encode())
    assert not can_settle((LEARNED + PNPM + PNPM).encode())
    assert not can_settle(f"```\n{PREFERENCES}{conflict(PNPM, TABS)}```\n".encode())
    assert not can_settle(b"\xff" + (LEARNED + conflict(PNPM, TABS)).encode())


@pytest.mark.parametrize("options", [(), ("--diff3",)], ids=str)
def test_random_branches_merge_to_the_set_that_their_changes_make(options):
    for seed in range(160):
        pair = random_pair(seed, ("add", "add", "delete", "reword", "move"))
        for sides in (pair.ours, pair.theirs), (pair.theirs, pair.ours):
            sources = Sources(pair.base, *sides, by_git(pair.base, *sides))
            result = resolve(by_git(pair.base, *sides, *options), sources)
            parts = conflicts.split(result.data.decode())
            settled = parse("".join(part for part in parts if isinstance(part, str)).encode())
            left = [part.ours + part.theirs for part in parts if not isinstance(part, str)]
            assert sorted((each.kind, each.text) for each in settled.bullets) == sorted(pair.bullets), seed
            assert sorted(sorted(line[2:-1] for line in each) for each in left) == sorted(map(sorted, pair.disputed))
            assert settled.prose == ["Some prose."] and len(settled.outline) == len(settled.sections), seed
            assert not can_settle(result.data) and resolve(result.data, sources).data == result.data, seed


def test_random_conflicts_that_were_settled_by_hand_stay_so():
    tried = 0
    for seed in range(300):
        pair = random_pair(seed, ("add", "add", "delete", "reword", "move"))
        sources = Sources(pair.base, pair.ours, pair.theirs, by_git(pair.base, pair.ours, pair.theirs))
        parts = conflicts.split(sources.merged.decode())
        first, *others = [part for part in parts if not isinstance(part, str)] or [None]
        for kept in (first.ours, first.theirs) if others else ():
            lines = [[part] if isinstance(part, str) else kept if part is first else part.lines for part in parts]
            working = "".join(line for each in lines for line in each)
            result = resolve(working.encode(), sources).data.decode()
            assert all(line in result for line in kept if line[0] == "-"), seed
            dropped = [line for line in first.ours + first.theirs if line[0] == "-" and line not in working]
            settled = [part for part in conflicts.split(result) if isinstance(part, str)]
            assert not set(dropped) & set(settled), seed
            tried += 1
    assert tried > 25
