"""Amounts that many modules name, and how they are put in words."""

DAY = 86400


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(rules: list[str], most: int = 3) -> str:
    """The first few, and how many more there are."""
    named = ", ".join(f"“{' '.join(rule.split())}”" for rule in rules[:most])
    return f"{named} and {len(rules) - most:,} more" if rules[most:] else named
