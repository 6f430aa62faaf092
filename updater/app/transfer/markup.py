"""Taking Markdown's marks out of an imported rule, which is read as plain text with code spans."""

import re
from collections.abc import Callable

from updater.safety.hygiene import CODE_SPAN

_LINK = re.compile(r"(?<![!\w\]])\[([^\[\]]{1,200})\]\(([^()\s]{1,500})\)")
# A single star or underscore is too often part of a glob or a name. So are two beside a slash or a quote.
_BOLD = re.compile(r"""(?a)(?<![\w*/.\\])(\*\*)(?![\s./*'"),\]-])([^*]{1,500}?)(?<![\s/])\*\*(?![\w*/]|\.\w)""")


def plain(text: str) -> str:
    text = re.sub(r"(?<=[.:!?]\*\*); ", " ", text)  # joining did not see the stop behind the marks
    return _rewritten(_rewritten(text, _LINK, _link), _BOLD, lambda marks, inner: inner)


def _rewritten(text: str, markup: re.Pattern[str], rewrite: Callable[[str, str], str]) -> str:
    """With each match that starts outside a code span rewritten from its two groups."""
    masked = CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)
    parts, done = list[str](), 0
    for found in markup.finditer(masked):
        parts += text[done : found.start()], rewrite(*(text[slice(*found.span(group))] for group in (1, 2)))
        done = found.end()
    return "".join([*parts, text[done:]])


def _link(label: str, target: str) -> str:
    """An agent needs the target, unless it is the label again or a place in the same file."""
    says_nothing = target.startswith("#") or target.removeprefix("./") == label.strip("`").removeprefix("./")
    return label if says_nothing else f"{label} ({target})"
