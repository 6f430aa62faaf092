"""What a statement is about: the way of working, or the thing that is being built."""

from updater.language.words import pattern
from updater.mining.local import forms
from updater.mining.local.checkout import Checkout
from updater.mining.local.forms import Topic
from updater.mining.local.languages import english
from updater.mining.local.statement import Statement
from updater.safety.hygiene import MAX_TEXT

_PATH = r"(?<![\w/:.])@?((?:\.?[\w-]{1,80}/){1,12}[\w.*-]{0,80}|[\w-]{0,80}\.[a-z]{2,5}\b)"


def topic_of(statement: Statement, before: str, checkout: Checkout) -> Topic:
    typed = statement.words.typed[:MAX_TEXT]
    text = typed.lower()

    def mentions(key: str) -> bool:
        return statement.language.has(key, text) or english().has(key, text)

    if mentions("practice"):
        return Topic.PRACTICE
    paths = pattern(_PATH).findall(typed)
    names = pattern(r"[a-z][\w.-]*\w").findall(text)
    if mentions("tool") or any(map(checkout.depends_on, names)) or pattern(r"`[a-z./][\w./-]* [^`]+`").search(typed):
        return Topic.TOOL
    # "We use Temporal": no list holds every tool, but a name is capitalised.
    if statement.kind == "fact" and (any(map(checkout.holds, paths)) or _names_a_product(statement)):
        return Topic.TOOL
    if statement.form is forms.CHOICE and _corrects_command(names, before):
        return Topic.TOOL
    return Topic.CRAFT if paths or "`" in text or mentions("craft") else Topic.ANY


def _names_a_product(statement: Statement) -> bool:
    opening = statement.language["convention"].match(statement.words.plain)
    return bool(opening and pattern(r" ?(?:\S+ )?[A-Z][a-z]").match(statement.words.typed, opening.end()))


def _corrects_command(names: list[str], before: str) -> bool:
    """Whether it names a program that the assistant just ran or proposed."""
    return not set(names).isdisjoint(pattern(r"`([a-z][\w.-]{1,40}) [-\w][^`\n]{0,200}`").findall(before))
