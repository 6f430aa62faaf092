import pytest
from hypothesis import given
from hypothesis import strategies as st

from updater.workspace.globs import Globs


@pytest.mark.parametrize(
    ("glob", "covered", "left"),
    [
        ("[!_]*.py", "a.py src/b.py", "_a.py src/_b.py"),
        ("**/[!_]*.py", "a.py src/b.py", "src/_b.py"),
        ("/build", "build build/x", "web/build/x builder"),
        ("build", "build/x web/build/x", "builder"),
        ("build/", "build web/build/x", "builder"),
        ("app/[id]/**", "app/[id] app/[id]/page.tsx app/i/x", "app/other/x"),
        ("app/[[...slug]]/**", "app/[[...slug]]/page.tsx", "app/x"),
        ("app/(shop)/**", "app/(shop)/page.tsx", "app/shop/page.tsx"),
        ("web/**", "web web/a/b.ts Web/A.ts", "api/web/a.ts webs"),
        ("./web/**", "web/a.ts", "api/web/a.ts"),
        ("*.{sql,psql}", "a.sql db/b.psql", "sql a.sqlite"),
        ("src/*.ts", "src/a.ts src/deep/b.ts", "a.ts lib/src/a.ts"),
        ("packages/*/src", "packages/a/src/x packages/a/b/src", "packages/src"),
        ("src/**/*.test.ts", "src/a.test.ts src/a/b.test.ts", "a.test.ts"),
        ("test_?.py", "test_a.py a/test_b.py", "test_ab.py"),
        ("**/", "a a/b", ""),
        ("!a", "!a", "a b"),
        ("#a", "#a", "a"),
        ("[z-a]", "[z-a]", "z"),
        ("*?*?*?*?*?*?x", "", "a" * 300),
    ],
)
def test_what_a_glob_covers(glob, covered, left):
    assert [path for path in f"{covered} {left}".split() if Globs().matches(glob, [path])] == covered.split()


@given(st.text("ab/*?[]{},!^-\\#. (", max_size=12))
def test_any_text_is_a_glob(glob):
    assert Globs().matches(glob, ["a/b"]) in (True, False)
