"""Amounts that many modules name."""

DAY = 86400


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
