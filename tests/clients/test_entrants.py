"""What every client's example bot does as the entrant of a tournament."""

import asyncio
import os
from subprocess import PIPE

import pytest

from cardhall import v1
from tests.clients.examples import LANGUAGES, example_bot
from tests.support.play import refused
from tests.tournaments.conftest import site  # noqa: F401
from tests.tournaments.organizer import organize

# ruff: noqa: F811


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_bot_warns_of_others_with_its_token_and_outlasts_a_deleted_match(site, language):
    command = await asyncio.to_thread(example_bot, language)
    organizer = await organize(site, "ada", "bob")
    await organizer.register("ada")
    await organizer.start()
    variables = {"CARDHALL_SERVER": site.address, "CARDHALL_TOKEN": organizer.tokens["ada"]}
    async with organizer.entered("bob"):  # It makes no move, so the match cannot end.
        async with organizer.entered("ada") as earlier:
            seats = (await anext(earlier)).seats
            environment = os.environ | variables
            bot = await asyncio.create_subprocess_exec(*command, env=environment, stderr=PIPE)
            with refused("ABORTED", "ENTRANT_REPLACED"):
                await anext(earlier)
        delete = v1.DeleteMatchRequest(match_id=seats[0].match_id)
        await site.admin.call(site.admin.admin.DeleteMatch, delete)
        await site.advance(3)  # The tournament notices, and deals the match again.
    playing = asyncio.create_task(organizer.play("bob"))
    _, said = await bot.communicate()
    assert (bot.returncode, said.count(b"obtained"), said.count(b"another program")) == (0, 1, 1), (
        said
    )
    assert v1.MATCH_STATUS_FINISHED in [it.status for it in (await playing).values()]
