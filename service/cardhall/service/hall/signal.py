"""Telling whoever cares that something has changed."""

import asyncio


class Listener:
    def hear(self) -> None:
        raise NotImplementedError


class Bell(Listener):
    """Sets an event."""

    def __init__(self) -> None:
        self.rung = asyncio.Event()

    def hear(self) -> None:
        self.rung.set()


class Signal:
    """Counts changes, and tells whoever is listening or waiting."""

    def __init__(self) -> None:
        self.version = 0
        self.listeners: dict[Listener, None] = {}

    def fire(self) -> None:
        self.version += 1
        for listener in self.listeners:
            listener.hear()

    def add(self, listener: Listener) -> None:
        self.listeners[listener] = None

    def remove(self, listener: Listener) -> None:
        del self.listeners[listener]

    async def passed(self, version: int) -> None:
        if self.version == version:
            bell = Bell()
            self.add(bell)
            try:
                await bell.rung.wait()
            finally:
                self.remove(bell)
