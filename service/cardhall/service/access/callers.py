"""From a call's credential to a Caller."""

from dataclasses import dataclass
from functools import lru_cache, partial

from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access.keys import KEY_PREFIX, Keyring, Scope
from cardhall.service.access.local_keys import LOCAL_KEY_PREFIX, is_valid_local_key
from cardhall.service.access.tokens import Grant, Role, Tokens

_EVERYDAY = frozenset([Scope.READ, Scope.CREATE])


@dataclass(frozen=True, slots=True)
class Caller:
    identity: str  # What limits count against: the API key, or else the network address.
    key_id: str = ""  # What its matches are kept under: after a rotation, the first key's id.
    scopes: frozenset[str] = frozenset()
    grant: Grant | None = None
    used_key_id: str = ""  # The very key that it sent.

    @property
    def is_admin(self) -> bool:
        return Scope.ADMIN in self.scopes

    @property
    def is_anonymous(self) -> bool:
        """Such a caller could be anybody, even on loopback, where a proxy may have passed it on."""
        return self.grant is None and not self.key_id and not self.is_admin

    @property
    def seat(self) -> int | None:
        return self.grant.seat if self.grant and self.grant.role is Role.SEAT else None

    def holds(self, role: Role) -> bool:
        return self.grant is not None and self.grant.role is role

    def organizes(self, tournament_id: str) -> bool:
        grant = self.grant if self.holds(Role.ORGANIZER) else None
        return grant is not None and grant.tournament_id == tournament_id


_LOCAL_ADMIN = Caller("local", scopes=frozenset(Scope))


class Authenticator:
    def __init__(self, tokens: Tokens, keyring: Keyring, loopback: bool, open_to_all: bool) -> None:
        self.tokens = tokens
        self.keyring = keyring
        self.port = 0  # The server's for gRPC, which local keys name.
        self._loopback = loopback
        self._open_to_all = open_to_all
        # A seat sends the same token from the same address with every move.
        self._identity_of = lru_cache(1024)(partial(_identity, tokens))
        self._known_bearer = lru_cache(4096)(self.bearer_of)

    @property
    def admits_anybody(self) -> bool:
        """Whether a caller with no credentials may read and create."""
        return self._open_to_all or (self._loopback and not self.keyring.ever_used)

    async def identify(self, authorization: str | None, address: str) -> Caller:
        identity = self._identity_of(address)
        if authorization is None:
            scopes = _EVERYDAY if self.admits_anybody else frozenset()
            return Caller(identity, scopes=scopes)
        scheme, _, credential = authorization.strip().partition(" ")
        credential = credential.strip()
        if scheme.lower() != "bearer":
            raise Refusal(
                Reason.BAD_CREDENTIALS, 'authorization must be "Bearer" and a token or key'
            )
        return await self.holder_of(credential, identity)

    async def holder_of(self, credential: str, identity: str) -> Caller:
        """The caller that a token, an invitation code or a key stands for."""
        if credential.startswith(LOCAL_KEY_PREFIX):
            if not is_valid_local_key(self.tokens, self.port, credential):
                raise Refusal(Reason.BAD_CREDENTIALS, "that local key is old, or another server's")
            return _LOCAL_ADMIN
        if not credential.startswith(KEY_PREFIX):
            return self._known_bearer(credential, identity)
        key = await self.keyring.find(credential)
        if key is None:
            raise revoked_key()
        scopes = key.scopes | _EVERYDAY if Scope.ADMIN in key.scopes else key.scopes
        return Caller(key.owner_id, key.owner_id, scopes, used_key_id=key.id)

    def bearer_of(self, token: str, identity: str) -> Caller:
        if (grant := self.tokens.read(token)) is None:
            raise Refusal(Reason.BAD_CREDENTIALS, "this server did not issue that token or code")
        return Caller(identity, grant=grant)


def _identity(tokens: Tokens, address: str) -> str:
    """Hashed, since the store keeps it for as long as the caller's matches last."""
    return tokens.sign("address", address.encode())[:8].hex()


def revoked_key() -> Refusal:
    return Refusal(Reason.BAD_CREDENTIALS, "the API key is unknown or has been revoked")
