"""Telling listeners that something has changed."""

import asyncio


class Listener:
    def on_change(self) -> None:
        raise NotImplementedError


class EventListener(Listener):
    """Sets an asyncio event."""

    def __init__(self) -> None:
        self.event = asyncio.Event()

    def on_change(self) -> None:
        self.event.set()


class Signal:
    """Counts changes, and tells whoever is listening or waiting."""

    def __init__(self) -> None:
        self.version = 0
        self.listeners: dict[Listener, None] = {}

    def fire(self) -> None:
        self.version += 1
        for listener in reversed(self.listeners):
            listener.on_change()

    def add(self, listener: Listener) -> None:
        """The listener added last, or added again last, is told first."""
        self.listeners.pop(listener, None)
        self.listeners[listener] = None

    def remove(self, listener: Listener) -> None:
        del self.listeners[listener]

    async def passed(self, version: int) -> None:
        """Wait until there has been a change since that version."""
        if self.version == version:
            listener = EventListener()
            self.add(listener)
            try:
                await listener.event.wait()
            finally:
                self.remove(listener)
