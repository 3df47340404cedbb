"""API keys. A key is shown once, when it is made; the store keeps only its hash."""

import hmac
import secrets
from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256

from cardhall.service.store import ApiKey, Store

KEY_PREFIX = "key."


class Scope(StrEnum):
    READ = "read"
    CREATE = "create"
    ADMIN = "admin"


def make_key(name: str, scopes: Iterable[Scope], now: int) -> tuple[ApiKey, str]:
    """The record to store, and the key itself."""
    key_id = secrets.token_hex(6)
    secret = f"{KEY_PREFIX}{key_id}.{secrets.token_hex(32)}"
    return ApiKey(key_id, name, _hash(secret), frozenset(map(str, scopes)), now), secret


class Keyring:
    """The store's keys, in memory. Another process adds and revokes them, so it is refreshed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, ApiKey] = {}
        self._readings = 0
        self._latest_reading = 0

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
        return key_id in self._keys and self._keys[key_id].revoked is None

    async def find(self, secret: str) -> ApiKey | None:
        key_id = secret.removeprefix(KEY_PREFIX).partition(".")[0]
        if key_id not in self._keys:
            await self.refresh()
        if self.is_valid(key_id) and hmac.compare_digest(self._keys[key_id].hash, _hash(secret)):
            return self._keys[key_id]
        return None


def _hash(secret: str) -> bytes:
    return sha256(secret.encode()).digest()  # 256 random bits need no slow hash.
