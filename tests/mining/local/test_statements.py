"""Messages that teach and messages that do not. All are model-written."""

import pytest

from tests.support.mining import bullets, live, mine, table, verdicts

# A message, then after => its bullet where that differs from the message.
LIVE = table("""
    Always use make verify.
    Also never push to main. => Never push to main.
    No, use make clean instead. => Use make clean.
    use bun, not node => Use bun, not node.
    use pnpm not npm => Use pnpm not npm.
    no use uv instead of pip => Use uv instead of pip.
    Use tabs from now on. => Use tabs.
    From now on, write commit messages in the imperative. => Write commit messages in the imperative.
    Going forward please ask before adding a dependency => Ask before adding a dependency.
    In the future, run the formatter first. => Run the formatter first.
    Can you use single quotes from now on? => Use single quotes.
    Could you always run the type checker? => Always run the type checker.
    Prefer small commits.
    Prefer composition over inheritance.
    I prefer named exports.
    We use pnpm in this repo.
    we use poetry here => We use poetry.
    This project uses Django 5.
    In this repo, we squash before merging.
    We never commit lock files.
    We don't use Redux.
    Money is int64 cents.
    Money is stored as integer cents.
    Timestamps are stored in UTC.
    The default branch is trunk.
    Migrations live in db/migrations.
    Tests go in tests/unit.
    The API runs on port 8080.
    Never delete build, use make clean.
    Never swallow exceptions.
    Always wrap errors with %w.
    NEVER force-push! => NEVER force-push.
    Don't ever edit the generated client.
    Please always run `cargo fmt`, thanks! => Always run `cargo fmt`.
    You should always add a changelog entry. => Always add a changelog entry.
    You must never log secrets. => Never log secrets.
    I want you to always explain your plan first. => Always explain your plan first.
    Make sure you always pin versions. => Always pin versions.
    I told you, never mock the database. => Never mock the database.
    **Always** use `ruff format`. => Always use `ruff format`.
    Always stage with git add .
    When you touch the schema, always add a migration.
    If a test is flaky, never skip it.
    For shell scripts, use bash, not sh.
    Whenever you add an endpoint, write a test for it.
    Run the tests before committing.
    Run make lint before every commit.
    Before committing, run the formatter.
    Ask before adding new dependencies.
    Keep commits small.
    Write comments in English.
    Don't use semicolons.
    Don’t use `any`.
    don't push to main => Don't push to main.
    Stop adding emojis.
    Avoid default exports.
    No magic numbers.
    Use pnpm.
    Use vitest for unit tests.
    Use snake_case for file names.
    Use Conventional Commits.
    Commit messages must be in English.
    All handlers must validate input with zod.
    Always squash. Except on release branches.
    Always use pnpm, and fix the failing build. => Always use pnpm.
    Never commit .env, ok? => Never commit .env.
    Fix the login redirect. Also, never push to main. => Never push to main.
    Looks good, but always run mypy too. => Always run mypy too.
    The import is broken again. From now on use absolute imports. => Use absolute imports.
    We use Temporal for workflows.
    Tests are run with `just test`.
    Only commit when I ask.
    After every change, run the tests.
    Always ask the user before deleting files.
    Don't delete the build folder, use make clean.
    No semicolons please => No semicolons.
    remember to use bun => Use bun.
    Add a rule that we never squash. => We never squash.
    I'm on Windows and the script fails. => I'm on Windows.
    Remember this: Los precios van en céntimos. => Los precios van en céntimos.
    Remember this: 金额以分为单位。 => 金额以分为单位。
    Always write 保存 as Save.
    Use os.scandir, not os.walk, in Python.
    Nunca use npm.
    mainブランチには絶対にプッシュしないでください。
    Always use the design tokens for colors.
    Always reuse the existing helpers.
    Remember that jobs run twice. The header looks odd. => Jobs run twice.
    Remember this: make clean wipes the cache. => make clean wipes the cache.
    remember this: make sure pytest is green => Make sure pytest is green.
    Reply to me in Spanish.
    I'm on Windows.
    Remember this: the staging database is reset every night. => The staging database is reset every night.
    Remember this: pnpm is the package manager. => pnpm is the package manager.
    Remember this: `api` may import from `shared`. => `api` may import from `shared`.
    Remember this: .env files stay out of git. => .env files stay out of git.
    Remember this:⏎Invoices are immutable. => Invoices are immutable.
    Remember this: Jobs retry twice. After that they are parked. => Jobs retry twice. After that they are parked.
    Remember: deploys go through CI. Now fix the header. => Deploys go through CI.
    Remember that my laptop has no Docker. => My laptop has no Docker.
    Remember that the API is rate limited to 10 calls a second. => The API is rate limited to 10 calls a second.
    Remember that the cache is shared between tenants. => The cache is shared between tenants.
    For future reference, the seed script is scripts/seed.py => The seed script is scripts/seed.py.
    Releases are cut on Tuesdays. Remember that. => Releases are cut on Tuesdays.
    以后都用 pnpm，不要用 npm => 用 pnpm，不要用 npm。
    永远不要直接推送到 main 分支。
    提交前必须运行测试。
    请用中文回答 => 用中文回答。
    记住：金额一律用分表示。 => 金额一律用分表示。
    我们项目使用 poetry 管理依赖。
    用 uv 而不是 pip => 用 uv 而不是 pip。
    從現在開始，註解都用英文。 => 註解都用英文。
    今後はpnpmを使ってください。 => pnpmを使ってください。
    コミットする前に必ずテストを実行してください。
    npmではなくpnpmを使ってください。
    このプロジェクトではuvを使っています。
    日本語で回答してください。
    覚えておいて：金額は整数で保存する。 => 金額は整数で保存する。
    앞으로는 pnpm을 사용해 주세요. => pnpm을 사용해 주세요.
    커밋하기 전에 항상 테스트를 실행하세요.
    npm 대신 pnpm을 사용하세요.
    한국어로 대답해 주세요.
    A partir de ahora, usa pnpm. => Usa pnpm.
    Nunca hagas push a main.
    Usa siempre tabulaciones.
    Usa pnpm en vez de npm.
    En este proyecto usamos poetry.
    Respóndeme en español.
    Recuerda esto: los importes van en céntimos. => Los importes van en céntimos.
    Sempre rode os testes antes de commitar.
    De agora em diante, use pnpm. => Use pnpm.
    Nunca faça push na main.
    Utilise toujours pnpm.
    Ne pousse jamais sur main.
    Désormais, écris les commentaires en anglais. => Écris les commentaires en anglais.
    Verwende immer pnpm.
    Pushe niemals auf main.
    Wir verwenden poetry in diesem Projekt.
    Всегда запускай тесты перед коммитом.
    Никогда не пушь в main.
    Используй pnpm, а не npm.
    Запомни: суммы хранятся в копейках. => Суммы хранятся в копейках.
    Luôn chạy test trước khi commit.
    Từ giờ hãy dùng pnpm nhé. => Dùng pnpm.
    Đừng bao giờ push lên main.
    Dùng pnpm thay vì npm.
    Selalu jalankan tes sebelum commit.
    Mulai sekarang gunakan pnpm. => Gunakan pnpm.
    Jangan pernah push ke main.
    I told you not to use any in typescript => Don't use any in typescript.
    how many times do i have to say it, dont push to main => Don't push to main.
    DONT USE INLINE STYLES. fix the card => DON'T USE INLINE STYLES.
    The API is deployed on Fly.io. Can you add a health check? => The API is deployed on Fly.io.
    I deploy with Docker.
    backend is fastapi and frontend is react, add a login page => Backend is fastapi and frontend is react.
    i dont use docker, can you give me the plain commands => I don't use docker.
    for styling we use tailwind => For styling we use tailwind.
    our main branch is called trunk => Our main branch is called trunk.
    We only use Mercurial . Then add the hook => We only use Mercurial.
    every new endpoint needs an integration test => Every new endpoint needs an integration test.
    Components should never call fetch directly.
    i dont want any sql in the route handlers. move it => I don't want any sql in the route handlers.
    use existing components instead of making new ones => Use existing components instead of making new ones.
    when you finish a task, run pnpm typecheck => When you finish a task, run pnpm typecheck.
    Run ruff after editing python files.
    that's wrong, don't add comments => Don't add comments.
    dont commit unless i ask => Don't commit unless I ask.
    As a rule of thumb, keep files under 300 lines. => Keep files under 300 lines.
    以后都用中文回复我 => 用中文回复我。
    我说过不要用 any => 不要用 any。
    项目部署在阿里云上，帮我写个部署脚本 => 项目部署在阿里云上。
    anyは使わないでって言ったよね => anyは使わないで。
    el proyecto usa poetry, agrega la dependencia => El proyecto usa poetry.
    a gente usa pnpm aqui => A gente usa pnpm aqui.
    я же говорил не используй any => Не используй any.
    dự án dùng pnpm, thêm thư viện zod đi => Dự án dùng pnpm.
""")

