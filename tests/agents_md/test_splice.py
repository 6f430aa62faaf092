import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from updater.agents_md.document import parse
from updater.agents_md.markdown import one_line
from updater.agents_md.splice import Insert, Remove, Replace, splice
from updater.cards.model import KINDS
from updater.errors import LearnmdError

P = "## Learned User Preferences\n"
F = "## Learned Workspace Facts\n"


def insert(source, *texts, kind="fact", spread=0):
    return splice(parse(source.encode()), [Insert(kind, text, spread) for text in texts]).decode()


def remove(source, *texts):
    document = parse(source.encode())
    return splice(document, [Remove(bullet) for bullet in document.bullets if bullet.text in texts]).decode()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", f"{F}\n- x\n- y\n"),
        ("# Shop\n* a", f"# Shop\n* a\n\n{F}\n* x\n* y"),
        ("\ufeff# Shop\r\n", f"\ufeff# Shop\n\n{F}\n- x\n- y\n".replace("\n", "\r\n")),
        (f"#{P}- a\n### Build\n", f"#{P}- a\n\n#{F}\n- x\n- y\n\n### Build\n"),
        ("~~~~\ncode\n", f"~~~~\ncode\n~~~~\n\n{F}\n- x\n- y\n"),
        ("<!-- draft\n", f"<!-- draft\n-->\n\n{F}\n- x\n- y\n"),
        (f"{F}\n- (none yet)\n", f"{F}\n- (none yet)\n- x\n- y\n"),
        (f"{F}\n_Nothing yet_\n\n<!-- end -->\n", f"{F}\n_Nothing yet_\n\n- x\n- y\n\n<!-- end -->\n"),
        (f"{F}\n### Build\n- a\n", f"{F}\n- x\n- y\n\n### Build\n- a\n"),
        (f"{F}### Build\n- a\n### Other\n- b\n", f"{F}### Build\n- a\n### Other\n- x\n- y\n- b\n"),
        (f"{F}- a\n".replace(" ", "\xa0"), F.replace(" ", "\xa0") + "- x\n- y\n-\xa0a\n"),
        (f"{F}8) a\n9) b\n", f"{F}8) a\n9) b\n10) x\n11) y\n"),
        (f"{F}1. a\n1. b\n", f"{F}1. x\n1. y\n1. a\n1. b\n"),
        (f"{F} *  a\n\n *  b\n", f"{F} *  x\n\n *  y\n\n *  a\n\n *  b\n"),
    ],
)
def test_inserts_follow_the_file(source, expected):
    assert insert(source, "x", "y") == expected


def test_preferences_go_before_facts():
    assert insert(f"Hi\n#{F}+ a\n", "x", kind="preference") == f"Hi\n\n#{P}\n+ x\n\n#{F}+ a\n"


def test_spread_picks_among_the_general_gaps():
    a, b, topical = "- a\n  wrapped\nlazily\n", "- b\n  - child\n", "\n### Build\n- c\n"
    assert [insert(F + a + b + topical, "x", spread=spread) for spread in (0, 1, 2, 3)] == [
        F + "".join(items) + topical for items in [("- x\n", a, b), (a, "- x\n", b), (a, b, "- x\n"), ("- x\n", a, b)]
    ]


def test_two_clones_merge_cleanly(repo):
    base = F + "".join(f"- Fact {n}.\n" for n in range(5))
    repo.write("AGENTS.md", base)
    repo.commit()
    repo.git("branch", "other")
    for branch, text, spread in [("other", "Theirs.", 1), ("main", "Ours.", 2)]:
        repo.git("checkout", "-q", branch)
        repo.write("AGENTS.md", insert(base, text, spread=spread))
        repo.commit()
    repo.git("merge", "--no-edit", "other")
    assert repo.bullets()[:4] == ["Fact 0.", "Theirs.", "Fact 1.", "Ours."]


def test_children_outlive_their_bullet():
    source = f"{F}- a\n- b\n  wrapped\n\n  - child\n"
    document = parse(source.encode())
    assert splice(document, [Replace(document.bullets[1], "c")]).decode() == f"{F}- a\n- c\n\n  - child\n"
    assert remove(source, "b wrapped") == f"{F}- a\n- (removed)\n\n  - child\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{F}\n- a\n\n- b\n\n## Next\n", f"{F}\n## Next\n"),
        (f"{F}Intro\n1. a\n2. c\n", f"{F}Intro\n\n2. c\n"),
        (f"{F}Intro\n- a\n---\n", f"{F}Intro\n\n---\n"),
    ],
)
def test_removal_leaves_the_rest_meaning_the_same(source, expected):
    assert remove(source, "a", "b") == expected


