"""A server whose clock moves only when a test moves it, for tests that are not async."""

import asyncio
from dataclasses import replace
from threading import Thread

from cardhall.client import Client
from cardhall.tournaments.api import TournamentService
from tests.support.servers import Site


class ThreadedServer:
    def __init__(self, db):
        self._site = Site(db, [TournamentService])
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever)

    def advance(self, seconds):
        self._run(self._site.advance(seconds))

    def new_key(self, *scopes):
        return self._run(self._site.key(*scopes))

    def revoke_keys(self):
        for key in self._run(self._site.store.keys()):
            self._run(self._site.store.save_key(replace(key, revoked=1)))
        self.advance(1)

    def __enter__(self):
        self._thread.start()
        self._run(self._site.start(http_port=0))
        self.http_address = self._site.server.http_address
        self.client = Client(self._site.address)
        return self

    def __exit__(self, *exception):
        self.client.close()
        self._run(self._site.close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()
