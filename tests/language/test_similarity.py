import pytest
from hypothesis import given
from hypothesis import strategies as st

from updater.language.similarity import Shortlist, likeness, relation
from updater.language.words import normal

PAIRS = {
    "same": [
        ("Use pnpm.", "use  **pnpm**!"),
        ("Always run the linter.", "Run the linter"),
        ("Never squash.", "Do not squash."),
        ("Don't use lodash.", "Avoid lodash."),
        ("Don't use lodash.", "Stop using lodash."),
        ("No semicolons.", "Never use semicolons."),
        ("We use pnpm.", "Use pnpm."),
        ("Use bun, not node.", "Use bun instead of node."),
        ("Use bun, not node.", "use bun not node"),
        ("Use bun, not node.", "Use bun."),
        ("Keep commits small; never push to main.", "Never push to main."),
        ("Never delete build, use make clean.", "Use make clean."),
        ("Prefers tabs over spaces.", "Prefer tabs to spaces."),
        ("使用 pnpm。", "请使用pnpm"),
        ("Siempre usa pnpm.", "Usa pnpm."),
    ],
    "replaces": [
        ("Always squash.", "Never squash."),
        ("Never squash commits.", "Always squash commits."),
        ("Use semicolons.", "Don't use semicolons."),
        ("Use semicolons.", "No semicolons."),
        ("CI caches the browsers.", "CI does not cache the browsers."),
        ("Lock files are committed.", "Lock files aren't committed."),
        ("Use npm.", "Use pnpm instead of npm."),
        ("Always use npm.", "Use pnpm, not npm."),
        ("We use npm.", "Use pnpm rather than npm."),
        ("Use npm for installs.", "Use pnpm instead of npm for installs."),
        ("Use npm for installs.", "Use pnpm for installs, not npm."),
        ("Use spaces for indentation.", "Use tabs, not spaces, for indentation."),
        ("Use make test.", "Use make verify instead of make test."),
        ("Push to main.", "Push to develop instead of main."),
        ("Use npm.", "Never use npm, use pnpm."),
        ("Never use pnpm.", "Use pnpm instead of npm."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Use bun, not node.", "Use node, not bun."),
        ("Always use jest for tests.", "From now on use vitest instead of jest."),
        ("Use jest, not mocha, for all tests.", "Use vitest for testing, not jest."),
        ("Always use pnpm, never npm.", "Always use yarn, never pnpm."),
        ("Use pnpm, never npm or bun.", "Stop using pnpm, use yarn."),
        ("Use pnpm. Never use npm.", "We switched from pnpm to yarn."),
        ("We use black in this repo.", "Don't use black anymore, use ruff."),
        ("Use npm, not yarn.", "Never use npm."),
        ("Use lodash for deep copies.", "Never use lodash."),
        ("总是使用分号。", "不要使用分号。"),
        ("使用 npm。", "使用 pnpm 而不是 npm。"),
        ("セミコロンを使ってください。", "セミコロンを使わないでください。"),
        ("Siempre usa npm.", "Usa pnpm en vez de npm."),
        ("Luôn dùng npm.", "Đừng dùng npm."),
    ],
    "conflict": [
        ("Always squash; sign every commit.", "Never squash."),
        ("Use npm and commit its lock file.", "Use pnpm instead of npm."),
        ("Use jest for tests.", "Use vitest instead of jest for browser tests."),
        ("Use jest for tests and keep them fast.", "Use vitest instead of jest."),
        ("Use jest, never mock the database.", "Use vitest instead of jest."),
        ("Use jest. Never use snapshots.", "Use vitest instead of jest."),
        ("Use npm in lambda/.", "Use pnpm instead of npm."),
        ("Use npm for the legacy app.", "Use pnpm instead of npm."),
        ("Use tabs for Makefiles.", "Use spaces, not tabs."),
        ("Use pnpm, never npm.", "Use yarn in docs/, never pnpm."),
        ("Validate every request with zod.", "Use valibot instead of zod."),
        ("Use npm.", "Use pnpm instead of npm in web/."),
        ("Use npm.", "Use pnpm for scripts, not npm."),
        ("Always squash.", "Never squash. Except on release branches."),
        ("Use npm.", "Use pnpm."),
        ("Use bun, not node.", "Use node."),
        ("Use tabs.", "Indent with 4 spaces."),
        ("Use single quotes.", "Use double quotes."),
        ("Reply in English.", "Reply in Korean."),
        ("The worker listens on port 7000.", "The worker listens on port 7001."),
        ("The default branch is main.", "The default branch is trunk."),
        ("Fixtures live in tests/data.", "Fixtures live in testdata/."),
        ("Deploy previews on Vercel.", "Previews are deployed to Netlify."),
        ("Errors are reported to Sentry.", "Error reporting goes through Rollbar."),
        ("Lines are at most 80 characters.", "Keep lines under 100 characters."),
        ("Icons are in assets/icons.", "Icons moved to public/svg."),
        ("Source maps are enabled.", "Source maps are disabled in all builds."),
        ("Thumbnails come from imgproxy.", "The browser scales pictures now that imgproxy has been removed."),
        ("Push after each commit.", "Don't push until asked."),
        (
            "When an import row has no matching account in our ledger, skip it.",
            "When an import row has no matching account in our ledger, flag it.",
        ),
    ],
    "near": [
        ("Run the linter before committing.", "Before committing, always run the linter first."),
        ("Never push directly to main.", "Never push to main."),
        ("Use pnpm.", "Use pnpm, not npm."),
        ("提交之前运行全部测试", "提交之前要先运行全部测试"),
    ],
    "distinct": [
        ("Use tabs.", "Use pnpm."),
        ("Use bun, not node.", "We use pnpm in this repo."),
        ("Always run make lint.", "Always run make test."),
        ("Never log passwords.", "Never log tokens."),
        ("Never edit dist/ by hand.", "Never edit vendor/ by hand."),
        ("Use pnpm in web/.", "Use npm in lambda/."),
        ("Use pnpm, not npm.", "Never use npm."),
        ("Use pnpm.", "Never run pnpm install as root."),
        ("Use pnpm.", "Dependabot reports npm advisories."),
        ("Never push to main.", "Rebase on main before pushing."),
        ("`ui` may import from `core`.", "`core` may not import from `ui`."),
        ("Reply in Spanish.", "Write comments in English."),
        ("Commit often.", "Never commit secrets."),
        ("Backend tests use jest.", "Frontend tests use vitest."),
        ("Deploy the site to Netlify.", "Deploy the API to Heroku."),
        ("Keep lines under 100 characters.", "Keep files under 300 lines."),
        ("Shard 1 serves Europe.", "Shard 2 serves Asia."),
        ("Tests live in tests/.", "Test fixtures live in tests/data/."),
        ("", "Use tabs."),
    ],
}
ALL = [(old, new, verdict) for verdict, pairs in PAIRS.items() for old, new in pairs]


@pytest.mark.parametrize(("old", "new", "verdict"), ALL)
def test_relation(old, new, verdict):
    assert relation(old, new) == verdict


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Run `make test`.", "Run `make tests`."),
        ("Use C++.", "Use C#."),
        ("Ignore *.py files.", "Ignore .py files."),
        ("Run git add .", "Run git add"),
        ("Keep coverage > 80.", "Keep coverage < 80."),
        ("Pass --verify.", "Pass --no-verify."),
        ("Deploy when the checks don't fail.", "Don't deploy when the checks fail."),
        ("Deploy when the checks fail.", "Deploy when the checks do not fail."),
        ("Never squash.", "Don't always squash."),
        ("Always squash.", "Don't always squash."),
        ("Run lint before test.", "Run test before lint."),
        ("For scripts, use python.", "Use python."),
        ("Use tabs. Except in YAML.", "Use tabs."),
        ("Always merge.", "In docs/, rebase instead of merging."),
        ("Always squash.", "Never squash release branches."),
        ("不要删除文件", "不要删除文件夹"),
    ],
)
def test_what_is_not_certain_is_neither_merged_nor_replaced(old, new):
    assert relation(old, new) not in ("same", "replaces")