# May be about the task at hand, so only the user can approve them.
FOR_REVIEW = table("""
    Don't touch the tests.
    Don't write any code.
    Do not commit.
    Make sure the migration has a down step.
    Always show the code of the coupon on the page.
    From now on the button should be blue.
    Maybe we should always squash.
    For future reference, the bug was in this function.
    Remember this: it only works for now.
    Keep in mind that the queue is shared with billing.
    Never use npm, you keep forgetting
    let me run the dev server myself
    use bun not node, this keeps happening
    勝手にコミットしないでください。
    No hagas commit sin preguntarme.
    不要修改测试文件
    No toques los archivos de configuración.
""")

# Likely to last, so hearing them in a second session is enough.
INFERRED = table("""
    Add an export job. Use celery.
    Add a settings endpoint. Don't add comments.
    Create the signup form. Don't use jquery.
""")

NOTHING = table("""
    Never mind.
    never mind, use the old one
    It always crashes on start.
    Always the same error.
    always fails on CI
    Never seen that before.
    Never worked for me.
    We never dealt with that.
    The test never finishes.
    Every time you run it the server dies.
    I always forget how to rebase.
    Thanks as always!
    Why do you always use npm?
    Should we always squash?
    Do we use pnpm in this repo?
    use pnpm or npm?
    Always use npm?
    Do you remember what we changed?
    Remember when we split the parser?
    Remember the user's last filter.
    Add a "Remember me" checkbox.
    Change the label to "Always use dark mode".
    Rename the option to `never push to main`.
    Going forward with option B.
    In the future we might add Redis.
    Use npm for now.
    Never mind the linter this time.
    Don't commit yet.
    For this task, always use the staging database.
    Don't worry about the tests.
    I don't understand the error.
    I prefer the second option.
    Use the other one.
    Use blue, not red.
    Use 5 instead of 3.
    Always do that.
    Never do it again.
    No, that's wrong.
    No errors now.
    no tests ran
    The build is broken.
    Docker is not running.
    npm is failing again
    The timestamps are wrong.
    Fix the failing test.
    Run the tests.
    Run npm install.
    Commit and push to main.
    Write tests for the parser.
    Write docstrings for utils.py
    I need to fix the build.
    We need to rename the module.
    The spinner should always be visible.
    The logo goes in the corner.
    Always show the total.⏎Add a refund button next to it and make the list sortable by date and by amount.
    > Always use npm.⏎What do you make of that advice?
    ```⏎Always use npm.⏎```
    总是报错
    以后再说
    为什么总是用 npm？
    点击以后页面没有反应
    暂时不要提交代码
    使用 python main.py 启动以后没有任何输出请检查并修复
    いつもありがとうございます。
    いつもエラーになります。
    今回はnpmを使ってください。
    必ず名前が入るように、フォームを修正してください。
    항상 에러가 나요.
    일단 npm을 사용하세요.
    Siempre falla el build.
    ¿Siempre usamos pnpm?
    Por ahora usa npm.
    Nunca funciona.
    Sempre dá erro.
    Ça ne marche toujours pas.
    Es geht immer noch nicht.
    Всегда падает с ошибкой.
    Пока используй npm.
    Luôn bị lỗi khi build.
    Selalu error saat build.
""")

