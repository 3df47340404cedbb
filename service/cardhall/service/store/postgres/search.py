"""The SQL that lists matches, by walking an index until the page is full."""

from typing import Final

from cardhall.service.store.interface import Query

LISTED: Final = """summary, record, matches.created, id, move_number, sequence
    FROM matches LEFT JOIN live USING (match_id)"""

# The newest few from each stretch of an index that the query covers.
_STRETCHES: Final = """
    SELECT page.* FROM unnest($1::integer[]) AS s, unnest($2::text[]) AS g, LATERAL (
        SELECT created, id FROM matches
        WHERE {audience} AND status = s AND game_id = g
            AND created >= $3 AND (created, id) < ($4, $5)
        ORDER BY created DESC, id DESC LIMIT $6) AS page"""
_BY_RANGES: Final = " UNION ".join(
    _STRETCHES.format(audience=audience)
    for audience in (
        "($7 OR $8) AND private = false",
        "$7 AND private = true",
        "NOT $7 AND owner = $9 AND owner != ''",
    )
)

# Walks the first tag's matches, newest first, and tests the rest on each.
_BY_TAGS: Final = """
    SELECT DISTINCT t.created, t.match AS id FROM tags AS t, LATERAL (
        SELECT FROM matches WHERE id = t.match AND status = ANY ($1) AND game_id = ANY ($2)
            AND ($7 OR $8 AND NOT private OR owner = $9 AND owner != '') OFFSET 0) AS wanted
    WHERE value = $10 AND giver = coalesce($11, giver)
        AND t.created >= $3 AND (t.created, t.match) < ($4, $5)
        AND NOT EXISTS (
            SELECT FROM unnest($12::tag[]) AS other WHERE NOT EXISTS (
                SELECT FROM tags WHERE value = other.value AND created = t.created
                    AND match = t.match AND giver = coalesce(other.giver, giver)))
    ORDER BY t.created DESC, t.match DESC LIMIT $6"""


def statement_for(query: Query) -> tuple[str, list[object]]:
    """It gives rows of LISTED."""
    values: list[object] = [
        *(query.every_status, query.every_game, query.earliest, *query.ceiling),
        *(query.limit, query.everything, query.public, query.owner),
    ]
    if query.tags:
        values += [*query.tags[0], list(query.tags[1:])]
    newest = f"""SELECT id FROM ({_BY_TAGS if query.tags else _BY_RANGES}) AS places
        ORDER BY created DESC, id DESC LIMIT $6"""
    order = "ORDER BY matches.created DESC, id DESC"
    return f"SELECT {LISTED} WHERE id = ANY (ARRAY({newest})) {order}", values
