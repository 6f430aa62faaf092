"""Finds credentials by their shape alone: an issuer's prefix, or looking random."""

import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

# Only text with a run of this many token characters is looked at.
_MIN_RUN = 18
_RUN_MASK = bytes(
    ord("x" if chr(byte) in string.ascii_letters + string.digits + "_+/-" else " ") for byte in range(256)
)
_RUN = b"x" * _MIN_RUN
# How far a token's earlier parts, such as a JWT's header, may lie before its first long run.
_LEAD = 40

_PREFIXES = (
    r"sk[-_]|rk_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt)-|glsa_|glc_|xox[a-z][-.]|xapp-"
    r"|AIza|ya29\.|GOCSPX-|1//0|hf_|r8_|gsk_|xai-|pplx-|nvapi-|tvly-|fw_|pcsk_|lsv2_|pypi-|rubygems_|dckr_pat_"
    r"|do[opr]_v1_|shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|SG\.|xkeysib-|lin_api_|ntn_|sbp_|sb_secret_|pscale_|nfp_|fo1_"
    r"|hv[sbr]\.|dp\.(?:pt|st|sa|ct)\.|sntry[su]_|PMAK-|NRAK-|ATATT|figd_|pul-|tskey-|AGE-SECRET-KEY-"
)
# After a prefix there must be a digit, a capital or no word break, unlike in "sk-learn-pipeline-helper".
_ISSUED = rf"""(?ax) (?: (?<![A-Za-z0-9_-]) | (?<=\\n) ) (?:
      (?:{_PREFIXES}) (?=[\w.-]{{0,60}}?[A-Z0-9]|[a-z]{{24}}) [\w+-]{{16,}}+ (?:\.[\w-]{{8,}}+)*+ =*
    | (?:AKIA|ASIA|ABIA|ACCA) [A-Z0-9]{{16}} \b
    | npm_ [A-Za-z0-9]{{30,}}+
    | (?:SK|dapi|key-) [0-9a-f]{{32}} \b
    | [0-9a-f]{{32}} -us\d\d? \b
    | eyJ [\w-]{{8,}}+ (?:\.{{1,2}}[\w-]++){{1,4}}
    | (?:bot)? \d{{8,10}} :AA [\w-]{{30,}}+
    | [MNO][\w-]{{23,27}} \. [\w-]{{6}} \. (?=[\w-]{{0,40}}?\d) [\w-]{{27,}}+
)"""
# Most long runs are paths and identifiers, which this rules out at little cost.
_WORDS = r"(?:[A-Z]?[a-z]{2,15}+(?![a-z])|[_/-]++(?:[A-Z]{1,12}+(?![a-z])|[a-z](?![a-z])|\d{1,4}+(?![A-Za-z\d]))?)++"
_NOT_SECRET = r"sha\d+-|(?:toolu|msg|req|call|chatcmpl|resp|price|prod|cus|pi|dpl|prj)[_-]|(?i:[\da-f-]+$)"
_HEX = r"(?i)(?<![@#.])(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{32,}(?![\w/-]|\.\w)"
_HASH_WORDS = r"(?i)commit|revert|cherry|hash|checksum|digest|md5|(?<![a-z])(?:git|sha|rev|ref|head)(?![a-z])|id\b"

_MIN_RANDOM_LENGTH = 20
_MIN_SINGLE_CASE_LENGTH = 32
_SAMPLE = 200
# Random base 62 changes between capitals, small letters and digits at 6 places in 10; camelCase at about 3.
_MIN_CHURN = 0.36
_MIN_SINGLE_CASE_CHURN = 0.2
_MAX_READABLE_SHARE = 0.55
# Words, and the numbers and hashes that file names carry.
_READABLE = r"[A-Z]?(?=[a-z]{0,2}[aeiouy])[a-z]{3,}|[A-Z][aeiou][a-z](?![a-z])|[\da-f]{7,}|[\dA-F]{4,}|\d{3,}"

_pattern = cache(re.compile)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the tokens are. Spans may overlap."""
    # One byte for each character, so that a substring search finds the long runs.
    mask = text.encode("ascii", "replace").translate(_RUN_MASK) + b" "
    end = searched = 0
    while (start := mask.find(_RUN, end)) >= 0:
        end = mask.index(b" ", start)
        run = text[start:end]
        if _pattern(_WORDS).fullmatch(run):
            continue
        if end > searched:
            first = max(start - _LEAD, searched)
            searched = _word_end(text, end)
            yield from (match.span() for match in _pattern(_ISSUED).finditer(text, first, searched))
        if is_random(run) or _is_bare_hex(text, start, end):
            after = text[end : end + 2]
            yield start, end + len(after) - len(after.lstrip("="))


def is_random(run: str) -> bool:
    """Whether it reads as generated, not as an identifier, a path, a UUID or a hash."""
    sample = run[:_SAMPLE]
    if len(sample) < _MIN_RANDOM_LENGTH or _pattern(_NOT_SECRET).match(sample):
        return False
    if sample.islower() or sample.isupper():
        fits = sample.isalnum() and len(sample) >= _MIN_SINGLE_CASE_LENGTH
        return fits and _churn(sample) >= _MIN_SINGLE_CASE_CHURN
    characters = "".join(filter(str.isalnum, sample))
    readable = sum(map(len, re.findall(_READABLE, sample)))
    if len(characters) < _MIN_RANDOM_LENGTH or readable > _MAX_READABLE_SHARE * len(characters):
        return False
    return _churn(characters) >= _MIN_CHURN


def _is_bare_hex(text: str, start: int, end: int) -> bool:
    """Many keys look just like a hash, so hexadecimal stays only where the words around it call it one."""
    around = text[max(start - _LEAD, 0) : end + _LEAD]
    return bool(_pattern(_HEX).match(text, start)) and not _pattern(_HASH_WORDS).search(around)


def _churn(characters: str) -> float:
    classes = [(char.isupper(), char.isdigit()) for char in characters]
    return sum(a != b for a, b in pairwise(classes)) / len(classes)


def _word_end(text: str, position: int) -> int:
    space = re.compile(r"\s").search(text, position)
    return space.start() if space else len(text)
