"""When a rule's checks are on."""

from updater.store.home import checksum


def is_on(checks: str, accepted: str, checks_wording: str, text: str) -> bool:
    """The user said yes to these very checks, and they were made for these very words."""
    return bool(checks) and checks == accepted and checks_wording == checksum(text)
