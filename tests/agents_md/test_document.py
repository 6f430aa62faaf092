import pytest

from updater.agents_md.document import MAX_BYTES, MAX_LINES, parse
from updater.errors import LearnmdError

FACTS = "## Learned Workspace Facts\n"


def texts(source):
    return [bullet.text for bullet in parse(source.encode()).bullets]


def test_a_missing_file_is_empty():
    document = parse(b"")
    assert (document.bullets, document.sections, document.prose, document.conflicted) == ([], set(), [], False)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_bullets_and_prose(bom, ending):
    source = (
        f"{FACTS}\nKept by a tool.\n\n* The API is\n  in `api/`.\n* Ports:\n  - web is 80\n\n"
        "### Build\n1. Needs\u2028Go.\n\n## Style\n- Be brief. <!-- why? -->\n\n```\ncode\n```\n<!-- note -->\n"
        "## Learned User Preferences\n- Use tabs."
    )
    document = parse((bom + source.replace("\n", ending)).encode())
    assert [(b.kind, b.text, b.line, b.nested) for b in document.bullets] == [
        ("fact", "The API is in `api/`.", 5, False),
        ("fact", "Ports:", 7, True),
        ("fact", "Needs\u2028Go.", 11, False),
        ("preference", "Use tabs.", 21, False),
    ]
    assert document.prose == ["Kept by a tool.", "web is 80", "Be brief."]


@pytest.mark.parametrize(
    "heading",
    [
        "# learned workspace facts",
        "#### LEARNED WORKSPACE FACTS (auto-updated) ##",
        "## 🧠 **Learned Workspace Facts**:",
        "## 7. Learned Facts",
        "Learned Workspace Facts\n---",
        "</div>\n## Learned Workspace Facts",
        "```sh\nnever closed\n\n## Learned Workspace Facts",
        "<!-- never closed\n## Learned Workspace Facts",
        "---\ntitle: x\n---\n## Learned Workspace Facts",
        "---\n## Learned Workspace Facts",
    ],
)
def test_headings_that_open_a_section(heading):
    assert texts(f"{heading}\n- One.\n---\n") == ["One."]


@pytest.mark.parametrize(
    "source",
    [
        f"```\n{FACTS}- One.\n```\n",
        f"<!--\n{FACTS}- One.\n-->\n",
        f"> {FACTS}\n- One.\n",
        f"---\n{FACTS}tags:\n- One.\n---\n",
        "## How Learned Workspace Facts work\n- One.\n",
    ],
)
def test_headings_that_do_not(source):
    assert parse(source.encode()).sections == set()


@pytest.mark.parametrize("line", ["- (none yet)", "- None", "_Nothing yet_", "- TBD", "-", "- ...", "- <!-- add -->"])
def test_placeholders_are_neither_bullets_nor_prose(line):
    document = parse(f"{FACTS}\n{line}\n".encode())
    assert (document.sections, document.bullets, document.prose) == ({"fact"}, [], [])


def test_a_statement_may_start_like_a_placeholder():
    assert len(texts(f"{FACTS}- None of the tests use the network.\n- No mocks.\n- TODO comments need a name.\n")) == 3


CONFLICT = "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> main\n"


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (FACTS + CONFLICT, 2),
        ("```\n<<<<<<< HEAD\n```\n=======\n>>>>>>> main\n", 2),
        (f"```\n{CONFLICT}```\n", 0),
        ("Title\n=======\nLook for `<<<<<<< HEAD`.\n", 0),
    ],
)
def test_conflict_markers(source, line):
    assert parse(source.encode()).conflict_line == line


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xef\xbb\xbfok\ncaf\xe9\n", "not UTF-8 at line 2"),
        ("# Notes".encode("utf-16-le"), "NUL"),
        (b"x" * (MAX_BYTES + 1), "larger than"),
        (b"- x\n" * (MAX_LINES + 1), "more than 20,000 lines"),
        (b">" * 5000, "too deeply at line 1"),
        (b"- " * 5000 + b"x", "too deeply at line 1"),
    ],
    ids=["latin-1", "utf-16", "large", "long", "quotes", "lists"],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(LearnmdError, match=cause):
        parse(data)
