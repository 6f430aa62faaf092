import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from updater.safety.hygiene import MAX_TEXT, as_bullet, defect, literals, tidy, urls


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff- Use\r\n  tabs\t here ", "Use tabs here"),
        ("1. - [x] Use tabs", "Use tabs"),
        ("U\u200bse\u202e ta\u00adbs\U000e0041\x1b\ufe01\u3164", "Use tabs"),
        ("Use\u200d tabs\ufe0f", "Use tabs"),
        ("Pin @types/node.", "Pin `@types/node`."),
        ("Read @docs/x.md, (@~/notes.md) and @../y", "Read `@docs/x.md`, (`@~/notes.md`) and `@../y`"),
        ("Prefer <button> to <div onClick>", "Prefer `<button>` to `<div onClick>`"),
        ("Return Promise<Result<T>> here", "Return `Promise<Result<T>>` here"),
        ("Avoid <b></b>", "Avoid `<b></b>`"),
        ("Use `x`<br>", "Use `x` `<br>`"),
    ],
)
def test_tidy_gives_a_bullet_that_we_can_write(text, expected):
    assert tidy(text) == expected
    assert defect(expected) == ""


@pytest.mark.parametrize(
    "text",
    [
        "-1 means no limit, and --force is never needed",
        "3.11 is the oldest Python",
        "Keep `@types/node` and `<div>` and ``a`b``",
        "Clone git@example.com:a/b with react@18 if a < b > c",
        "#123 is the tracking ticket",
        "می\u200cخواهم فارسی",
        "क्\u200dष लिखें",
        "Mark with 👩\u200d💻, ❤\ufe0f\u200d🔥 or 1\ufe0f\u20e3",
    ],
)
def test_good_bullets_are_left_alone(text):
    assert tidy(text) == text
    assert defect(text) == ""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" ", "empty"),
        ("---", "empty"),
        ("a" * (MAX_TEXT + 1), "longer"),
        ("a\nb", "lines"),
        ("## Rules", "heading"),
        ("- # Rules", "marker"),
        ("a <!-- b -->", "HTML"),
        ("a <script>", "HTML"),
        ("a \\`<script>`", "HTML"),
        ("\\\\`a` <b> `", "HTML"),
        ("a&#8203;b", "HTML"),
        ("see @docs/x.md", "@import"),
        ("a ` @docs/x.md", "@import"),
        ("![a](https://example.com/a.png)", "image"),
        ("a\u200bb", "invisible"),
        ("```sh", "fence"),
        ("~~~ a", "fence"),
        ("[a]: https://example.com", "link definition"),
        ("Log in with [redacted]", "secret"),
        ("The password is " + "walrus42", "secret"),
    ],
)
def test_defects_are_named(text, reason):
    assert reason in defect(text)


def test_literals_are_code_paths_and_urls():
    text = "Run `make test` in src/app and/or CI/CD, e.g. for Next.js; see setup.py, .env, ./x and https://a.example/b."
    assert literals(text) == ["make test", "https://a.example/b", "src/app", "setup.py", ".env", "./x"]


def test_urls_lose_the_punctuation_around_them():
    text = "[docs](https://a.example/x), `http://b.example:80/y?z=1` (www.c.example). 见https://d.example。"
    assert urls(text) == ["https://a.example/x", "http://b.example:80/y?z=1", "www.c.example", "https://d.example"]


PIECES = [
    "`",
    "``",
    "\\",
    "<b>",
    "<",
    ">",
    "<!--",
    "@a/b",
    "![a](b)",
    "[a](",
    ")",
    "- ",
    "# ",
    " ",
    "a",
    "\u200d",
    "\n",
]


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_an_accepted_bullet_renders_as_plain_text(text):
    bullet = tidy(text)
    assert tidy(bullet) == bullet
    if defect(bullet):
        return
    blocks = MarkdownIt().parse(f"- {bullet}")
    assert [block.type for block in blocks[:4]] == ["bullet_list_open", "list_item_open", "paragraph_open", "inline"]
    for token in blocks[3].children:
        assert token.type not in ("html_inline", "image")
        assert token.type != "text" or " @a" not in f" {token.content}"


@pytest.mark.parametrize(
    "bullet",
    [
        "Put re-exports in `__init__.py` files.",
        "Define `__all__`, and never `__del__`.",
        "Name tests `*.test.ts` or `*_spec.rb`.",
        "Never edit `src/**/*.gen.go` (or `dist/*`).",
        "Prefix helpers like `_load` and `_save`.",
        "Accept `*args` and `**kwargs`.",
        "Keep `pages/_app.tsx` thin.",
        "*Never* push, **not ever**, to _any_ branch.",
        "**Never edit setup.py** by hand.",
        "Use snake_case, and 2 * 3 workers.",
    ],
)
def test_names_that_a_formatter_would_change_get_backticks(bullet):
    assert as_bullet(bullet.replace("`", "")) == as_bullet(bullet) == bullet