def test_an_edit_that_would_not_be_read_back_is_refused():
    with pytest.raises(LearnmdError, match="left alone"):
        insert(f"{F}\n  ## Indented\n", "x")
    with pytest.raises(LearnmdError, match="empty"):
        insert(F, " \n")


AROUND = ["", "# Shop\n\nBe kind.\n", "- by hand\n\n", f"```md\n{P}- example\n```\n", "<!-- a -->\n", "a\fb\n\n"]
INTROS = ["", "\n", "\nKept by a tool.\n\n", "Intro:\n", "<!-- auto -->\n"]
TAILS = ["", "\n{}wrapped", "\nlazy", "\n{}- child", "\n\n{}More.", "\n{0}```\n{0}code\n{0}```"]


@st.composite
def files(draw):
    text = draw(st.sampled_from(["", "---\ntitle: x\n---\n"])) + draw(st.sampled_from(AROUND))
    for heading in draw(st.permutations([P, F]))[: draw(st.integers(0, 2))]:
        marker = draw(st.sampled_from(["- ", "* ", "  + ", "-   ", "1. "]))
        tails = draw(st.lists(st.sampled_from(TAILS), max_size=4))
        text += heading + draw(st.sampled_from(INTROS))
        for n, tail in enumerate(tails):
            text += f"{marker}Old {heading[11]}{n}{tail.format(' ' * len(marker))}\n" + draw(
                st.sampled_from(["", "\n"])
            )
        text += draw(st.sampled_from(["", "\n", "### Topic\n\n- Topical\n", "\nAfter.\n\n"]))
    text += draw(st.sampled_from(["", "# End\n\nBye.\n"]))
    endings = draw(st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]]))
    text = "".join(line + draw(st.sampled_from(endings)) for line in text.split("\n")[:-1])
    return (draw(st.sampled_from(["", "\ufeff"])) + draw(st.sampled_from([text, text.rstrip()]))).encode()


PIECES = [*"#>-+*_`~<[]:.)\\ \t\n1a…\u2028é", "```", "<!--", "-->", "<div>", "None", "<<<<<<< ", "Learned Facts"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(one_line).filter(bool)
inserts = st.builds(Insert, st.sampled_from(KINDS), texts, st.integers())


@given(files(), st.lists(inserts, min_size=1, max_size=3))
def test_removing_what_was_inserted_gives_the_same_bytes(data, edits):
    before = parse(data)
    assume({edit.kind for edit in edits} <= before.sections)
    after = parse(splice(before, edits))
    added = [bullet for bullet in after.bullets if not bullet.text.startswith(("Old", "Topical"))]
    assert sorted(bullet.text for bullet in added) == sorted(edit.text for edit in edits)
    assert splice(after, [Remove(bullet) for bullet in added]) == data


@given(files())
def test_saying_what_the_file_already_says_changes_nothing(data):
    document = parse(data)
    assert splice(document, []) == data
    assert splice(document, [Replace(bullet, bullet.text) for bullet in document.bullets]) == data


@given(files(), st.lists(inserts, max_size=3), st.data())
def test_no_line_changes_outside_the_edited_bullets(data, edits, more):
    before = parse(data)
    touched = set()
    for bullet in before.bullets:
        if edit := more.draw(st.none() | st.just(Remove(bullet)) | st.builds(Replace, st.just(bullet), texts)):
            edits.append(edit)
            touched.update(range(bullet.line - 1, bullet.line - 1 + bullet.length))
    after = parse(splice(before, edits))
    kept = [line for at, line in enumerate(before.lines) if at not in touched and line.strip()]
    # A file without a final newline keeps that shape, whichever line comes last.
    if before.lines and before.lines[-1] == before.lines[-1].rstrip("\r\n") and kept:
        kept[-1] = kept[-1].rstrip("\r\n")
    remaining = iter(after.lines)
    assert all(any(now.startswith(line) for now in remaining) for line in kept)
    assert after.data.startswith(b"\xef\xbb\xbf") == data.startswith(b"\xef\xbb\xbf")
    assert (after.prose, after.conflicted) == (before.prose, False)
