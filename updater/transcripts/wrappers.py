"""Taking out the blocks that programs wrap in tags. Their shape tells them from a tag that a person mentions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from updater.language.prompts import holds_the_prompt, is_all_wrapped

# Our own tags stay, since they mark the whole message as ours.
_TAG = re.compile(r"<(?<!`<)(/?)(?!learnmd\b)([A-Za-z][\w.:-]{0,80}+)(\s[^<>]{0,2000}+)?(?<!/)>")
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
_SENTENCE = re.compile(r"\S{1,200}+ (?:\S{1,200}+ \S|\S{1,200}\.$)")
_INDENT_LENGTH = 40
# Of the five in `_is_wrapper`. "<b>Never</b> do that" and "use <my-button>Save</my-button>" show at most two.
_SIGNS = 3

Tag = re.Match[str]


class _Block(NamedTuple):
    opening: Tag
    closing: Tag | None


def outside_wrappers(text: str) -> str:
    """The text without its wrapped blocks. Of a tag that holds the prompt itself, only the tags go."""
    if "<" not in text:
        return text
    # Many messages are nothing else, and that is quicker to see.
    return "" if is_all_wrapped(text.strip()) and "<learnmd" not in text else "\n".join(_pieces(text, unwrap=True))


def _pieces(text: str, unwrap: bool) -> Iterator[str]:
    position, first = 0, len(text) - len(text.lstrip())
    for opening, closing in _blocks(text):
        if opening.start() < position:
            continue
        if closing is None:
            if _is_cut_short(opening, first) and not holds_the_prompt(opening[2]):
                yield text[position : opening.start()]
                return
        elif _is_wrapper(opening, closing, position):
            yield text[position : opening.start()]
            position = closing.end()
            if unwrap and holds_the_prompt(opening[2]):
                yield from _pieces(text[opening.end() : closing.start()], unwrap=False)
    yield text[position:]


def _blocks(text: str) -> list[_Block]:
    """Each opening tag with the one that closes it, in order."""
    tags = list(_TAG.finditer(text))
    # A closing tag that repeats the opening's id cannot be forged by what was pasted.
    signed = {tag[2] + tag[3] for tag in tags if tag[1] and tag[3]}
    blocks: list[_Block] = []
    unclosed: defaultdict[str, list[int]] = defaultdict(list)
    for tag in tags:
        whole = tag[2] + (tag[3] or "")
        waiting = unclosed[whole if whole in signed else tag[2]]
        if tag[1]:
            if waiting:
                index = waiting.pop()
                blocks[index] = _Block(blocks[index].opening, tag)
        # A block may mention its own tag in passing.
        elif not waiting or _starts_line(tag) or not _starts_line(blocks[waiting[-1]].opening):
            waiting.append(len(blocks))
            blocks.append(_Block(tag, None))
    return blocks


def _is_wrapper(opening: Tag, closing: Tag, last_end: int) -> bool:
    text = opening.string
    signs = (
        opening.start() == last_end or _starts_line(opening),
        _ends_line(closing) or text.startswith("<", closing.end()),
        _ends_line(opening) or _starts_line(closing),
        _is_compound(opening),
        _ends_line(opening) or bool(_SENTENCE.match(text, opening.end(), closing.start())),
    )
    return bool(closing[3]) or sum(signs) >= _SIGNS


def _is_cut_short(opening: Tag, first: int) -> bool:
    """Whether a tag that never closes takes the rest. Most are placeholders, as in `git switch <branch-name>`."""
    if not (_is_compound(opening) and _ends_line(opening)):
        return False
    return opening.start() == first or ("_" in opening[2] and "=" in (opening[3] or ""))


def _is_compound(tag: Tag) -> bool:
    return "-" in tag[2] or "_" in tag[2]


def _starts_line(tag: Tag) -> bool:
    before = tag.string[max(0, tag.start() - _INDENT_LENGTH) : tag.start()].rstrip(" \t")
    return not before or before[-1] == "\n"


def _ends_line(tag: Tag) -> bool:
    return bool(_LINE_END.match(tag.string, tag.end()))
