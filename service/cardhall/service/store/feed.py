"""What a store must do for feeds. tests/store/test_feed.py holds each one to it.

An API key's feed has one item for each of its matches. A change takes the item's number away, and
number() later gives it a new one, above all the others. Numbers are given under one lock for each
key, and only to changes that have been committed. So a reader who has passed a number has missed
nothing below it, in whatever order the changes were committed.

A restore or a failover can lose numbers that a reader has passed, and then only the reader's cursor
shows it. Numbers follow the clock, so the lost ones lie between the last that survived and the
first that is given afterwards. An era is a stretch of time in which nothing can have been lost. The
first numbering in each era stores the gap that it skips. A cursor in a gap is from a lost history.
"""

from typing import Final, Protocol

from cardhall.service.store.values import Listing

NUMBERED_AT_ONCE: Final = 500

# One row if there is nothing to index or number, with the key's highest number.
HIGHEST_IF_CURRENT: Final = """
    SELECT coalesce((SELECT last_number FROM feeds WHERE key_id = $1), 0)
    WHERE (SELECT min(match_id) FROM live WHERE NOT is_indexed) IS NULL
        AND coalesce((SELECT min(number) FROM feed_items WHERE key_id = $1), 1) != 0"""

LAST_NUMBER: Final = "SELECT coalesce(max(last_number), 0) FROM feeds WHERE key_id = $1"

# No row if the number $2 is of this history.
KEPT_IF_LOST: Final = f"""
    SELECT kept FROM (
        SELECT last_given AS kept FROM feed_gaps WHERE key_id = $1 AND last_skipped >= $2
        UNION ALL {LAST_NUMBER}) AS ends
    WHERE kept < $2"""


def lowest_number(now: int) -> int:
    """Numbers follow the clock, so that a restored database does not give them out again."""
    return now * 1000


class FeedStore(Protocol):
    async def highest_if_current(self, key_id: str) -> int | None:
        """None if there may be changes to index or number. It is all that an idle feed costs."""

    async def number(self, key_id: str, now: int) -> int:
        """Number up to NUMBERED_AT_ONCE changed items, oldest first. Gives the highest so far.

        Moves count as changes only after Store.index_moves().
        """

    async def read(self, key_id: str, after: int, limit: int) -> list[Listing]:
        """The items with higher numbers, in order. Each one's place starts with its number."""

    async def kept_if_lost(self, key_id: str, number: int) -> int | None:
        """If the store has lost this number, the highest before it that it has kept."""

    async def repeat_unfinished(self, key_id: str, up_to: int) -> None:
        """Count as changed the unfinished matches whose items have numbers up to this one."""
