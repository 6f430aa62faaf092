"""What a failed command and the one that then worked teach, if anything lasting."""

import posixpath
from dataclasses import dataclass

from updater.cards.model import Proposal
from updater.language.words import pattern
from updater.mining.local.checkout import Checkout
from updater.safety.hygiene import MAX_TEXT
from updater.transcripts.queue import Excerpt, recovery_commands

_CONFIDENCE = 0.6
_LONGEST_COMMAND = 400
_RUNNER = (
    r"(?:uv|poetry|pipenv|pdm|hatch|pixi|conda|rye) run|(?:bundle|pnpm|npm|mise|asdf) exec(?: --)?|npx|bunx|uvx"
    r"|xvfb-run|(?:[\w.][\w./]*/)?python3? -m|nix develop (?:-c|--command)|docker[ -]compose (?:exec|run)(?: -\S+)* \S+"
)
# These are runners too, though what follows them is more often a subcommand.
_MANAGERS = ("pnpm", "yarn", "bun", "uv")
# Programs that do one job. Swapping any other two is just doing something else.
_STAND_INS = ({"npm", "pnpm", "yarn", "bun"}, {"npx", "bunx", "pnpx"}, {"node", "bun", "deno", "tsx", "ts-node"})
_WRAPPERS = {"gradle": "gradlew", "mvn": "mvnw"}
# Which of these works depends on the machine, not on the project.
_MACHINE = ({"python", "python3", "py"}, {"pip", "pip3"}, {"docker", "podman"}, {"make", "gmake"})
# These look around or move files, so their failures are about one moment.
_EVERYDAY = """(?x) ls|cat|cd|cp|mv|rm|mkdir|rmdir|touch|ln|chmod|echo|printf|find|fd|grep|rg|sed|awk|head|tail
    |wc|diff|sort|git|gh|curl|wget|ssh|scp|tar|unzip|kill|pkill|ps|lsof|which|test|sleep|jq|sudo|timeout
    |source|export|for|if|while"""
# These change what is run or shown, or override a check. They do not make the same thing work.
_PASSING_FLAG = r"""(?x) -[a-zA-Z]{1,3}
    | --(?:help|version|verbose|quiet|silent|debug|dry-run|force.*|no-verify|yes|fix|write|update.*|ignore.*|skip.*
    | exclude.*|deselect|filter|grep|only.*|test.*|lf|last-failed|tb|maxfail|reporter|.*color|allow.*|insecure|unsafe.*
    | break-system-packages|pass-?with-?no-?tests|exit-zero|no-fail.*|no-cov|collect-only|list|port|no-cache)"""
_PASSING_VARIABLE = r"""(?x) PATH | HOME | PORT
    | .*(?:DEBUG|VERBOSE|LOG|TRACE|COLOR|SKIP|HUSKY|INSECURE|UNAUTHORIZED|NO_VERIFY|TOKEN|KEY|SECRET|PASSWORD).*"""


@dataclass(frozen=True, slots=True)
class _Command:
    folder: str
    variables: tuple[str, ...]
    words: tuple[str, ...]

    @property
    def name(self) -> str:
        """The program and its subcommands. Leaving out the arguments lets two sessions learn the same bullet."""
        found = pattern(rf"(?:(?:{_RUNNER}) )?\S+(?: run)?(?: [a-z][a-z:-]*(?!\S))?").match(" ".join(self.words))
        return found[0] if found else ""


def lessons(excerpt: Excerpt, checkout: Checkout) -> list[Proposal]:
    commands = recovery_commands(excerpt)
    failed, worked = map(_parse, commands)
    if not failed or not worked or pattern(_EVERYDAY).fullmatch(failed.words[0]):
        return []
    text = _lesson(failed, worked, checkout)
    if not text or len(text) > MAX_TEXT or any(span not in excerpt.text for span in text.split("`")[1::2]):
        return []
    private = _swapped_within(_MACHINE, failed, worked)
    fact = Proposal(
        excerpt=excerpt.id,
        quote=commands[1],
        text=text,
        kind="fact",
        stated=False,
        confidence=_CONFIDENCE,
        private=private,
    )
    return [fact]


def _parse(command: str) -> _Command | None:
    """One plain command, perhaps after a `cd`. Where its output goes does not matter."""
    if len(command) > _LONGEST_COMMAND:
        return None
    command = pattern(r" 2>&1| \| (?:head|tail)\b[^|;&]*$").sub("", command.strip())
    found = pattern(r"(?:cd (\S+) && )?((?:[A-Z_][A-Z0-9_]*=[^\s`$]* )*)([^\s|;&<>`$][^|;&<>`$\n]*)").fullmatch(command)
    return _Command(found[1] or "", tuple(found[2].split()), tuple(found[3].split())) if found else None


def _lesson(failed: _Command, worked: _Command, checkout: Checkout) -> str:
    """The bullet, when exactly one thing changed and it is likely to be needed again."""
    changed = (failed.folder != worked.folder, failed.variables != worked.variables, failed.words != worked.words)
    if changed == (True, False, False) and checkout.holds(worked.folder):
        return f"Run `{worked.name}` from `{worked.folder.removeprefix('./').rstrip('/')}`."
    if changed == (False, True, False):
        added = [variable for variable in worked.variables if variable not in failed.variables]
        if added and all(map(_lasts, added)):
            return f"`{worked.name}` needs `{' '.join(added)}`."
    if changed == (False, False, True):
        return _other_runner(failed, worked) or _needed_flag(failed, worked)
    return ""


def _lasts(assignment: str) -> bool:
    name, _, value = assignment.partition("=")
    return not pattern(_PASSING_VARIABLE).fullmatch(name) and not value.startswith(("/", "~", "[", '"', "'"))


def _swapped_within(groups: tuple[set[str], ...], failed: _Command, worked: _Command) -> bool:
    programs = {failed.words[0], worked.words[0]}
    return len(programs) == 2 and any(programs <= group for group in groups)


def _other_runner(failed: _Command, worked: _Command) -> str:
    old, new = failed.words[0], worked.words[0]
    prefix = " ".join(worked.words[: -len(failed.words)])
    if worked.words[-len(failed.words) :] == failed.words and (
        prefix in _MANAGERS or pattern(_RUNNER).fullmatch(prefix)
    ):
        return f"Run `{old}` as `{prefix} {old}`."
    if [word for word in failed.words[1:] if word != "run"] != [word for word in worked.words[1:] if word != "run"]:
        return ""
    if _swapped_within(_STAND_INS + _MACHINE, failed, worked):
        return f"Use `{new}`, not `{old}`."
    is_own_copy = "/" in new and new != old and posixpath.basename(new) in (old, _WRAPPERS.get(old))
    return f"Run `{old}` as `{new}`." if is_own_copy and not new.startswith(("/", "~", "..")) else ""


def _needed_flag(failed: _Command, worked: _Command) -> str:
    added = [word for word in worked.words if word not in failed.words]
    if tuple(word for word in worked.words if word in failed.words) != failed.words or not added:
        return ""
    flags = [word.partition("=")[0] for word in added if word.startswith("-") and word != "--"]
    if not added[0].startswith("-") or len(flags) != 1 or len(added) > 2 or pattern(_PASSING_FLAG).fullmatch(flags[0]):
        return ""
    return f"`{failed.name}` needs `{' '.join(word for word in added if word != '--')}`."
