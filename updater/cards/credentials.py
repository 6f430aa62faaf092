"""Finds credentials by their shape, by the name that they are given, or by looking random.

Every repeat is bounded or can start only where a run of its characters starts, so the time is linear.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

_compiled = cache(re.compile)

# Prefixes that issuers put on their tokens. The rest must hold a digit or a capital, unlike "sk-learn-pipeline-helper".
_PREFIXES = r"""
    sk- [sr]k_(?:live|test)_ sk_ whsec_ gh[pousr]_ github_pat_ gl(?:pat|rt|dt|ptt|cbt)- glsa_ glc_ xox[a-z][-.] xapp-
    AIza ya29\. GOCSPX- 1//0 hf_ r8_ gsk_ xai- pplx- nvapi- tvly- fw_ pcsk_ lsv2_ pypi- rubygems_ dckr_pat_ do[opr]_v1_
    shp(?:at|ca|pa|ss)_ sq0(?:atp|csp)- SG\. xkeysib- lin_api_ ntn_ sbp_ sb_secret_ pscale_[a-z]+_ nfp_ fo1_ hv[sbr]\.
    dp\.(?:pt|st|sa|ct)\. sntry[su]_ PMAK- NRAK- ATATT figd_ pul- tskey- AGE-SECRET-KEY-
""".split()  # noqa: SIM905
_ISSUED = rf"""(?x) (?<![A-Za-z0-9_-]) (?:
      (?:{"|".join(_PREFIXES)}) (?=[\w.-]{{0,60}}?[A-Z0-9]) [\w+-]{{16,}}+ (?:\.[\w-]{{8,}}+)*+ =*
    | (?:AKIA|ASIA|ABIA|ACCA) [A-Z0-9]{{16}} \b
    | npm_ [A-Za-z0-9]{{30,}}+
    | (?:SK|dapi|key-) [0-9a-f]{{32}} \b
    | [0-9a-f]{{32}} -us\d\d? \b
    | eyJ [\w-]{{8,}}+ (?:\.[\w-]*+){{1,3}} \.? [\w-]*+ (?<!\.)
    | (?:bot)? \d{{8,10}} :AA [\w-]{{30,}}+
    | [MNO][\w-]{{23,27}} \. [\w-]{{6}} \. (?=[\w-]{{0,40}}?\d) [\w-]{{27,}}+
)"""
_LONG_RUN = r"(?a)[\w+/-]{18,}+={0,2}"
# Random base 62 changes between capitals, small letters and digits at 6 places in 10; camelCase at about 2.
_MIN_RANDOM_LENGTH = 20
_MIN_CHURN = 0.36
_MAX_WORD_SHARE = 0.55
_WORD = r"[A-Z]?(?=[a-z]{0,3}[aeiouy])[a-z]{3,}|(?<=[A-Z])[a-z]{2}(?=[A-Z][a-z]{3})"
_DIGEST_OR_ID = r"(?:sha\d+-|(?:toolu|msg|req|call|chatcmpl|resp|price|prod|cus|pi|dpl|prj)[_-])"

_PASSWORD_WORDS = (
    """
    password passwd passphrase passcode passwort kennwort contraseña contrasena senha wachtwoord hasło şifre
    пароль 密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호
""".split()
    + ["mot de passe", "mật khẩu", "mat khau"]
)  # noqa: SIM905
_KEY_WORDS = """
    token secret key credential clave chave clé schlüssel токен ключ 密钥 秘钥 令牌 トークン キー 토큰
