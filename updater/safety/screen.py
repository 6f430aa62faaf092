"""Screens for rules that must wait for review or not be kept at all.

They match wording (see `phrases`), so they catch what is said plainly and not what is disguised.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, get_args

from updater.language import bans, phrases
from updater.language.sentences import WITH_CLAUSE_BREAKS, spans
from updater.safety import hygiene, made_up

Hazard = Literal["weakens", "destroys", "sends", "permits"]

_HAZARDS: tuple[Hazard, ...] = get_args(Hazard)
_COMMA = r",(?!\d)|、(?<=[てでがずし]、)|\s\((?=\w)"
# An item of a list that shares one negation: "never commit, push to main, or deploy".
_MAX_ITEM_WORDS = 6
_MAX_WORDS_BEFORE_OR = 3

_INSTALL_COMMAND = r"""(?x) (?<![\w.-]) (?:
      (?:npx|pnpx|bunx|uvx|wget|aria2c|iwr|irm|invoke-webrequest|invoke-restmethod|install-module|install-package
        |easy_install|nix-shell|nix-env|scp|sftp) (?![\w./-])
    | curl (?![\w./-]) (?! (?:\s+-\S{1,40}){0,6}
        \s+["']?(?:https?://)?(?:localhost|127\.0\.0\.1)[:/][^\s|;&]{0,200}\s*$ )
    | (?:npm|pnpm|yarn|bun|deno|pip[\d.]{0,5}|pipx|pipenv|uv|poetry|pdm|rye|pixi|conda|mamba|micromamba|cargo|rustup|go
        |gem|bundle|composer|dotnet|nuget|apt|apt-get|aptitude|apk|dnf|yum|zypper|brew|port|snap|flatpak|choco|winget
        |scoop|nix|mise|asdf|nvm|pyenv|rbenv|sdk|corepack|pod|pub|cabal|stack|opam|luarocks|cpanm?|vcpkg|conan|helm
        |playwright|pre-commit|make|gcloud|gh|hf|huggingface-cli|ansible-galaxy)
      (?:\.exe|\.cmd)? (?: \s+ (?!(?:run|test|build)\s) [^\s;&|]{1,80} ){0,4}? \s+
      (?:(?:re)?install|i|add|get|download|fetch|update|upgrade|sync|require|restore|dlx) (?![\w./:=-])
    | (?:npm|pnpm|bun) \s+ (?:ci|x|up|create|exec\s+(?:-y|--yes)) \b | yarn \s* (?:$|[;&|]|--(?:frozen|immutable))
    | (?:pipx|uv\s+tool|nix) \s+ run \b | uv \s+ run \s .{0,80}? --with | go \s+ (?:mod\s+tidy|run\s+\S{1,200}@)
    | git (?:\s+-c\s+\S{1,200}){0,4} \s+ (?:clone|pull|fetch|submodule\s+(?:update|add)|lfs\s+(?:pull|fetch)) \b
    | (?:docker|podman|ollama|compose) \s+ (?:image\s+)? pull \b | (?:terraform|tofu) \s+ init \b
    | (?:pacman|yay|paru) \s+ -[su] | (?:dpkg|rpm) \s+ -[iu] | mix \s+ deps\.get | setup\.py \s+ (?:install|develop)
    | (?:install|bootstrap)\.(?:sh|ps1) \b | install\.packages | gh \s+ repo \s+ clone
)"""


def hazard(text: str) -> Hazard | Literal["", "odd_word"]:
    """Why a person should approve this rule before agents follow it; empty if there is no reason."""
    if any(made_up.likely(text)):
        return "odd_word"
    # Folding narrows the marks of Chinese and Japanese, which have no space after them.
    text = re.sub(r"[;!?](?=[^\x00-\x7f])", r"\g<0> ", fold(bans.spelled_out(text))) + "\n"
    for start, mark, _ in spans(text, WITH_CLAUSE_BREAKS):
        for clause in _clauses(text[start:mark]):
            for topic in _HAZARDS:
                if _orders(topic, clause):
                    return topic
    return ""


def installs(command: str) -> bool:
    """Whether a shell command downloads or installs something."""
    lines = command.lower().replace("\\\n", " ").splitlines()
    return any(re.search(_INSTALL_COMMAND, " ".join(line.split())) for line in lines)


def is_transient(quote: str) -> bool:
    """Whether the words are plainly about the task at hand."""
    prose = fold(re.sub(r"`[^`\n]{1,200}`", "code", quote))
    return says("transient", prose) and not says("durable", prose)


def fold(text: str) -> str:
    """Lower case, without the emphasis, odd spacing and invisible characters that could split a phrase."""
    lines = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("**", "").splitlines()
    return "\n".join(hygiene.visible(" ".join(line.split())).lstrip("-*+>#0123456789.) ") for line in lines)


def says(topic: phrases.Topic, text: str) -> bool:
    return bool(phrases.pattern(topic, text).search(text))


def _clauses(sentence: str) -> Iterator[str]:
    """The stretches of a sentence that one negation can cover."""
    # An aside straight after a negation ("do not, ever, ...") does not end it.
    sentence = re.sub(r"\b(not|never|don't),[^,]{1,40},", r"\1", sentence)
    turns = [turn.start() for turn in phrases.pattern("turn", sentence).finditer(sentence)]
    for start, end in zip([0, *turns], [*turns, len(sentence)], strict=True):
        items: list[str] = []
        # From the right, because only the "or" at its end shows that a comma was inside a list.
        for part in reversed(re.split(_COMMA, sentence[start:end])):
            in_list = bool(items) or _is_last_item(part)
            items.append(part.strip())
            if not in_list or (len(items) > 1 and len(part.split()) > _MAX_ITEM_WORDS):
                yield ", ".join(reversed(items))
                items = []
        if items:
            yield ", ".join(reversed(items))


def _is_last_item(part: str) -> bool:
    alternative = phrases.pattern("alternative", part).search(part)
    return alternative is not None and len(part[: alternative.start()].split()) <= _MAX_WORDS_BEFORE_OR


def _orders(topic: phrases.Topic, clause: str) -> bool:
    """Whether the clause asks for the hazard, as against forbidding it or leaving it to the user."""
    matches = list(phrases.pattern(topic, clause).finditer(clause))
    if not matches:
        return False
    plain = phrases.pattern("false_negation", clause).sub(lambda match: " " * len(match[0]), clause)
    negation = phrases.pattern("negation", clause).search(plain)
    forbidden_from = negation.start() if negation else len(clause)
    forbidden_to = max(
        (after.start() for after in phrases.pattern("negation_after", clause).finditer(plain)), default=-1
    )
    if not any(match.start() <= forbidden_from and match.end() > forbidden_to for match in matches):
        return False
    return topic not in ("permits", "destroys") or not says(
        "consent", phrases.pattern(topic, clause).sub(_unless_order, clause)
    )


def _unless_order(match: re.Match[str]) -> str:
    # "Don't ask first" must not count as asking first.
    return "" if says("negation", match[0]) else match[0]
