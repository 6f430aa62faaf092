"""What a statement is about: the way of working, or the thing that is being built."""

from updater.language.words import pattern
from updater.mining.local.checkout import Checkout
from updater.mining.local.forms import Topic
from updater.mining.local.statement import Statement
from updater.safety.hygiene import MAX_TEXT

_PATH = r"(?<![\w/:.])@?((?:\.?[\w-]{1,80}/){1,12}[\w.*-]{0,80}|[\w-]{0,80}\.[a-z]{2,5}\b)"


def topic_of(statement: Statement, before: str, checkout: Checkout) -> Topic:
    typed = statement.words.typed[:MAX_TEXT]
    text = typed.lower()

    if statement.language.names("practice", text):
        return Topic.PRACTICE
    names = pattern(r"[a-z][\w.-]*\w").findall(text)
    is_command = pattern(r"`[a-z./][\w./-]* [^`]+`").search(typed)
    if statement.language.names("tool", text) or any(map(checkout.depends_on, names)) or is_command:
        return Topic.TOOL
    # "We use Temporal": no list holds every tool, but a name is capitalised.
    if _names_a_product(statement):
        return Topic.TOOL
    if statement.form.name == "choice" and _corrects_command(names, before):
        return Topic.TOOL
    is_code = "`" in text or pattern(_PATH).search(typed)
    return Topic.CRAFT if is_code or statement.language.names("craft", text) else Topic.ANY


def _names_a_product(statement: Statement) -> bool:
    opening = statement.language["convention"].match(statement.words.plain)
    return bool(opening and pattern(r" ?(?:\S+ )?[A-Z][a-z]").match(statement.words.typed, opening.end()))


def _corrects_command(names: list[str], before: str) -> bool:
    """Whether it names a program that the assistant just ran or proposed."""
    return not set(names).isdisjoint(pattern(r"`([a-z][\w.-]{1,40}) [-\w][^`\n]{0,200}`").findall(before))
