"""Ranking the cards in scope against a prompt."""

from __future__ import annotations

from updater.recall.hit import Hit
from updater.recall.scope import TRIGGER, placeholders
from updater.recall.usefulness import priors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from updater.recall.hit import Fields
    from updater.recall.scope import Scope, Search

# BM25's IDF is nil in a handful of cards. Here a term of one card is worth 1, and one of `n` cards n ** -_CROWDING.
# Beyond the usual size `n` is scaled down, but less than in proportion, as chance matches multiply.
_CROWDING = 0.35
_USUAL_SIZE, _SIZE_EFFECT = 60, 0.4
# A few cards cannot show that a term is rare, so below the usual size its worth is capped, down to this for none.
_CAP_AMONG_FEW = 0.75
# Added to a prompt's length, so that one word in a two-word prompt is not a strong match.
_LENGTH_OFFSET = 3
# The shortlist is drawn from the rarest terms, up to this many index rows. The rest only add to its scores.
_POSTINGS_READ = 1500
_MAX_TRIGGERED = 200
_IDS_A_QUERY = 400
# Reciprocal rank fusion's k. The usual 60 is for long lists, and would leave the order to the prior.
_FUSION_OFFSET = 5


def rank(scope: Search, limit: int, similar: Mapping[str, float] | None = None) -> list[Hit]:
    """The `limit` best matches by keyword, with the pinned cards and the `limit` most `similar`; best first."""
    rarities, shortlist = _shortlist(scope, limit)
    hits = {hit.id: hit for hit in _first(scope, shortlist, limit)}
    if similar:
        hits |= {hit.id: hit for hit in _first(scope, sorted(similar, key=lambda card: -similar[card]), limit)}
    hits |= {hit.id: hit for hit in _pinned(scope)}
    _score(scope, hits, rarities)
    if similar:
        _fuse(list(hits.values()), similar)
    return _ordered(scope, list(hits.values()))


def standing(scope: Scope, term: str, limit: int, also: list[str] | None = None, where: str = "") -> list[Hit]:
    """When there is no prompt: the best of the cards filed under EVERY or ALWAYS that meet the SQL condition `where`,
    along with the cards `also`."""
    sql = f"SELECT card, weight FROM postings WHERE {scope.in_view} AND term = ?"
    sql += f" AND EXISTS (SELECT 1 FROM cards WHERE id = card AND {where})" if where else ""
    weights = dict(map(tuple, scope.store.rows(f"{sql} ORDER BY weight DESC LIMIT ?", term, limit * 4)))
    hits = _first(scope, list(weights), limit)
    if len(hits) < limit <= len(weights) // 4:  # most are out of scope, so look at them all
        weights = dict(map(tuple, scope.store.rows(f"{sql} ORDER BY weight DESC", term)))
        hits = _first(scope, list(weights), limit)
    found = {hit.id for hit in hits}
    extra = [card for card in dict.fromkeys(also or ()) if card not in found]
    hits += _first(scope, extra, len(extra))
    for hit in hits:
        hit.score = weights.get(hit.id, 1.0)
    return _ordered(scope, hits)


def _first(scope: Scope, ids: list[str], limit: int) -> list[Hit]:
    """The first cards that apply, so that one out of scope never takes a place."""
    rows: list[Fields] = []
    start, step = 0, min(limit, _IDS_A_QUERY)
    while start < len(ids) and len(rows) < limit:
        rows += scope.cards(ids[start : start + step])
        start, step = start + step, min(step * 2, _IDS_A_QUERY)
    return [Hit(row) for row in rows[:limit]]


def _shortlist(scope: Search, limit: int) -> tuple[dict[str, float], list[str]]:
    """How rare each of the prompt's terms is among the cards in view, and the cards that have them, likeliest first."""
    terms = scope.query.terms
    if not terms:
        return {}, []
    counts = scope.store.rows(
        f"""SELECT column1, (SELECT count(*) FROM postings WHERE {scope.in_view} AND term = column1)
            FROM (VALUES {",".join(["(?)"] * len(terms))}) ORDER BY 2""",
        *terms,
    )
    scale = max(scope.size / _USUAL_SIZE, 1) ** _SIZE_EFFECT
    cap = _CAP_AMONG_FEW + (1 - _CAP_AMONG_FEW) * scope.size / _USUAL_SIZE
    rarities = {term: min((1 + (count - 1) / scale) ** -_CROWDING, cap) for term, count in counts if count}
    read = 0
    values: list[str | float] = []
    for term, count in counts:
        if count and (read < limit or read + count <= _POSTINGS_READ):
            read += count
            values += term, rarities[term] * max(_share(each) for each in scope.query.passages if term in each)
    if not values:
        return {}, []
    return rarities, scope.store.column(
        f"""SELECT card FROM (VALUES {",".join(["(?,?)"] * (len(values) // 2))})
            CROSS JOIN postings ON {scope.in_view} AND term = column1
            GROUP BY card ORDER BY sum(weight * column2) DESC""",
        *values,
    )


def _share(passage: list[str]) -> float:
    return float((len(passage) + _LENGTH_OFFSET) ** -0.5)


def _score(scope: Search, hits: dict[str, Hit], rarities: dict[str, float]) -> None:
    if not hits or not rarities:
        return
    weights: dict[str, dict[str, float]] = {}
    for card, term, weight in scope.store.rows(
        f"""SELECT card, term, weight FROM postings
            WHERE {scope.in_view} AND term IN ({placeholders(rarities)}) AND card IN ({placeholders(hits)})""",
        *rarities,
        *hits,
    ):
        weights.setdefault(card, {})[term] = weight * rarities[term]
    for card, found in weights.items():
        hit = hits[card]
        for passage in scope.query.passages:
            parts = {term: weight * _share(passage) for term, weight in found.items() if term in passage}
            if (total := sum(parts.values())) > hit.keywords:
                hit.score, hit.keywords, hit.terms = total, total, parts


def _pinned(scope: Search) -> list[Hit]:
    filed = f"SELECT card FROM postings WHERE {scope.in_view} AND term"
    if not scope.store.value(f"{filed} >= ?1 AND term < char(unicode(?1) + 1) LIMIT 1", TRIGGER):
        return []
    from updater.recall.triggers import filing_terms, fired

    terms = filing_terms(scope)
    ids = scope.store.column(f"{filed} IN ({placeholders(terms)}) ORDER BY weight DESC", *terms)
    hits = _first(scope, list(dict.fromkeys(ids)), _MAX_TRIGGERED)
    for hit in hits:
        hit.pin = fired(scope, hit.row["triggers"])
    return [hit for hit in hits if hit.pin]


def _fuse(hits: list[Hit], similar: Mapping[str, float]) -> None:
    for hit in hits:
        hit.score, hit.similarity = 0.0, similar.get(hit.id)
    for arm in {hit: hit.keywords for hit in hits}, {hit: hit.similarity or 0.0 for hit in hits}:
        for place, hit in enumerate(sorted(arm, key=arm.__getitem__, reverse=True), 1):
            hit.score += 1 / (_FUSION_OFFSET + place) if arm[hit] > 0 else 0


def _ordered(scope: Scope, hits: list[Hit]) -> list[Hit]:
    found = priors(scope.store, [hit.id for hit in hits])
    for hit in hits:
        hit.prior = found[hit.id]
        hit.score *= hit.prior
    return sorted(hits, key=lambda hit: (not hit.pin, -hit.score))
