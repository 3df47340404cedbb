"""Reflection under its stable name. test_operations.py uses v1alpha."""

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc import aio
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse


async def test_v1_describes_every_service_that_it_lists(site):
    async with aio.insecure_channel(site.address) as channel:
        call = channel.stream_stream(
            "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
            ServerReflectionRequest.SerializeToString,
            ServerReflectionResponse.FromString,
        )()
        await call.write(ServerReflectionRequest(list_services=""))
        listed = [it.name for it in (await call.read()).list_services_response.service]
        assert {"cardhall.v1.MatchService", "grpc.reflection.v1.ServerReflection"} <= set(listed)
        for name in listed:
            await call.write(ServerReflectionRequest(file_containing_symbol=name))
            files = (await call.read()).file_descriptor_response.file_descriptor_proto
            file = FileDescriptorProto.FromString(files[0])
            assert name in [f"{file.package}.{service.name}" for service in file.service]
