"""Choices of which a project usually makes only one."""

from functools import cache

from updater.cards.words import stem

_FAMILIES = """
    npm pnpm yarn bun
    node bun deno
    pip poetry uv pipenv pdm conda
    jest vitest mocha
    pytest unittest
    playwright cypress selenium
    eslint biome
    prettier biome
    ruff black
    ruff flake8 pylint
    mypy pyright
    webpack vite rollup parcel
    maven gradle
    docker podman
    husky lefthook
    react vue svelte angular
    django flask fastapi
    postgres mysql sqlite mongodb
    postgresql mysql sqlite mongodb
    prisma drizzle typeorm sequelize
    moment moment.js dayjs date-fns luxon
    tabs spaces
    single double
    relative absolute
    lf crlf
    camelcase snake_case kebab-case pascalcase
    english spanish french german portuguese italian russian chinese japanese korean vietnamese
"""


@cache
def _families() -> dict[str, frozenset[str]]:
    families: dict[str, frozenset[str]] = {}
    for line in _FAMILIES.split("\n"):
        for name in map(stem, line.split()):
            families[name] = families.get(name, frozenset()) | {line.strip()}
    return families


def families(word: str) -> frozenset[str]:
    """A name for each set of rivals that a stemmed word belongs to."""
    return _families().get(word, frozenset())
