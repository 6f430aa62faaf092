"""Reading a simple command's words: its subcommands, flags and message, and what it does to git's branch."""

from __future__ import annotations

from updater.checks.calls import UNKNOWN
from updater.checks.wrappers import program_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.checks.shell import Command

# What follows one of these is free text, even if it looks like a flag.
TEXT_OPTIONS = ("-m", "-am", "--message", "--body", "--title", "--grep")
_LONGEST_CLUSTER = 4
_WITHOUT_CLUSTERS = ("go", "find", "terraform", "tofu", "java", "xcodebuild")  # their long flags have one dash
# After one of these, a project's own runner starts the command that follows.
_RUNNING = ("run", "exec", "x", "-m", "--", "npx", "bunx", "uvx", "pnpm", "yarn", "bun")
_PRINTING = ("echo", "printf", "grep", "rg", "which", "man")
_VERSION_BY_V = ("npm", "npx", "pnpm", "yarn", "bun", "node")  # to others it means verbose
_LEAVING = (
    *("gh pr checkout", "gh issue develop", "git init", "git branch -m", "git branch -M", "git stash branch"),
    *("git switch --create", "git switch --detach", "git checkout --detach", "git switch -", "git checkout -"),
)
_CREATING = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


def operands_after(words: list[str], wanted: list[str]) -> list[str] | None:
    """The operands that follow the subcommands; None unless the command has all of the wanted words."""
    if not words or program_of(words[0]) != program_of(wanted[0]):
        return None
    if not all(has_flag(words, word) for word in wanted if word.startswith("-")):
        return None
    subcommands, operands = [word for word in wanted[1:] if not word.startswith("-")], []
    for before, word in zip(words, words[1:], strict=False):
        if word.startswith("-"):
            continue
        if not subcommands:
            operands += [word] * (before not in TEXT_OPTIONS)
        elif _plain(word) == _plain(subcommands[0]):
            del subcommands[0]
        # A path may stand anywhere, and a word after an option may be its value.
        elif {".", "/"}.isdisjoint(subcommands[0]) and (before[:1] != "-" or "=" in before or word in ("run", "exec")):
            return None
    return None if subcommands else operands


def performs(words: list[str], step: list[str]) -> bool:
    """Less strict than a ban: `make lint test` and `uv run pytest -q` do the steps `make test` and `pytest`."""
    if program_of(step[0]) not in " ".join(words) or is_inquiry(words):
        return False
    may_start = True
    for at, program in enumerate(map(program_of, words)):
        # Whatever wrapper is in front, a program and its subcommand as two words are seldom a mere mention.
        is_whole = len(step) > 1 and words[at + 1 : at + len(step)] == step[1:] and words[0] not in _PRINTING
        if (may_start or is_whole) and program == program_of(step[0]):
            rest, given = words[at:], list(map(_plain, words[at + 1 :]))
            if all(has_flag(rest, word) if word[:1] == "-" else _plain(word) in given for word in step[1:]):
                return True
        is_option = at > 0 and "-" in (words[at][:1], words[at - 1][:1])  # or its value
        may_start = (program in _RUNNING and (words[0] != "git" or not is_option)) or (may_start and is_option)
    return False


def is_inquiry(words: list[str]) -> bool:
    """Whether it only tells what it is, or what it would do."""
    is_version = words[1:] == ["--version"] or (words[1:] == ["-v"] and words[0] in _VERSION_BY_V)
    is_dry = has_flag(words, "--dry-run") and {"--dry-run=false", "--dry-run=none"}.isdisjoint(words)
    return is_version or is_dry or words[-1:] == ["-h"] or has_flag(words, "--help")


def has_flag(words: list[str], flag: str) -> bool:
    flags: list[str] = []
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        if word == "--" and flag != "--":
            break
        if word.startswith("-") and (before not in TEXT_OPTIONS or word in TEXT_OPTIONS):
            flags += word, word.partition("=")[0], f"{word}={after}"
    if flag in flags or program_of("".join(words[:1])) in _WITHOUT_CLUSTERS:
        return flag in flags
    return _is_cluster(flag) and set(flag).issubset("".join(filter(_is_cluster, flags)))


def message_of(command: Command, options: list[str]) -> str | None:
    """The values of an option, as paragraphs. None if the command has none."""
    words, values = command.words, []
    for word, after in zip(words[1:], [*words[2:], ""], strict=False):
        if word in options or (_is_cluster(word) and f"-{word[-1]}" in options):
            values.append(after)
        elif word.partition("=")[0] in options:
            values.append(word.partition("=")[2])
        elif word[:2] in options and not _is_cluster(word):
            values.append(word[2:])
    is_body = not {"-m", "--message", "--body"}.isdisjoint(options)
    # The grammar drops a lone dash before a here-document.
    if is_body and any(has_flag(words, each) for each in ("-F", "--file", "--body-file")):
        values.append(command.stdin)
    return "\n\n".join(values) if values else None


def branch_after(words: list[str]) -> str | None:
    """The branch that the command checks out, which may be a file's name. None if it stays on its branch."""
    operands = operands_after(words, ["git", "switch"]) or operands_after(words, ["git", "checkout"])
    for before, word in zip(words, words[1:], strict=False) if operands else ():
        if before in _CREATING:
            return word
    if any(operands_after(words, each.split()) is not None for each in _LEAVING):
        return UNKNOWN
    return operands[0] if operands and len(operands) == 1 and "--" not in words else None


def branches_touched(words: list[str], current: str) -> list[str]:
    """A push is about the branches that it writes to, and any other command about the current one."""
    if (operands := operands_after(words, ["git", "push"])) is None:
        return [current]
    targets = [each.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for each in operands[1:]]
    if not targets and has_flag(words, "--tags"):
        return []
    return [current if each == "HEAD" else each for each in targets or ["HEAD"]]


def _plain(word: str) -> str:
    return word.rstrip("/").removeprefix("./") or word


def _is_cluster(word: str) -> bool:
    return word[:1] == "-" and word[1:].isalpha() and len(word) <= 1 + _LONGEST_CLUSTER