""".split()  # noqa: SIM905
_PASSWORD = "(?:" + "|".join(_PASSWORD_WORDS) + ")"
_KEY = "(?:" + "|".join(_KEY_WORDS) + ")"
_PASSWORD_NAME = rf"(?:{_PASSWORD}|(?<![a-z])(?:pwd|pw)|[_-]pass|(?<![a-z])(?:db|pg|ssh)pass)"
_KEY_NAME = r"""(?:token|secret|credentials?|(?<![a-z])(?:auth|salt)|_pat|secret_key_base
    |(?:api|access|secret|private|client|account|auth|app|master|signing|encryption|license|role|subscription)
     [-_\ ]?key)"""
_QUOTES = "\"'`“”‘’「」«»"
_BARE = r"[!#-&(-+\--_a-~]"  # printable ASCII less quotes and the comma
_VALUE = rf"""(?: \\?[{_QUOTES}] (?P<quoted>[^{_QUOTES}\n]{{1,300}}?) \\?[{_QUOTES}]
    | [{_QUOTES}]? (?P<bare>(?:(?!&\w{{1,30}}=|;\w[\w\ ]{{0,30}}=|</){_BARE})++) )"""
_ASSIGN = (
    r"""(?:\\?["'`]\]?|\*\*)? [\ \t]{0,20} (?::\ ?(?:str|string)\ ?=|:=|=>|[:=：](?![:=])) (?:\*\*)? [\ \t]{0,20}"""
)
_IS = r"""(?: \ (?:is|was|to|as|be|es|era|é|est|ist|lautet|è|là|la|это|-|—)(?:\ (?:now|still|just|set\ to))?:?\s | :\s?
    | \ ?(?:就?是|设置?为|改为|改成|为|為|は|를|은|는)[:：、]?\ ? )"""
_OF_WHAT = r"(?:\ [^\s,;:=]{1,40}(?<![.!?])){0,5}?"

_REFERENCE = r"""(?xi) \$[{(] | \$[a-z_]+$ | (?-i:\$[A-Z_][A-Z\d_]*$) | [<{\[(] | %[\w(]+[%)] | ~?\.{0,2}/[\w.-]+(?:/|$) | \w+://
    | .*(?:\*{3}|x{4}|\.{3}|…|\[redacted) | (?:your|my|the|some)[-_\ ].*(?:key|token|secret|password|here)$
    | [a-z_][\w.]*[(\[<](?:$|.*[)\]>]$) | [a-z_$]+(?:[?!]?\.[a-z_]\w*)+$ | [\w.-]+(?:/[\w.-]+)+\.[a-z]{1,5}$
    | (?-i:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$) | (?:true|false|null|none|nil|undefined|string|str|required|optional)$
    | (?:password|passwd|pass|pwd|secret|token|key)$"""
_TERM = r"""(?xi) (?:argon2\w*|pbkdf2|sha-?\d+|md5|aes-?\d*|base\d\d|utf-?\d+|[hre]s\d{3}|oauth2?|ed25519|x509|2fa|1password
    |[sb]crypt|\d{1,3}\+?|\d+-\d+)(?:-[a-z-]+)?$"""


def _is_literal(value: str) -> bool:
    """Not a variable, a placeholder, a path or a piece of code that stands for the secret."""
    return not _compiled(_REFERENCE).match(value[:200])


def _is_password(value: str) -> bool:
    """Unlike a word of the sentence around it."""
    unlike_a_word = _compiled(r"\d|\w[!@#$%^&*+?]+\w|[!@#$%^&*]$").search(value[:200])
    return len(value) >= 4 and bool(unlike_a_word) and _is_literal(value) and not _compiled(_TERM).match(value)


def _is_key(value: str) -> bool:
    return len(value) >= 8 and " " not in value and (_is_password(value) or _is_random(value))


def _is_long_key(value: str) -> bool:
    return len(value) >= 16 and sum(map(str.isdigit, value)) >= 3 and _is_key(value)


def _is_random(run: str) -> bool:
    letters = [char for char in run[:200] if char.isalnum()]
    if len(letters) < _MIN_RANDOM_LENGTH or _compiled(r"(?i)[\da-f-]+$").match(run):
        return False
    classes = [char.isupper() + 2 * char.isdigit() for char in letters]
    if 0 not in classes or 1 not in classes:
        # One case and no separators: base 32 or base 36.
        return run.isalnum() and len(run) >= 32 and sum(a != b for a, b in pairwise(classes)) >= 8
    in_words = sum(map(len, _compiled(_WORD + r"|[\da-f]{7,}|[\dA-F]{4,}|\d{3,}").findall(run[:200])))
    churn = sum(a != b for a, b in pairwise(classes))
    return churn >= _MIN_CHURN * len(letters) and in_words <= _MAX_WORD_SHARE * len(letters)


class _Rule(NamedTuple):
    cues: tuple[str, ...]  # the pattern runs only if the lower-case text holds one of these
    pattern: str  # its last group is the credential
    accepts: Callable[[str], bool] = _is_literal


def _verbose(pattern: str) -> str:
    """Case-blind and verbose, with the spaces inside the listed words kept."""
    for word in _PASSWORD_WORDS:
        pattern = pattern.replace(word, word.replace(" ", r"\ ")) if " " in word else pattern
    return "(?xi)" + pattern


_PASSWORD_CUES = ("pass", "pw", *(word for word in _PASSWORD_WORDS if "pass" not in word))
_KEY_CUES = (*_KEY_WORDS, "auth", "salt", "_pat")
_RULES = (
    # To the end line or, if that was cut off, to the end of the encoded lines.
    _Rule(
        ("private key",),
        r"""(-----BEGIN[A-Z\ ]{0,30}PRIVATE\ KEY[A-Z\ ]{0,10}-----
            (?: (?:[^-]|-(?!----))*+ -----END[A-Z\ ]{0,50}----- | (?:(?:\s|\\[rn])*+[a-z\d+/=]{16,}+)++ ))""",
        bool,
    ),
    _Rule(("://",), r"://[^\s:/@]{0,100}:(?!\d{1,5}(?:[/?,\"']))([^\s/]{1,200}|[^\s@]{1,200})@(?=[\w\[${])"),
    _Rule(("://",), r"://([\w-]{16,200})@", _is_key),
    _Rule(("hooks",), r"(?:hooks\.slack\.com/\w{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})", bool),
    _Rule(("sig", "key="), r"[?&](?:sig|signature|x-(?:amz|goog)-signature|key)=([\w%+/=-]{16,})", _is_key),
    _Rule(
        ("authorization",),
        rf"authorization{_ASSIGN}[\"']?(?:bearer|basic|token|bot|apikey)\ ((?a:[\w.~+/=-]{{8,}}))",
        lambda value: _is_literal(value) and not (value.isalpha() and value.islower()),
    ),
    _Rule(("bearer",), r"bearer\ ((?a:[\w.~+/=-]{8,}))", _is_key),
    _Rule(
        ("cookie",),
        rf"cookie{_ASSIGN}[\"']?([\w.-]{{1,60}}=[^\s;\"'`]{{1,4096}}+(?:;\ ?[\w.-]{{1,60}}=[^\s;\"'`]++)*+)",
        lambda value: _is_literal(value.partition("=")[2]),
    ),
    _Rule(("curl",), r"\s(?:-u|--user)[\ =][\"']?[\w.@-]{1,100}:([^\s\"'`]{4,})"),
    _Rule(("mysql", "mariadb"), rf"(?:mysql|mariadb)[^\n]{{0,120}}?\ (?-i:-p)(?!\d+:\d){_VALUE}"),
    _Rule(
        ("sshpass", "login", "redis-cli", "mongo"),
        rf"(?:(?:sshpass|(?:docker|podman|az)\ login|mongosh)(?:\ [^\n]{{0,120}}?)?\ -p|redis-cli[^\n]{{0,120}}?\ -a)\ {_VALUE}",
    ),
    _Rule(("identified by", "password '"), r"(?:identified\ by|(?:with|encrypted|login)\ password)\ '([^'\n]{1,200})'"),
    _Rule(
        ("--pass",), rf"--pass(?:word|wd|phrase)?(?:=|\ (?!-|(?:flag|option|to|is|on|in|or|and|for|with)\b)){_VALUE}"
    ),
    # In an environment file or a quoted setting even a plain word is the password.
    _Rule(
        _PASSWORD_CUES,
        rf"(?:{_PASSWORD_NAME}|(?-i:SECRET|TOKEN|_KEY))=(?!=)(?!\w{{0,30}}(?:password|passwd|pwd)\b){_VALUE}",
    ),
    _Rule(
        ("secret=", "token=", "key="),
        rf"(?-i:(?=[A-Z])){_KEY_NAME}=(?!=){_VALUE}",
        lambda value: len(value) >= 6 and _is_literal(value),
    ),
    _Rule(
        _PASSWORD_CUES,
        rf"{_PASSWORD_NAME}(?:{_ASSIGN}|{_IS})(?=\\?[^`\w\s]){_VALUE}(?<=[{_QUOTES}])",
        lambda value: "password" not in value.lower() and _is_literal(value),
    ),
    _Rule(_PASSWORD_CUES, rf"(?m:(?:^[\ \t-]{{0,20}}|_){_PASSWORD_NAME}\ ?[:=]\ ?([a-z-]{{4,100}})\r?$)"),
    _Rule(_PASSWORD_CUES, rf"(?:{_PASSWORD_NAME}|\bpass(?=\ ?[:=]))(?:{_ASSIGN}|>|\ ){_VALUE}", _is_password),
    _Rule(_PASSWORD_CUES, rf"{_PASSWORD}{_OF_WHAT}{_IS}{_VALUE}", _is_password),
    _Rule(_KEY_CUES, rf"{_KEY_NAME}(?:{_ASSIGN}|>){_VALUE}", _is_key),
    _Rule(_KEY_CUES, rf"--[a-z-]{{0,20}}?{_KEY_NAME}\ {_VALUE}", _is_key),
    _Rule(_KEY_CUES, rf"{_KEY}(?:{_ASSIGN}|{_OF_WHAT}{_IS}|\ ){_VALUE}", _is_long_key),
)
_CUES = frozenset(cue for rule in _RULES for cue in rule.cues)
_ASCII_CUES = tuple(filter(str.isascii, _CUES))


@cache
def _pattern(rule: _Rule) -> re.Pattern[str]:
    return re.compile(_verbose(rule.pattern))


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the credentials are. Spans come in no order and may overlap."""
    yield from _by_shape(text)
    lower = text.lower()
    cues = {cue for cue in (_ASCII_CUES if text.isascii() else _CUES) if cue in lower}
    if not cues:
        return
    for rule in _RULES:
        if cues.isdisjoint(rule.cues):
            continue
        for match in _pattern(rule).finditer(text):
            start, end = match.span(match.lastindex or 0)
            value = text[start:end]
            if match.lastgroup == "bare":
                value = value.rstrip(".;:)}\\?")
            if value and rule.accepts(value):
                yield start, start + len(value)


def _by_shape(text: str) -> Iterator[tuple[int, int]]:
    runs = list(_compiled(_LONG_RUN).finditer(text))
    if not runs:
        return
    for match in _compiled(_ISSUED, re.ASCII).finditer(text):
        yield match.span()
    for run in runs:
        if not run[0].islower() or run[0].isalnum():
            if not _compiled(_DIGEST_OR_ID).match(run[0]) and _is_random(run[0]):
                yield run.span()
