import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from updater.safety.redaction import PLACEHOLDER, find, redact

BASE62 = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits


def made_up(length, alphabet=BASE62, seed=0):
    """Values are assembled here so that no secret scanner trips on this file."""
    return "".join(random.Random(f"{length}/{seed}").choices(alphabet, k=length))


TOKENS = {
    "anthropic": "sk-ant-api03-" + made_up(90),
    "openai": "sk-proj-" + made_up(60),
    "openrouter": "sk-or-v1-" + made_up(64, HEX),
    "stripe": "sk_live_" + made_up(24),
    "stripe webhook": "whsec_" + made_up(32, HEX),
    "github": "ghp_" + made_up(36),
    "github fine-grained": "github_pat_" + made_up(22) + "_" + made_up(59),
    "gitlab": "glpat-" + made_up(20),
    "slack": "xoxb-" + made_up(12, string.digits) + "-" + made_up(24),
    "aws id": "AKIA" + made_up(16, UPPER),
    "aws secret": made_up(18) + "/" + made_up(10) + "+" + made_up(11),
    "google": "AIza" + made_up(35),
    "google oauth": "ya29." + made_up(80),
    "hugging face": "hf_" + made_up(34, string.ascii_letters),
    "groq": "gsk_" + made_up(52),
    "npm": "npm_" + made_up(36),
    "pypi": "pypi-" + made_up(80),
    "docker": "dckr_pat_" + made_up(27),
    "digitalocean": "dop_v1_" + made_up(64, HEX),
    "shopify": "shpat_" + made_up(32, HEX),
    "sendgrid": "SG." + made_up(22) + "." + made_up(43),
    "twilio": "SK" + made_up(32, HEX),
    "mailgun": "key-" + made_up(32, HEX),
    "mailchimp": made_up(32, HEX) + "-us14",
    "databricks": "dapi" + made_up(32, HEX),
    "supabase": "sbp_" + made_up(40, HEX),
    "linear": "lin_api_" + made_up(40),
    "vault": "hvs." + made_up(24),
    "age": "AGE-SECRET-KEY-" + made_up(59, UPPER),
    "telegram": made_up(10, string.digits) + ":AA" + made_up(33),
    "discord": "M" + made_up(23) + "." + made_up(6) + "." + made_up(38),
    "jwt": "eyJ" + made_up(17) + ".eyJ" + made_up(40) + "." + made_up(43),
    "unknown": made_up(40),
    "unknown base 64": made_up(42) + "==",
    "unknown base 36": made_up(40, string.ascii_lowercase + string.digits),
}


@pytest.mark.parametrize("kind", TOKENS)
@pytest.mark.parametrize("sentence", ["{}", "try {} next", "use `{}`.", "(it was {}.)", "用{}试试", "İİ\r\n{}\r\n"])
def test_a_token_goes_whole_wherever_it_stands(kind, sentence):
    assert redact(sentence.format(TOKENS[kind])) == sentence.format(PLACEHOLDER)


def test_nearly_all_random_tokens_are_caught():
    caught = sum(redact(made_up(32, seed=seed)) == PLACEHOLDER for seed in range(1000))
    assert caught >= 950


@pytest.mark.parametrize(
    "sentence",
    [
        "the password is {}.",
        "My password for the staging box is {}, so use that",
        "İ changed the password to {}",
        "log in as admin with password {}",
        "the password is `{}`",
        "**Password:** {}",
        "user: ops pass: {}",
        "la contraseña es {}",
        "a senha do banco é {}",
        "le mot de passe est {}",
        "das Passwort lautet {}",
        "пароль от базы: {}",
        "mật khẩu là {}",
        "数据库密码是{}，别外传",
        "パスワードは{}。",
        "비밀번호는 {}",
        "postgres://app:{}@db.example.com:5432/app",
        "redis://:{}@cache",
        "smtp://me@example.com:{}@mail.example.com",
        "Server=db;Password={};Database=app",
        "https://example.com/?token={}&page=2",
        '{{"password": "{}"}}',
        '{{\\"apiKey\\": \\"{}\\"}}',
        "client_secret: {}",
        "<password>{}</password>",
        "export SERVICE_TOKEN={}",
        "deploy --api-key {} --fast",
        "curl -s -u admin:{} https://example.com",
        "mysql -u root -p{} app",
        "docker login -u ci -p {}",
        "redis-cli -h cache -a {}",
        "Cookie: sid={}",
        "my api key is {}",
    ],
)
@pytest.mark.parametrize("value", ["walrus42", "Tr1cky!pass", "p@ss-w0rd#9"])
def test_a_value_is_known_by_what_introduces_it(sentence, value):
    assert redact(sentence.format(value)) == sentence.format(PLACEHOLDER)


@pytest.mark.parametrize(
    "sentence",
    [
        "DB_PASSWORD={}",
        "PGPASSWORD={} psql",
        "JWT_SECRET={}",
        "db:\r\n  password: {}\r\n  port: 5432",
        'the password is "{}"',
        "the password is {}",
        "my wifi password is {}, so remember it",
        "login --password {}",
        "sshpass -p {} ssh box",
        "CREATE USER app WITH PASSWORD '{}';",
    ],
)
def test_a_plain_word_can_be_the_password(sentence):
    assert redact(sentence.format("marmalade")) == sentence.format(PLACEHOLDER)