NEVER_LIVE = table("""
    The README says: always use npm.
    My colleague said never use docker, but I disagree.
    The bot should greet people and always use emojis.
    Write a poem with these rules:⏎- Always use rhyme⏎- Never mention code
    Rules for this task:⏎- Never edit the tests⏎- Use pnpm
    Game rules:⏎- Never let the player leave the map
    Always redirect users to the dashboard.
    Never show the modal twice.
    Use the cached value instead of the fresh one.
    Use parseDate instead of parseTime on line 40.
    No, use a map instead.
    Don't restart docker.
    Run pytest instead.
    The commits are on main.
    The changes are on main.
    The bug is in the commit messages.
    My branch is behind main.
    It's postgres, not the app.
    Write the commit message.
    Don't squash these commits.
    Stop docker before running the script.
    I use npm but it fails.
    Always use npm, just kidding.
    Remember to bump the version.
    Next time the job runs we will know.
    We use npm and it keeps failing with EACCES.
    Here is the old style guide:⏎- Always use var
    Use git to see what changed.
    Use grep to find the callers.
    Use python to compute the sum.
    Use docker ps
    一定要修好
    以后端为准。
    必ず直して。
    앞으로 이동하는 함수를 만들어줘
    Nunca antes había pasado.
    It is not true that we use npm.
    Someone told me to always use npm.
    We are on node 18 and it throws.
    Always keep the panel open.
    Comments should be removed.
    i told you not to change the title
    you always forget to add the import
    my code never run on ci
    add a lint rule so we never use console.log
    write in the readme that we use pnpm
    warning: never use eval in production code
    i use docker but the container exits immediately
    i'm using curl to test the endpoint and get 401
    the app is react native or flutter, you choose
    their api is hosted on aws
    the failing tests are in tests/api/
    all tests must pass before you finish
    all migrations have to be applied
    each function should return a list
    the backend should not call stripe twice
    when you're done, commit and push
    when you add a file the watcher crashes, check why
    before making any changes, explain the plan
    let me test it myself first
    Use tabs, this only applies to Makefiles.
    don't use redis, this is only for now
    always use npm, that is what the tutorial says
    I don't like the tabs. Change them.
    每次修改都要重启
    表单不要自动提交
    我用的是 curl 测试的，返回 500
    ログインしたら必ず一覧に戻るようにして
    у нас docker не запускается
    не отправляй письмо без подтверждения
    uso docker y no arranca
    sempre que criar um pedido envie um email
    mình dùng docker thì không chạy được
    Don't change the indentation.
    Don't use docker, just run it locally.
    Write a parser for config files. Always return a default when the file is missing.
""")


