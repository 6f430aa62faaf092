"""A shell line as the simple commands that it runs, in order. tree-sitter parses it; nothing is run."""

from __future__ import annotations

import os

from updater import internals
from updater.checks import wrappers
from updater.checks.calls import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_MOST_CHARACTERS = 500_000
# The parser cannot be interrupted, and its time grows with the square of a line's length.
_LONGEST_LINE = 30_000
_DEEPEST_SCRIPT = 4
_APART = ("subshell", "command_substitution", "process_substitution")
_SEQUENCES = ("program", "compound_statement", "do_group", "else_clause", "case_item", *_APART)
_WRITING = (">", ">>", ">|", "&>", "&>>")
_parsers: list[Parser] = []


class Command:
    """In its words, UNKNOWN stands for what only running the line would tell."""

    def __init__(self, words: list[str], cwd: str, follows: tuple[Command, ...]) -> None:
        self.words, self.cwd = words, cwd
        self.follows = follows  # it runs only if these have succeeded
        self.is_masked = False  # the line can succeed although it failed
        self.stdin = UNKNOWN
        self.outputs: list[tuple[str, bool]] = []  # the files that it is redirected to, and whether it appends

    @property
    def program(self) -> str:
        return wrappers.program_of(self.words[0]) if self.words else ""

    @property
    def printed(self) -> str:
        """Where the line itself shows that."""
        operands = [word for word in self.words[1:] if word not in ("-n", "-e", "-")]
        if self.program == "cat" and not operands:
            return self.stdin
        if self.program == "echo" or (self.program == "printf" and "%" not in "".join(operands[:1])):
            return " ".join(operands).replace("\\n", "\n")
        return UNKNOWN


def parse(line: str, cwd: str, top: str = UNKNOWN) -> list[Command]:
    """`top` is that of the repository. A command behind a wrapper such as `env` follows the wrapper's own entry."""
    reading = _Reading(cwd, top)
    reading.script(line)
    return reading.commands


