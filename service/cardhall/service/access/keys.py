"""API keys. A key is shown once, when it is made; the store keeps only its hash."""

import asyncio
import hmac
import math
import re
import secrets
import time
from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256

from cardhall.service.store import ApiKey, Store

KEY_PREFIX = "key."

_KEY = re.compile(r"key\.([0-9a-f]{12})\.[0-9a-f]{64}")
_SECONDS_BETWEEN_LOOKS = 0.1


class Scope(StrEnum):
    READ = "read"
    CREATE = "create"
    ADMIN = "admin"


def make_key(
    name: str, scopes: Iterable[str], now: int, rotated_from: str = ""
) -> tuple[ApiKey, str]:
    """The record to store, and the key itself."""
    key_id, granted = secrets.token_hex(6), frozenset(map(str, scopes))
    secret = f"{KEY_PREFIX}{key_id}.{secrets.token_hex(32)}"
    return ApiKey(key_id, name, _hash(secret), granted, now, None, rotated_from), secret


class Keyring:
    """The store's keys, in memory. Another process adds and revokes them, so it is refreshed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, ApiKey] = {}
        self._readings = 0
        self._latest_reading = 0
        self._looking = asyncio.Lock()
        self._looked_at = -math.inf

    @property
    def ever_used(self) -> bool:
        """Revoking the last key must not throw the server open."""
        return bool(self._keys)

    @property
    def any_valid(self) -> bool:
        return any(key.revoked is None for key in self._keys.values())

    async def refresh(self) -> None:
        reading = self._readings = self._readings + 1
        keys = await self._store.keys()
        if reading > self._latest_reading:  # PostgreSQL's answers can overtake each other.
            self._keys, self._latest_reading = {key.id: key for key in keys}, reading

    def is_valid(self, key_id: str) -> bool:
        """Whether this key, or one rotated from it, can still be used."""
        return any(key.owner_id == key_id and key.revoked is None for key in self._keys.values())

    def is_revoked(self, key_id: str) -> bool:
        """This very key."""
        return key_id not in self._keys or self._keys[key_id].revoked is not None

    async def find(self, secret: str) -> ApiKey | None:
        if (parts := _KEY.fullmatch(secret)) is None:
            return None
        key_id = parts[1]
        if key_id not in self._keys:
            await self._look_for_new_keys()
        if self.is_revoked(key_id):
            return None
        key = self._keys[key_id]
        return key if hmac.compare_digest(key.hash, _hash(secret)) else None

    async def _look_for_new_keys(self) -> None:
        """A key works as soon as it is made, yet a flood of unknown ones causes few reads."""
        asked = time.monotonic()
        async with self._looking:
            if self._looked_at <= asked:  # Otherwise a read began after this call came.
                await asyncio.sleep(self._looked_at + _SECONDS_BETWEEN_LOOKS - time.monotonic())
                began = time.monotonic()
                await self.refresh()
                self._looked_at = began


def _hash(secret: str) -> bytes:
    return sha256(secret.encode()).digest()  # 256 random bits need no slow hash.
