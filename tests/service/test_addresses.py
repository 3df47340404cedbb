"""Whose address a limit counts against."""

import grpc
import pytest

from cardhall import v1
from cardhall.service.transports.addresses import ClientAddresses


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "client"),
    [
        ("192.0.2.9", "192.0.2.1", "192.0.2.9"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "192.0.2.7, 192.0.2.1", "192.0.2.1"),
        ("::ffff:10.0.0.1", "192.0.2.1,10.0.0.2", "192.0.2.1"),
        ("[::1]", "192.0.2.1:4711", "192.0.2.1"),
        ("::1", "[2001:DB8::1]:4711", "2001:db8::1"),
    ],
)
def test_only_what_a_trusted_proxy_wrote_counts(peer, forwarded_for, client):
    assert ClientAddresses(["10.0.0.0/8", "::1"]).of(peer, forwarded_for) == client


@pytest.mark.parametrize(("trusted", "allowed"), [((), 1), (("127.0.0.1",), 2)])
async def test_grpc_callers_behind_a_trusted_proxy_have_their_own_allowances(
    site, trusted, allowed
):
    await site.restart(limits={"creations_per_minute": 1}, trusted_proxies=trusted)
    request, codes = v1.CreateMatchRequest(game_id="junipoak"), []
    for address in ("192.0.2.1", "192.0.2.2", "192.0.2.1"):
        call = site.client.matches.CreateMatch(request, metadata=[("x-forwarded-for", address)])
        codes.append(await call.code())
    assert codes.count(grpc.StatusCode.OK) == allowed