class _Reading:
    def __init__(self, cwd: str, top: str) -> None:
        self.cwd, self.top = cwd, top
        self.commands: list[Command] = []
        self.depth, self.piped = 0, UNKNOWN
        self.succeeded: tuple[Command, ...] = ()  # if the line gets this far
        self.at_entry: tuple[Command, ...] = ()  # the same, on entering the present group
        self.exits_on_error = False
        self.variables = {"HOME": os.path.expanduser("~")}
        self.left: list[str] = []  # the folders that `cd -` and `popd` go back to

    def script(self, text: str) -> None:
        if not _parsers:
            library = internals.binding_of("tree_sitter")
            _parsers.append(library.Parser(library.Language(internals.binding_of("tree_sitter_bash").language())))
        is_slow = len(text) > _MOST_CHARACTERS or sum(len(line) ** 2 for line in text.split("\n")) > _LONGEST_LINE**2
        if not is_slow and self.depth < _DEEPEST_SCRIPT:
            self.depth += 1
            self.walk(_parsers[0].parse(text.replace(UNKNOWN, "$_").encode(errors="replace")).root_node, [])
            self.depth -= 1

    def walk(self, node: Node, redirects: list[Node]) -> None:
        """The grammar hangs a redirection or a pipe on the whole list before it, so only the order can be trusted."""
        kind, children = node.type, node.children
        if kind == "command":
            self.command(node, redirects)
        elif kind == "redirected_statement":
            own = [each for each in children if each.type.endswith("_redirect")]
            if body := node.child_by_field_name("body"):
                self.walk(body, own + redirects)
            else:
                self.command(node, redirects)
        elif kind == "variable_assignment":
            self.assign(children[0], children[2:3])
        elif kind not in ("function_definition", "ERROR"):  # what the parser cannot read may be mere text
            cwd, first, succeeded, at_entry = self.cwd, len(self.commands), self.succeeded, self.at_entry
            if kind == "for_statement":  # its first round stands for all
                self.assign(children[1], node.children_by_field_name("value")[:1])
            self.at_entry = succeeded if kind in _SEQUENCES else at_entry
            self.sequence(children, redirects, kind in _SEQUENCES)
            self.cwd, self.at_entry = cwd if kind in _APART else self.cwd, at_entry
            for command in self.commands[first:] if kind == "negated_command" else ():
                command.is_masked, self.succeeded = True, succeeded

    def sequence(self, nodes: list[Node], redirects: list[Node], are_apart: bool) -> None:
        named = [node for node in nodes if node.is_named and node.type != "comment"]
        for node in nodes:
            if node.type == "||" and (named[-1].text or b"").split()[:1] == [b"exit"]:
                return
            for command in self.succeeded[len(self.at_entry) :] if node.type in ("||", "&") else ():
                command.is_masked = True
            if node.type in ("||", "&", "else", "elif"):
                self.succeeded = self.at_entry
            elif node.type in ("|", "|&") and self.commands:
                self.piped = self.commands[-1].printed
            elif node.is_named and node.type != "comment":
                if are_apart and node != named[0]:
                    self.at_entry = self.succeeded if self.exits_on_error else self.at_entry
                    self.succeeded = self.at_entry
                self.walk(node, redirects if node == named[-1] else [])

    def assign(self, name: Node, values: list[Node]) -> None:
        self.variables[(name.text or b"").decode(errors="replace")] = "".join(map(self.value, values))

    def command(self, node: Node, redirects: list[Node]) -> None:
        command, rest = Command([], self.cwd, self.succeeded), list["Node"]()
        command.stdin, self.piped = self.piped, UNKNOWN
        for child in node.named_children + redirects:
            if child.type.endswith("_redirect"):
                rest += self.redirect(command, child)
            elif child.type == "variable_assignment":
                self.value(child.children[-1])
            else:
                command.words.append(self.value(child))
        self.run(command)
        self.sequence(rest, [], are_apart=False)

    def run(self, command: Command) -> None:
        self.commands.append(command)
        self.succeeded += (command,)
        if command.program in ("cd", "pushd", "popd"):
            folders = [word for word in command.words[1:] if word not in ("-P", "-L", "--")]
            if folders == ["-"] or command.program == "popd":
                self.cwd = self.left.pop() if self.left else UNKNOWN
            else:
                self.left.append(self.cwd)
                self.cwd = os.path.join(self.cwd, *folders[:1] or [self.variables["HOME"]])
        elif command.program == "set":
            self.exits_on_error = any(word[:1] == "-" and "e" in word for word in command.words[1:2])
        command.words, folder = wrappers.without_folder(command.words)
        command.cwd = os.path.join(command.cwd, folder)
        for words in wrappers.wrapped(command.words):
            inner = Command(words, command.cwd, command.follows)
            inner.stdin = command.stdin
            self.run(inner)
        if script := wrappers.script_of(command.words, command.stdin):
            cwd, self.cwd = self.cwd, command.cwd
            self.script(script)
            self.cwd = cwd

    def redirect(self, command: Command, node: Node) -> list[Node]:
        """Returns the rest of a here-document's first line, which the grammar keeps inside it."""
        children = node.children
        if node.type == "herestring_redirect":
            command.stdin = self.value(children[-1])
        elif node.type == "file_redirect":
            target, *words = map(self.value, node.children_by_field_name("destination") or [node])
            command.words += words
            if operator := next((each.type for each in children if each.type in _WRITING), ""):
                command.outputs.append((target, operator.endswith(">>")))
        else:
            rest = []
            for index, child in enumerate(children):
                if child.type == "heredoc_body":
                    command.stdin = self.joined(child, 0)
                elif child.type.endswith("_redirect"):
                    self.redirect(command, child)
                elif node.field_name_for_child(index) == "argument":
                    command.words.append(self.value(child))
                elif child.type not in ("<<", "<<-", "heredoc_start", "heredoc_end"):
                    rest.append(child)
            return rest
        return []

    def value(self, node: Node) -> str:
        """Of a word, once the shell has taken off its quotes. The commands in it are noted on the way."""
        kind, text = node.type, (node.text or b"").decode(errors="replace")
        if kind in ("word", "number"):
            plain = "\\".join(part.replace("\\", "") for part in text.split("\\\\"))
            return os.path.expanduser(plain) if text.startswith("~") else plain
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
        if kind == "string":
            return self.joined(node, 1).replace('\\"', '"').replace("\\`", "`").replace("\\$", "$")
        if kind in ("concatenation", "command_name"):
            return "".join(map(self.value, node.children))
        if kind in ("simple_expansion", "expansion") and (name := text.strip("${}")).isidentifier():
            return self.cwd if name == "PWD" else self.variables.get(name, UNKNOWN)
        if not node.is_named:
            return text
        succeeded, first = self.succeeded, len(self.commands)
        if kind != "file_redirect":
            self.walk(node, [])
        self.succeeded = succeeded
        if kind != "command_substitution" or len(inner := self.commands[first:]) != 1:
            return UNKNOWN
        return self.top if inner[0].words == ["git", "rev-parse", "--show-toplevel"] else inner[0].printed.rstrip("\n")

    def joined(self, node: Node, margin: int) -> str:
        """Quoted text with its expansions. The grammar leaves line breaks out of the children."""
        text, parts, at = node.text or b"", list[str](), margin
        for child in node.named_children:
            if child.type not in ("string_content", "heredoc_content"):
                parts += text[at : child.start_byte - node.start_byte].decode(errors="replace"), self.value(child)
                at = child.end_byte - node.start_byte
        return "".join(parts) + text[at : len(text) - margin].decode(errors="replace")
