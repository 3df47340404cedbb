"""A failover or a restore can lose moves that a bot has seen. Every example bot plays on."""

import asyncio
import os
import shutil

import pytest

from cardhall import v1
from tests.clients.examples import LANGUAGES, example_bot
from tests.support.play import look, new_match


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_bot_plays_on_when_the_database_goes_back_in_time(language, site, tmp_path):
    command = await asyncio.to_thread(example_bot, language)
    match = await new_match(site.client, "joker-poker")
    theirs, ours = match.seats
    await site.stop()
    backup = shutil.copy(site.db, tmp_path / "backup.db")
    await site.start()
    variables = {"CARDHALL_SERVER": site.address, "CARDHALL_TOKEN": theirs.token}
    bot = await asyncio.create_subprocess_exec(*command, env=os.environ | variables)
    try:
        async for update in site.client.watch(ours):
            if update.legal_moves and update.move_number > 3:
                break
            if update.legal_moves:
                await site.client.submit(ours, update, 0)
        await site.stop()
        shutil.copy(backup, site.db)
        await site.start()
        assert (await look(site.client, ours)).move_number < update.move_number

        playing = asyncio.create_task(site.client.play(lambda turn: 0, ours))
        assert await bot.wait() == 0
        assert (await playing).status == v1.MATCH_STATUS_FINISHED
    finally:
        if bot.returncode is None:
            bot.kill()
