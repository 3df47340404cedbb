"""Health checks and reflection on the gRPC port."""

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub


@pytest.fixture
async def channel(site):
    async with grpc.aio.insecure_channel(site.address) as channel:
        yield channel


async def test_open_watches_and_reflection_are_ended_when_the_server_stops(site, channel):
    """If they were left for the end of the grace period, they would be told nothing."""
    watch = HealthStub(channel).Watch(HealthCheckRequest())
    reflection = ServerReflectionStub(channel).ServerReflectionInfo()
    await reflection.write(ServerReflectionRequest(list_services=""))
    assert (await reflection.read()).list_services_response.service
    assert (await watch.read()).status == HealthCheckResponse.SERVING
    await site.stop()
    assert (await watch.read()).status == HealthCheckResponse.NOT_SERVING
    for call in (watch, reflection):
        assert await call.details() == "the server is shutting down; try again"


async def test_an_unknown_service_is_answered_as_the_protocol_says(channel):
    health, request = HealthStub(channel), HealthCheckRequest(service="nothing")
    assert await health.Check(request).code() is grpc.StatusCode.NOT_FOUND
    assert (await health.Watch(request).read()).status == HealthCheckResponse.SERVICE_UNKNOWN
    known = HealthCheckRequest(service="cardhall.v1.MatchService")
    assert (await health.Check(known)).status == HealthCheckResponse.SERVING


@pytest.mark.parametrize("body", [b"\xff", bytes(5000)], ids=["malformed", "large"])
async def test_a_bad_health_request_is_refused(channel, body):
    call = channel.unary_unary("/grpc.health.v1.Health/Check")(body)
    assert await call.code() is grpc.StatusCode.INVALID_ARGUMENT
