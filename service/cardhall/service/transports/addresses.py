"""The network address that a caller's limits count against."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from ipaddress import ip_address, ip_network


class ClientAddresses:
    def __init__(self, trusted_proxies: Sequence[str]) -> None:
        self._trusted = [ip_network(network, strict=False) for network in trusted_proxies]
        self.of = lru_cache(1024)(self._client_address)

    def of_request(self, peer: str, headers: Iterable[tuple[bytes, bytes]]) -> str:
        forwarded = [value for name, value in headers if name == b"x-forwarded-for"]
        return self.of(peer, b",".join(forwarded).decode("latin-1"))

    def _client_address(self, peer: str, forwarded_for: str) -> str:
        """`peer` is the connection's host, and `forwarded_for` its X-Forwarded-For values.

        Each proxy appends the address that it saw, so only those that a trusted one wrote count.
        """
        address, earlier = plain_host(peer), forwarded_for.split(",") if forwarded_for else []
        while earlier and self._is_trusted(address):
            address = plain_host(earlier.pop())
        return address

    def _is_trusted(self, address: str) -> bool:
        try:
            return any(ip_address(address) in network for network in self._trusted)
        except ValueError:
            return False


def plain_host(host: str) -> str:
    """One spelling for each address, so that a caller has one allowance on both ports."""
    host = host.strip().lower()
    if host.startswith("[") or host.count(":") == 1:  # Some proxies add the client's port.
        host = host.partition("]")[0][1:] if host.startswith("[") else host.partition(":")[0]
    return host.removeprefix("::ffff:")