def test_a_run_on_bullet_is_searched_for_conflicts_only_at_its_start():
    filler = "; ".join(f"queue{number} drains first" for number in range(500))
    assert relation(f"Use npm; {filler}", "Use pnpm instead of npm.") == "conflict"
    assert relation(f"{filler}; use npm", "Use pnpm instead of npm.") == "distinct"
    assert relation(f"{filler}; use npm", "Use npm.") == "same"


def test_normal_ignores_only_presentation():
    assert normal("  Use **`pnpm`**,\t_never_ NPM! ") == normal("use pnpm, never npm")
    assert normal("Name it snake_case_name") != normal("Name it snakecasename")
    assert normal("Match src/**/*.ts") != normal("Match src//.ts")


def test_likeness_reads_text_without_spaces():
    assert likeness("提交前运行测试", "提交之前运行测试") > 0.6 > likeness("提交前运行测试", "注释写英文") == 0


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_text_can_be_compared(a, b):
    assert relation(a, a) == "same"
    assert 0 <= likeness(a, b) == likeness(b, a) <= 1
    assert (relation(a, b) == "same") >= (normal(a) == normal(b))


@pytest.fixture(scope="module")
def crowd():
    return [f"Always use helper{number} to run the tests of service{number % 50}." for number in range(1000)]


def test_shortlist_finds_every_related_text_in_a_crowd(crowd):
    for old, new, verdict in ALL[::3]:
        if verdict != "distinct":
            shortlist = Shortlist()
            for key, text in enumerate([*crowd[:500], old, *crowd[500:]]):
                shortlist.add(str(key), text)
            assert "500" in shortlist.near(new), (old, new)


def test_shortlist_puts_the_likeliest_first_and_keeps_to_its_limit(crowd):
    shortlist = Shortlist()
    for key, text in enumerate(crowd):
        shortlist.add(str(key), text)
    found = shortlist.near("Never use helper7 to run the tests of service7.", limit=3)
    assert (found[0], len(found)) == ("7", 3)
    assert shortlist.near("Money is cents.") == []
