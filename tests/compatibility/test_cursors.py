"""A feed's cursor that release 0.2 gave out goes on from where it was."""

import json
import shutil

import pytest

from tests.support.clock import FakeClock
from tests.support.play import new_match
from tests.support.postgres import psql
from tests.support.servers import running_site
from tests.write_golden import GOLDEN, REOPENING_TIME


@pytest.mark.parametrize("name", ["schema-2.complete.db", "postgres-2.complete.sql"])
async def test_it_holds_unless_the_backup_is_older(name, tmp_path, request):
    golden = GOLDEN / name
    if golden.suffix == ".db":
        db = shutil.copy(golden, tmp_path)
    else:
        psql(db := request.getfixturevalue("postgres_url"), golden.read_text())
    calls = json.loads(golden.with_suffix(".json").read_text())["calls"]
    (call,) = [it for it in calls if it["method"] == "ReadFeed"]
    cursor = call["answer"]["cursor"]
    number, feed_id = cursor.split("-")
    later = f"{int(number) + 1000:018}-{feed_id}"
    async with running_site(db, clock=FakeClock(REOPENING_TIME)) as site:
        client = site.connect(api_key=call["token"])
        newer = await new_match(client)
        items = [it async for it in client.read_feed(cursor)]
        assert not any(it.HasField("set_back") for it in items)
        assert newer.match_id in [it.match.match_id for it in items]
        set_back = await anext(client.read_feed(later))
        assert (set_back.cursor, set_back.set_back.lost_cursor) == (cursor, later)
