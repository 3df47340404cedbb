"""gRPC reflection, under both of its names."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, Final

from google.protobuf import descriptor_pb2, descriptor_pool
from grpc_reflection.v1alpha import reflection, reflection_pb2

_V1: Final = "grpc.reflection.v1.ServerReflection"
REFLECTION_SERVICES: Final = reflection.SERVICE_NAME, _V1


def reflector(services: Sequence[str]) -> Callable[[AsyncIterator[Any]], AsyncIterator[Any]]:
    """Answers requests. grpcio has only v1alpha, and v1 is the same protocol by another name."""
    _describe_v1()
    servicer: Any = reflection.aio.ReflectionServicer([*services, *REFLECTION_SERVICES])
    return lambda requests: servicer.ServerReflectionInfo(requests, None)


def _describe_v1() -> None:
    """Tools such as grpcurl ask for the description of every service that is listed."""
    pool = descriptor_pool.Default()
    try:
        pool.FindServiceByName(_V1)
    except KeyError:
        file = descriptor_pb2.FileDescriptorProto.FromString(
            reflection_pb2.DESCRIPTOR.serialized_pb
        )
        file.name, file.package = "grpc/reflection/v1/reflection.proto", "grpc.reflection.v1"
        file.ClearField("options")
        for message in file.message_type:
            for field in message.field:
                if field.type_name:
                    field.type_name = field.type_name.replace("v1alpha", "v1")
        for method in file.service[0].method:
            method.input_type = method.input_type.replace("v1alpha", "v1")
            method.output_type = method.output_type.replace("v1alpha", "v1")
        pool.AddSerializedFile(file.SerializeToString())
