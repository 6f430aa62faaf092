"""Whether a card that is narrowed to paths or a language bears on the work at hand."""

from __future__ import annotations

import os

from updater.recall.terms import stem, words
from updater.workspace.globs import fixed_part, place_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.hit import Fields
    from updater.recall.work import Work

# MAYBE: nothing says that the work is elsewhere, so the card is offered along with where it applies.
NO, MAYBE, YES = range(3)

# A language's names, its extensions, and the files that mark a project in it.
_LANGUAGES = (
    ("python py", "py pyi ipynb", "pyproject.toml setup.py requirements.txt"),
    ("typescript ts", "ts tsx mts", "tsconfig.json"),
    ("javascript js node", "js jsx mjs cjs", "package.json"),
    ("golang go", "go", "go.mod"),
    ("rust", "rs", "Cargo.toml"),
    ("java", "java", "pom.xml build.gradle"),
    ("kotlin", "kt kts", "build.gradle.kts"),
    ("swift", "swift", "Package.swift"),
    ("ruby", "rb", "Gemfile"),
    ("php", "php", "composer.json"),
    ("elixir", "ex exs", "mix.exs"),
    ("dart", "dart", "pubspec.yaml"),
    ("csharp c#", "cs", ""),
    ("cpp c++", "cpp cc hpp", ""),
    ("shell bash", "sh", ""),
    ("terraform hcl", "tf", ""),
)


def fit(work: Work, card: Fields) -> int:
    everywhere = card["scope"] == "global"
    return min(
        max(_path_fit(work, glob, everywhere) for glob in card["paths"].split("\n")) if card["paths"] else YES,
        _language_fit(work, card["language"].lower(), everywhere) if card["language"] else YES,
    )


def label(card: Fields) -> str:
    """Where a card applies, unless its text says so."""
    globs = card["paths"].split("\n") if card["paths"] else []
    named = any(place_name(glob) in card["text"] for glob in globs)
    language = "" if card["language"].lower() in words(card["text"]) else card["language"]
    return ", ".join(filter(None, [*([] if named else globs), language]))


def _path_fit(work: Work, glob: str, everywhere: bool) -> int:
    if work.is_under(glob):
        return YES
    root, fixed = work.root, fixed_part(glob.removeprefix("./"))
    if everywhere and not os.path.exists(os.path.join(root, fixed)):
        return NO
    name = words(fixed.rpartition("/")[2])
    if name and all(stem(word) in work.stems for word in name):
        return MAYBE
    # The work is where the prompt points, or else in the current folder.
    places = [path for path in work.named if "/" in path and os.path.isdir(os.path.join(root, path.split("/")[0]))]
    for place in places or [work.folder]:
        above, below = f"{fixed}/".startswith(f"{place}/"), f"{place}/".startswith(f"{fixed}/")
        if not place or above or ((below or not fixed) and os.path.isdir(os.path.join(root, place))):
            return MAYBE
    return NO


def _language_fit(work: Work, language: str, everywhere: bool) -> int:
    known = next((each for each in _LANGUAGES if language in each[0].split()), (language, language, ""))
    names, extensions, markers = (part.split() for part in known)
    mentioned = {path.rpartition(".")[2].lower() for path in work.mentioned}
    if mentioned.intersection(extensions) or stem(names[0]) in work.stems:
        return YES
    if any(mentioned.intersection(other.split()) for _, other, _ in _LANGUAGES):
        return NO
    steps = work.folder.split("/")
    for depth in range(len(steps) + 1):
        if any(os.path.exists(os.path.join(work.root, *steps[:depth], name)) for name in markers):
            return YES
    return NO if everywhere and markers else MAYBE
