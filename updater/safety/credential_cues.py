"""Finds credentials by what introduces them: a setting's name, a header, a flag or a user's name.

A rule is tried only where one of its cues stands, and never inside its own last match, so the time is linear.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from updater.safety import credential_shapes

# Cues are lower case. Each of these starts a word for "password" or for "key".
PASSWORD_CUES = (
    *("pass", "pw", "kennwort", "contrase", "senha", "khau", "khẩu", "пароль", "密码", "密碼", "口令"),
    *("パスワード", "비밀번호", "비번", "암호"),
)
_KEY_CUES = (
    *("key", "token", "secret", "credential", "auth", "clave", "chave", "clé", "schlüssel", "токен", "ключ"),
    *("密钥", "秘钥", "令牌", "トークン", "キー", "토큰", "키"),
)

PASSWORD = r"""(?: pass(?:word|wd|phrase|code|wort|(?<=mot\ de\ pass)e\b) | (?<![a-z])pwd?
    | (?:(?<=[_.-])|(?<=db)|(?<=ssh))pass
    | kennwort | contrase[ñn]a | senha | kh[aẩ]u | пароль | 密[码碼] | 口令 | パスワード | 비밀번호 | 비번 | 암호 )"""
_KEY = f"(?:{'|'.join(_KEY_CUES)})"
# Most keys (cache, primary, sort) are no secret.
_SECRET_KEYS = (
    "api|access|secret|private|client|account|auth|app|master|signing|encryption|license|role|subscription|wifi"
)
_OF_A_SECRET_KEY = "|".join(rf"(?<={word})|(?<={word}[-_\ ])" for word in _SECRET_KEYS.split("|"))
SECRET = rf"(?: token | secret(?:_key_base)? | credentials? | (?:{_OF_A_SECRET_KEY})key )"
_KEY_NAME = rf"(?: {SECRET} | (?<![a-z])auth )"

QUOTES = "\"'`“”‘’「」«»"
_QUOTED = rf"\\?[{QUOTES}] (?P<quoted>(?!\s)[^{QUOTES}\n]{{1,300}}?) \\?[{QUOTES}]"
# Printable ASCII less quotes and the comma, up to the next parameter of a URL or a connection string.
_BARE = r"(?P<bare>(?: (?!&[\w-]{1,30}=|;\w[\w\ ]{0,30}=|</|\\n) [!#-&(-+\--_a-~] )++)"
_VALUE = rf"(?: {_QUOTED} | [{QUOTES}]? {_BARE} )"
_ASSIGN = r"""(?:\\?["'`]\]?|\*\*)? [\ \t]{0,20} (?::\ ?str(?:ing)?\ ?=|:=|=>|[:=：](?![:=])) (?:\*\*)? [\ \t]{0,20}"""
_FEW_WORDS = r"(?:(?:\ [^\s,;:=]{1,40}+(?<![.!?])){0,6}?:?\ |[^ -~]{1,4}\ ?)"
_OPTIONS = r"(?:\ [^\n]{0,120}?)?"

# What says where a secret is, and not what it is.
POINTER = r"""(?xi)
      \$[{(] | \$[a-z_]+$ | (?-i:\$[A-Z_][A-Z\d_]*$) | %[\w(]+[%)]  # a variable
    | (?-i:[A-Z][A-Z\d]*(?:_[A-Z\d]*[A-Z]\d?)+$) | [a-z_-]{1,10}[-_]$  # its name, or a token's prefix alone
    | [<{\[(] | .*(?:\*{3}|x{4}|\.{3}|…|redacted) | (?:your|my|the|some)[-_\ ].*(?:key|token|secret|password|here)$
    | ~?\.{0,2}/(?:[\w.-]+/|[a-z.-]+$) | \.env | \w+:// | [\w.-]+(?:/[\w.-]+)+\.[a-z]{1,5}$  # where it is kept
    | [a-z_][\w.]*[(\[<](?:$|.*[)\]>]$|[a-z_.]+$) | [\w.]*(?:env|config|settings|secrets)\.\w  # code
"""
# In settings and code, these stand for a secret too.
_STAND_IN = rf"""{POINTER}
    | (?:true|false|null|none|nil|undefined|string|str|required|optional|password|passwd|pass|pwd|secret|token|key)$
    | .{{0,2}}$ | (?-i:[a-z]+(?:/[a-z\d_-]+)+$) | [a-z_$]+(?:[?!]?\.[a-z_]+(?:\d?[a-z_]+)?+)++!?$
"""
# Words with digits that come up in talk about passwords and keys.
_TERM = r"""(?xi) (?: argon2\w* | pbkdf2 | sha-?\d+ | md5 | aes-?\d* | base\d\d | utf-?\d+ | [hre]s\d{3} | oauth2?
    | ed25519 | x509 | 2fa | auth0 | 1password | v\d[\d.]*
    | [<>=]*\d{1,3}(?:\+|-\d{1,3}|[smhd]|ms|min|px|bit)? ) (?:-[a-z-]+)? $"""
# "user:secret@host", with no scheme before it. Images and packages are named like that too.
_BEFORE_HOST = r":(?<=\w:)(?<!mailto:)(?<!npm:)([^\s@/\\:\"'`]{3,100})@(?!sha\d|v?\d++(?!(?:\.\d+){3}))[\w(]"
_USER_FLAG = r"(?:-u|--user(?:name)?)[\ =]?[\w\"'$]"
_NO_PORT = r"(?!-|\d{2,5}(?![\w!@#$%^&*]))"
_SAMPLE = 200
_MIN_PASSWORD = 4
_MIN_KEY = 8
# After a bare "key" or "token", shorter values are usually names.
_MIN_LONG_KEY = 16


def _is_literal(value: str) -> bool:
    """Not a variable, a placeholder, a path or a piece of code that stands for the secret."""
    return not re.match(_STAND_IN, value[:_SAMPLE])


def is_password(value: str) -> bool:
    """Unlike a word of the sentence around it."""
    odd = re.search(r"\d|\w[!@#$%^&*+?]+\w|[@#$%^&]$", value[:_SAMPLE])
    return len(value) >= _MIN_PASSWORD and bool(odd) and _is_literal(value) and not re.match(_TERM, value[:_SAMPLE])


def _is_key(value: str) -> bool:
    return len(value) >= _MIN_KEY and " " not in value and (is_password(value) or credential_shapes.is_random(value))


def _is_long_key(value: str) -> bool:
    return len(value) >= _MIN_LONG_KEY and len(re.findall(r"\d+", value[:_SAMPLE])) >= 3 and _is_key(value)


def _is_no_word(value: str) -> bool:
    return _is_literal(value) and not (value.isalpha() and value.islower())


def _is_no_label(value: str) -> bool:
    return _is_literal(value) and not re.search(r"(?i)pass(?:word|wd)(?!\d)", value[:_SAMPLE])


class _Rule(NamedTuple):
    cues: tuple[str, ...]
    pattern: str  # matched from the start of a cue; its last group is the credential
    accepts: Callable[[str], bool] = _is_literal


_RULES = (
    # A key block, to its end line or, if that was cut off, to the end of its encoded lines.
    _Rule(
        ("--",),
        r"""(-----BEGIN[A-Z\ ]{0,30}PRIVATE\ KEY[A-Z\ ]{0,10}-----
            (?: (?:[^-]|-(?!----))*+ -----END[A-Z\ ]{0,50}----- | (?:(?:\s|\\[rn])*+[a-z\d+/=]{16,}+)++ ))""",
        bool,
    ),
    # URLs
    _Rule(("://",), r"://[^\s:/]{0,100}:(?!\d{1,5}[/?,\"'])([^\s/\"'`]{1,200}|[^\s@\"'`]{1,200})@(?=[\w\[${])"),
    _Rule(("://",), r"://([\w-]{16,200})@", _is_key),
    _Rule(("://",), r"://(?:hooks\.slack\.com/\w{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    _Rule(("://",), r"://[^\s:]{1,1000}?[?&](?:sig|signature|x-(?:amz|goog)-signature)=([\w%+/=-]{16,})", _is_key),
    # Headers
    _Rule(("auth",), rf"authorization{_ASSIGN}[\"']?(?:bearer|basic|token|bot)\ ((?a:[\w.~+/=-]{{8,}}))", _is_no_word),
    _Rule(("auth",), rf"authorization{_ASSIGN}{_VALUE}", _is_key),
    _Rule(("bearer",), r"bearer\ ((?a:[\w.~+/=-]{8,}))", _is_key),
    _Rule(
        ("cookie",),
        rf"cookie{_ASSIGN}[\"']?[\w.-]{{1,60}}=([^\s;\"'`]++(?:;\ ?[\w.-]{{1,60}}=[^\s;\"'`]++)*+)",
    ),
    # SQL, and long options
    _Rule(("sqlplus",), r"sqlplus\ (?:-\w\ )?\w{1,60}/([^\s@\"'`]{1,100})"),
    _Rule(("pass", "identified by"), r"(?:identified\ by|(?<=with\ )password)\ '([^'\n]{1,200})'"),
    _Rule(("pass",), rf"(?<=--)pass(?:word|wd|phrase)?\ (?!-|(?:flag|option|argument|[a-z]{{2,4}})\b){_VALUE}"),
    _Rule(_KEY_CUES, rf"(?<=-){_KEY_NAME}\ {_VALUE}", _is_key),
    _Rule(("pass",), rf"(?<=\ )pass:{_VALUE}"),
    # A user's name, and what goes with it.
    _Rule(("user",), rf"user(?:name)?:?\ \S{{1,60}}\ (?:and\ |/\ )?pass\ (?:is\ )?{_VALUE}(?![\ ]\w)"),
    _Rule((" / ",), rf"(?:(?<=admin)|(?<=root))\ /\ (?!user|\S+\ [\w/]){_VALUE}"),
    # In an environment file, in quotes or alone on its line, even a plain word is the secret.
    _Rule(PASSWORD_CUES, rf"{PASSWORD}=(?!=){_VALUE}", _is_no_label),
    _Rule(_KEY_CUES, rf"(?-i:(?=[A-Z]{{3}})){_KEY_NAME}=(?!=)(?!\d{{1,5}}\b){_VALUE}"),
    _Rule(PASSWORD_CUES, rf"{PASSWORD}{_ASSIGN}(?!`){_QUOTED}", _is_no_label),
    _Rule(("pass",), rf"(?<![a-z]\ ){PASSWORD}\ ?[:=]\ ?([a-z-]{{4,100}})\r?(?m:$)"),
    _Rule(("secret",), rf"secret{_ASSIGN}(?!`){_QUOTED}"),
    # Elsewhere, the value must not read as an ordinary word.
    _Rule(
        PASSWORD_CUES,
        rf"(?:{PASSWORD}|\b(?<!test\ )(?<!tests\ )pass(?=\ ?[:=]))(?:{_ASSIGN}|>|\ ){_VALUE}",
        is_password,
    ),
    _Rule(("_pat",), rf"_pat{_ASSIGN}{_VALUE}", _is_key),
    _Rule(_KEY_CUES, rf"{_KEY_NAME}(?:{_ASSIGN}|>){_VALUE}", _is_key),
    _Rule(
        _KEY_CUES, rf"{_KEY}(?:{_ASSIGN}|{_FEW_WORDS})(?=[{QUOTES}]?[\w+/=-]{{16}}(?!\S*[?:]\w)){_VALUE}", _is_long_key
    ),
)
# These are looked for only in a text that has a flag.
_COMMAND_RULES = (
    _Rule((" -u", " --user", "`-u"), r"[\ `](?:-u|--user)[\ =][\"']?[a-z][\w.@-]{0,100}[:%]([^\s\"'`]{4,})"),
    # Any program that is given a user's name is logging in.
    _Rule((" -u", " --user"), rf"\ {_USER_FLAG}[^\n`|;&]{{0,120}}?\ -p[\ =]{_NO_PORT}{_VALUE}"),
    _Rule((" -p",), rf"\ -p[\ =]{_NO_PORT}(?=[^\n`|;&]{{1,120}}?\ {_USER_FLAG}){_VALUE}"),
    _Rule(("mysql", "mariadb"), rf"\w{{5,12}}{_OPTIONS}\ (?-i:-p)(?!\d+:\d){_VALUE}"),
    _Rule(("mongo", "login"), rf"(?:mongo[a-z]{{0,7}}|login){_OPTIONS}\ -p\ (?!-|\d+:\d){_VALUE}"),
    _Rule(("pass",), rf"(?<=ssh)pass\ -p\ ?{_VALUE}"),
    _Rule(("zip ",), rf"zip{_OPTIONS}\ (?-i:-P)\ {_VALUE}"),
    _Rule(("ldap",), rf"ldap\w{{3,8}}{_OPTIONS}\ (?-i:-w)\ {_VALUE}"),
    _Rule(("echo ",), rf"echo\ {_VALUE}\ ?\|[^\n|]{{0,120}}?(?:sudo\ (?-i:-S)|--password-stdin|chpasswd)"),
    _Rule(("redis-cli",), rf"redis-cli{_OPTIONS}\ -a\ {_VALUE}"),
)
CUES = frozenset(cue for rule in _RULES for cue in rule.cues)
_COMMAND_CUES = frozenset(cue for rule in _COMMAND_RULES for cue in rule.cues)


def spans(text: str, lower: str, cues: set[str]) -> Iterator[tuple[int, int]]:
    """`lower` is the text in lower case, and `cues` are those that it holds. Spans come in no order and may overlap."""
    if "@" in text:
        yield from (match.span(1) for match in re.finditer(_BEFORE_HOST, text) if _is_literal(match[1]))
    if (" -" in text or "`-" in text) and re.search("-(?<=[ `]-)-?[a-z]", lower):
        cues = cues.union(filter(lower.__contains__, _COMMAND_CUES))
    for cue in cues:
        for pattern, accepts in _rules_for(cue):
            position = lower.find(cue)
            while position >= 0:
                if match := pattern.match(text, position):
                    start, end = match.span(match.lastindex or 0)
                    value = text[start:end].rstrip(".;:)}\\?" if match.lastgroup == "bare" else "")
                    if value and accepts(value):
                        yield start, start + len(value)
                    # A short value that was refused may itself hold the next cue.
                    position = max(position, end - _SAMPLE)
                position = lower.find(cue, position + 1)


@cache
def _rules_for(cue: str) -> list[tuple[re.Pattern[str], Callable[[str], bool]]]:
    rules = (rule for rule in (*_RULES, *_COMMAND_RULES) if cue in rule.cues)
    return [(re.compile(rule.pattern, re.I | re.X), rule.accepts) for rule in rules]