@pytest.mark.parametrize(
    "sentence",
    [
        "Authorization: Bearer {}",
        "-H 'Authorization: Basic {}'",
        "X-Api-Key: {}",
        "the key for the weather service is {}",
        "MAPS_KEY={}",
        "GITHUB_PAT={}",
        "https://{}@example.com/repo.git",
        "https://example.com/blob?sv=1&sig={}",
        "https://hooks.slack.com/services/{}",
    ],
)
def test_hex_is_a_secret_when_it_is_called_one(sentence):
    assert redact(sentence.format(made_up(40, HEX))) == sentence.format(PLACEHOLDER)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize("cut_off", [False, True])
def test_a_key_block_goes_whole(newline, cut_off):
    label = "RSA PRIVATE" + " KEY-----"
    lines = [f"-----BEGIN {label}", made_up(64), made_up(64, seed=1), *([] if cut_off else [f"-----END {label}"])]
    assert redact(f"here: {newline.join(lines)} and use tabs") == f"here: {PLACEHOLDER} and use tabs"


@pytest.mark.parametrize(
    "text",
    [
        "the token is stored in localStorage",
        "password is hashed with bcrypt",
        "The password is hashed.",
        "If the password is wrong, show an error",
        "the password is optional",
        "The password hash is argon2id and the token is base64-encoded.",
        "Minimum password length is 12.",
        "The password reset link lifetime is 30min",
        "The password is in 1Password",
        "The password field is `user_pw`",
        "API_KEY=$API_KEY",
        "DB_PASSWORD=${DB_PASSWORD} TOKEN=$(gh auth token) SECRET=<secret> API_KEY=your-key-here",
        "token: ${{ secrets.NPM_TOKEN }}",
        'password = os.environ["DB_PASSWORD"]',
        "connect(password=password, api_key=settings.api_key)",
        "apiKey: process.env.S3_API_KEY",
        "password: string",
        "MAX_TOKENS=4096 and cache_key = 'user:1234'",
        "The S3 key is uploads/2024/01/15/report",
        "postgres://user:password@localhost:5432/app and http://localhost:3000/@vite/client",
        "Send Authorization: Bearer <token>; bearer authentication is required",
        "Use the --password flag, and docker login --password-stdin",
        "all tests pass: 1234 of them",
        "PWD=/srv/app/current",
        "revert 3f786850e387550fdab836ed7e6dc881de23001b",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "sha256:" + made_up(64, HEX),
        "AbstractSingletonProxyFactoryBean useGetV2UserByIdQueryOptions convertUtf8ToBase64UrlSafe",
        "src/components/OAuth2/GitHubSignInButtonV2.tsx and db/20240115093000_AddS3KeyToUsers.rb",
        "sk-learn-pipeline-helpers and hf_hub_download_with_retry",
        "src/pages/home/index.tsx, https://example.com/home/news and GET /Users/{id}",
        "/home/runner/work and /Users/Shared/cache",
        "日本語のコメント 👩‍💻",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see /home/ana/code/app.", "see ~/code/app."),
        ("in /Users/ana.b.", "in ~."),
        ("PATH=/bin:/home/ana/bin", "PATH=/bin:~/bin"),
        (r"C:\Users\Ana Maria\code", r"~\code"),
        (r'"c:\\users\\ana\\code"', r'"~\\code"'),
        (r"C:\Users\ana has src\app", r"~ has src\app"),
        ("/mnt/c/Users/ana/code", "~/code"),
        ("file:///Users/josé/a", "file://~/a"),
        ("在/home/ana里面运行", "在~里面运行"),
        ("/home/ana/.claude/projects/-home-ana-code/", "~/.claude/projects/~-code/"),
    ],
)
def test_home_folders_become_a_tilde(text, expected):
    assert redact(text) == expected


def test_the_real_home_is_found_wherever_it_is(monkeypatch):
    monkeypatch.setenv("HOME", "/srv/people/ana")
    assert redact("/srv/people/ana/x /srv/people/anabel") == "~/x /srv/people/anabel"
    monkeypatch.setenv("HOME", "/")
    assert redact("/etc/hosts") == "/etc/hosts"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a<private>x\ny</private>b", "ab"),
        ("a<PRIVATE why='x'>x</Private >b<private>y</private>c", "abc"),
        ("a<private>x<private>y</private>z</private>b", "ab"),
        ("a<private>never closed", "a"),
        ("a<pri\0vate>x", "a"),
        ("a<pri<private>x</private>vate>y", "a"),
        ("a\ud800b", "a?b"),
    ],
)
def test_private_blocks_and_unstorable_characters_go(text, expected):
    assert redact(text) == expected


def test_findings_are_ordered_and_do_not_overlap():
    text = f"/home/ana {TOKENS['github']} <private>{TOKENS['npm']}</private>"
    found = [(kind, text[start:end]) for kind, start, end in find(text)]
    assert found == [("home", "/home/ana"), ("secret", TOKENS["github"]), ("private", text[text.index("<") :])]


PIECES = ["<private>", "</private>", "password", " is ", "=", '"', "/home/", "ana", " ", "\n", "://", ":", "@", "x9y8"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, TOKENS["jwt"], PLACEHOLDER]) | st.text(max_size=3)).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
    assert find(once) == []
