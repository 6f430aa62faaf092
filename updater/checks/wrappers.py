"""Programs that run another command, or that run somewhere else."""

from __future__ import annotations

import os

from updater.checks.calls import UNKNOWN

# Each with its options that take a value, and the number of its own operands before the command.
_WRAPPERS = {
    "env": ("-u -C --unset --chdir", 0),
    "sudo": ("-u -g -h -p -D --user --group --chdir", 0),
    "doas": ("-u", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "xargs": ("-I -n -P -L -d -a -E -s --max-args --max-procs --delimiter --arg-file", 0),
    "nice": ("-n --adjustment", 0),
    "stdbuf": ("-i -o -e", 0),
    "time": ("-f -o", 0),
    "watch": ("-n --interval", 0),
    "exec": ("-a", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "command": ("", 0),
}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_GIT_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def program_of(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def without_folder(words: list[str]) -> tuple[list[str], str]:
    """The words without git's own options, and the folder that the command moves to, if any."""
    program, folder, at = program_of(words[0]) if words else "", "", 1
    if program == "env" and words[1:2] in (["-C"], ["--chdir"]):
        return words, "".join(words[2:3])
    while program == "git" and at < len(words) - 1 and words[at].startswith("-"):
        if words[at] == "-C":
            folder = os.path.join(folder, words[at + 1])
        elif words[at].startswith(("--git-dir", "--work-tree")):
            folder = UNKNOWN
        at += 2 if words[at] in _GIT_VALUES else 1
    return words[:1] + words[at:], folder


def wrapped(words: list[str]) -> list[list[str]]:
    """The commands that this one runs."""
    program = program_of(words[0]) if words else ""
    if program == "find":
        starts = [at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")]
        return [_until_end([UNKNOWN if "{}" in word else word for word in words[at:]]) for at in starts]
    if program in (*_SHELLS, "source", "."):
        flags, rest = _after_options(words, "-o -O")
        return [rest] if rest and not _has_letter(flags, "cns") else []
    if program not in _WRAPPERS:
        return []
    flags, rest = _after_options(words, _WRAPPERS[program][0])
    rest = rest[_WRAPPERS[program][1] :]
    while rest and "=" in rest[0]:
        del rest[0]
    if not rest or (program == "command" and _has_letter(flags, "vV")):
        return []
    return [[*rest, UNKNOWN] if program == "xargs" else rest]


def script_of(words: list[str], stdin: str) -> str:
    """The shell text that this command runs; empty if none."""
    program = program_of(words[0]) if words else ""
    if program == "eval":
        return " ".join(words[1:])
    if program not in _SHELLS:
        return ""
    flags, rest = _after_options(words, "-o -O")
    if _has_letter(flags, "n"):  # it only checks the syntax
        return ""
    return "".join(rest[:1]) if _has_letter(flags, "c") else "" if rest or stdin == UNKNOWN else stdin


def _after_options(words: list[str], valued: str) -> tuple[list[str], list[str]]:
    at = 1
    while at < len(words) and words[at].startswith("-"):
        takes_value = words[at] in valued.split() or (valued.startswith("-o") and words[at].endswith("uo"))  # -euo
        at += 1 + takes_value
    return [word for word in words[1:at] if word.startswith("-")], words[at:]


def _has_letter(flags: list[str], letters: str) -> bool:
    return any(letter in flag for flag in flags if not flag.startswith("--") for letter in letters)


def _until_end(words: list[str]) -> list[str]:
    return words[: next((at for at, word in enumerate(words) if word in (";", "+")), len(words))]
