"""From a call's credential to a Caller."""

from dataclasses import dataclass
from functools import lru_cache, partial

from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access.keys import KEY_PREFIX, Keyring, Scope
from cardhall.service.access.tokens import Grant, Role, Tokens

_EVERYDAY = frozenset([Scope.READ, Scope.CREATE])


@dataclass(frozen=True, slots=True)
class Caller:
    identity: str  # What limits count against: the API key, or else the network address.
    key_id: str = ""  # What its matches are kept under: after a rotation, the first key's id.
    scopes: frozenset[str] = frozenset()
    grant: Grant | None = None
    operator: bool = False  # An admin, or anybody at a server that has had no set-up.
    used_key_id: str = ""  # The very key that it sent.

    @property
    def is_admin(self) -> bool:
        return Scope.ADMIN in self.scopes

    @property
    def seat(self) -> int | None:
        return self.grant.seat if self.grant and self.grant.role is Role.SEAT else None

    def holds(self, role: Role) -> bool:
        return self.grant is not None and self.grant.role is role

    def organizes(self, tournament_id: str) -> bool:
        grant = self.grant if self.holds(Role.ORGANIZER) else None
        return grant is not None and grant.tournament_id == tournament_id


class Authenticator:
    def __init__(self, tokens: Tokens, keyring: Keyring, loopback: bool, open_to_all: bool) -> None:
        self.tokens = tokens
        self.keyring = keyring
        self._loopback = loopback
        self._open_to_all = open_to_all
        # A seat sends the same token from the same address with every move.
        self._identity_of = lru_cache(1024)(partial(_identity, tokens))
        self._known_bearer = lru_cache(4096)(self.bearer_of)

    @property
    def trusts_everybody(self) -> bool:
        """On loopback, with neither keys nor --open: every caller is taken to run the server."""
        return self._loopback and not self._open_to_all and not self.keyring.ever_used

    @property
    def admits_anybody(self) -> bool:
        return self._open_to_all or self.trusts_everybody

    async def identify(self, authorization: str | None, address: str) -> Caller:
        identity = self._identity_of(address)
        if authorization is None:
            scopes = _EVERYDAY if self.admits_anybody else frozenset()
            return Caller(identity, scopes=scopes, operator=self.trusts_everybody)
        scheme, _, credential = authorization.strip().partition(" ")
        credential = credential.strip()
        if scheme.lower() != "bearer":
            raise Refusal(
                Reason.BAD_CREDENTIALS, 'authorization must be "Bearer" and a token or key'
            )
        return await self.holder_of(credential, identity)

    async def holder_of(self, credential: str, identity: str) -> Caller:
        """The caller that a token, an invitation code or an API key stands for."""
        if not credential.startswith(KEY_PREFIX):
            return self._known_bearer(credential, identity)
        key = await self.keyring.find(credential)
        if key is None:
            raise revoked_key()
        admin = Scope.ADMIN in key.scopes
        scopes = key.scopes | _EVERYDAY if admin else key.scopes
        return Caller(key.owner_id, key.owner_id, scopes, None, admin, key.id)

    def bearer_of(self, token: str, identity: str) -> Caller:
        if (grant := self.tokens.read(token)) is None:
            raise Refusal(Reason.BAD_CREDENTIALS, "this server did not issue that token or code")
        return Caller(identity, grant=grant)


def _identity(tokens: Tokens, address: str) -> str:
    """Hashed, since the store keeps it for as long as the caller's matches last."""
    return tokens.sign("address", address.encode())[:8].hex()


def revoked_key() -> Refusal:
    return Refusal(Reason.BAD_CREDENTIALS, "the API key is unknown or has been revoked")
