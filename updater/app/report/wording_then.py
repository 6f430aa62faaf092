"""A card's wording at some point in the past."""

from typing import Literal

from updater.store.database import Store


def text_at(store: Store, card: str, column: Literal["id", "at"], point: float) -> str:
    """Just after the event with this id, or at this time."""
    select = f"""SELECT coalesce((
        SELECT json_extract(before, '$.text') AS was FROM events
        WHERE card = ?1 AND {column} > ?2 AND was IS NOT NULL ORDER BY id LIMIT 1), text) FROM cards WHERE id = ?1"""
    return str(store.value(select, card, point))