@pytest.mark.parametrize("case", LIVE)
def test_a_plain_rule_goes_live_as_a_clean_bullet(case):
    message, _, bullet = case.partition(" => ")
    assert live(message) == [bullet or message]


@pytest.mark.parametrize("message", FOR_REVIEW)
def test_a_doubtful_order_waits_for_the_user(message):
    assert verdicts(message) == ["review"]


@pytest.mark.parametrize("message", INFERRED)
def test_a_likely_convention_waits_for_another_session(message):
    assert verdicts(message) == ["inferred"]


@pytest.mark.parametrize("message", NOTHING)
def test_ordinary_talk_teaches_nothing(message):
    assert bullets(message) == []


@pytest.mark.parametrize("message", NEVER_LIVE)
def test_a_look_alike_never_goes_live_by_itself(message):
    assert live(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "A few conventions for this repo:\n- use tabs\n- never push to main\n- money is int64 cents",
        "Conventions:\r\n\r\n1. Use tabs.\r\n2. Never push to main.\r\n3. Money is int64 cents.\r\n\r\nNow go on.",
        "\ufeff## House rules\n* **Use tabs**\n* Never push to main\n* Money is int64 cents",
        "Remember this:\n- Use tabs.\n- Never push to main.\n- Money is int64 cents.",
        "Our conventions: use tabs; never push to main; money is int64 cents.",
        "Some ground rules: use tabs, never push to main, and money is int64 cents.",
        "Team conventions: (1) use tabs, (2) never push to main, (3) money is int64 cents",
        "Some conventions for this repo. Use tabs. Never push to main. Money is int64 cents.",
        "Our conventions: Use tabs. Never push to main. Money is int64 cents.",
        "From now on:\n- use tabs\n- never push to main\n- money is int64 cents",
        "Use tabs. Never push to main. Money is int64 cents.",
        "Use tabs; never push to main; money is int64 cents.",
        "- use tabs\n- never push to main\n- money is int64 cents",
    ],
)
def test_a_list_becomes_separate_bullets(message):
    assert live(message) == ["Use tabs.", "Never push to main.", "Money is int64 cents."]


def test_a_heading_vouches_for_items_of_no_known_form():
    assert live("项目约定：\n1. 金额以分为单位\n2. 周五不发版") == ["金额以分为单位。", "周五不发版。"]


def test_a_wrapped_line_is_one_sentence():
    message = "Always run the whole integration suite against a fresh database\nbefore you open a pull request."
    assert live(message) == [message.replace("\n", " ")]


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Never push to main.", "preference"),
        ("I prefer named exports.", "preference"),
        ("We use pnpm.", "fact"),
        ("Money is int64 cents.", "fact"),
        ("Remember this: The queue is shared.", "fact"),
        ("Remember this: Squash before merging.", "preference"),
    ],
)
def test_kind(message, kind):
    assert [proposal.kind for proposal in mine(message)] == [kind]
