"""Amounts that many modules name, and how they are put in words."""

DAY = 86400
_MOST_QUOTED = 300


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('sh') else 's'}"


def quoted(text: str) -> str:
    """On one line, and not much longer than a bullet. A card file may hold pages."""
    line = " ".join(text.split())
    return f"“{line}”" if len(line) <= _MOST_QUOTED else f"“{line[:_MOST_QUOTED]}…”"


def first_few(rules: list[str], most: int = 3) -> str:
    """Quoted, and how many more there are."""
    named = ", ".join(map(quoted, rules[:most]))
    return f"{named} and {len(rules) - most:,} more" if rules[most:] else named


def with_full_stop(text: str) -> str:
    """A quoted rule at the end may bring its own."""
    return text if text.endswith(".”") else f"{text}."
