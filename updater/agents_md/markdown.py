"""Markdown as a tree of blocks that know their lines, and one-line text as it is written in a list item."""

import re
from dataclasses import dataclass, field

from updater.errors import LearnmdError

# A list and its item are a level each, so this allows lists 30 deep.
MAX_NESTING = 64

# str.splitlines also splits at form feeds and Unicode separators, which Markdown does not.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?: *(?:#.*)?\n)*[\w\"'-]+ *[:=].*\n(?:.*\n)*?(?:\1|\.\.\.) *\n")
# Text pasted from a web page has no-break spaces after its markers; agents still read headings and bullets.
_PASTED_GAP = re.compile(r"^( *(?:#{1,6}|[-*+]))\xa0", re.M)
_VERBATIM_HTML = re.compile(r"\s*<(?:!--|(pre|script|style|textarea)(?=[\s>]))", re.I)
_PLACEHOLDER = re.compile(
    r"""\W* _* (?: (?: none | nothing | empty | no \s (?: \w+ \s )? (?:entries|items|preferences|facts) )
                   (?: \s (?:yet|so\sfar|here|learned|recorded|captured|currently) )*
                 | n/a | tbd | todo | placeholder | removed | to \s be \s (?:added|determined|filled\sin)
                 | add \s (?: \w+ \s )? here \s as \s you \s learn (?: \s them )? ) [\W_]*
        | [-_*.…–—()\s]* | <!--(?:(?!-->).)*-->""",
    re.I | re.X,
)
# Ends where a backslash stops the text from opening a heading, quote, list, rule, fence, HTML or link definition.
_BLOCK_OPENER = re.compile(
    r"""\d{1,9} (?= \\* [.)] (?:\s|$) )
      | (?= \\* (?: (?:\#{1,6}|[-+*]) (?:\s|$) | > | `{3,}[^`]*$ | ~~~ | <(?!\w+://) | \[(?:\\.|[^\]\\])*\]: ) )""",
    re.X,
)


@dataclass(slots=True)
class Block:
    type: str  # markdown-it's name for it, such as "heading" or "list_item"
    start: int  # 0-based
    end: int  # exclusive, without trailing blank lines
    content: str = ""
    rank: int = 0  # of a heading
    closer: str = ""  # the line that a fence or a comment lacks, if it runs to the end of the file
    children: list["Block"] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.type in ("bullet_list", "ordered_list")

    @property
    def hides_by_accident(self) -> bool:
        """Whether it may run over text that its author meant as Markdown, as `</div>` does until a blank line."""
        return bool(self.closer) or (self.type == "html_block" and not _VERBATIM_HTML.match(self.content))


def split_lines(text: str) -> list[str]:
    """The lines with their endings."""
    return _LINE.findall(text)


def is_blank(line: str) -> bool:
    return not line.strip(" \t\r\n")


def parse_blocks(lines: list[str]) -> list[Block]:
    from markdown_it import MarkdownIt

    source = _PASTED_GAP.sub(r"\1 ", "".join(line.rstrip("\r\n") + "\n" for line in lines))
    if front := _FRONT_MATTER.match(source):
        source = "\n" * front[0].count("\n") + source[front.end() :]
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 1}).disable(["inline", "text_join"])
    open_blocks = [Block("root", 0, len(lines))]
    for token in parser.parse(source):
        if token.type == "inline":
            open_blocks[-1].content = token.content
        elif token.map is None:
            open_blocks.pop()
        else:
            start, end = token.map
            if token.level >= MAX_NESTING - 1:
                raise LearnmdError(f"nests lists or quotes too deeply at line {start + 1}; flatten them.")
            block = Block(token.type.removesuffix("_open"), start, end, token.content)
            if block.type == "heading":
                block.rank = int(token.tag[1])
            elif token.level == 0:
                block.closer = _missing_closer(block, token.markup)
            while block.end > start + 1 and is_blank(lines[block.end - 1]):
                block.end -= 1
            open_blocks[-1].children.append(block)
            if token.nesting:
                open_blocks.append(block)
    return open_blocks[0].children


def _missing_closer(block: Block, markup: str) -> str:
    if block.type == "fence":
        return markup if block.content.count("\n") == block.end - block.start - 1 else ""
    if block.type == "html_block" and (opener := _VERBATIM_HTML.match(block.content)):
        closer = f"</{opener[1].lower()}>" if opener[1] else "-->"
        return "" if closer in block.content.lower() else closer
    return ""


def one_line(text: str) -> str:
    return " ".join(filter(None, (line.strip() for line in split_lines(text))))


def is_placeholder(text: str) -> bool:
    """Whether the text only says that there is nothing here yet."""
    return len(text) < 200 and not text.startswith("\\") and _PLACEHOLDER.fullmatch(text) is not None


def escape(text: str) -> str:
    """What to write after a list marker so that it reads as a paragraph, and `unescape` gives the text back."""
    at = _escape_position(text)
    return text if at is None else f"{text[:at]}\\{text[at:]}"


def unescape(source: str) -> str:
    at = _escape_position(source)
    return source[:at] + source[at + 1 :] if at is not None and source[at : at + 1] == "\\" else source


def _escape_position(text: str) -> int | None:
    if opener := _BLOCK_OPENER.match(text):
        return opener.end()
    bare = text.lstrip("\\")
    return 0 if bare and is_placeholder(bare) else None
