"""Connect and gRPC-Web spoken from their specifications, with no library in between."""

import asyncio
import base64
import http.client
import json
import struct
from dataclasses import dataclass
from urllib.parse import unquote

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from google.rpc import error_details_pb2, status_pb2

from cardhall.client import CardhallError

PROTOCOLS = ["json", "proto", "grpc-web"]
CODES = {code.value[0]: code for code in grpc.StatusCode}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def connect(site, tls=None):
    if tls:
        return http.client.HTTPSConnection(site.server.http_address, context=tls)
    return http.client.HTTPConnection(site.server.http_address)


async def fetch(site, path, body=None, headers=None, method=None, tls=None):
    def exchange():
        connection = connect(site, tls)
        try:
            verb = method or ("GET" if body is None else "POST")
            connection.request(verb, path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    return await asyncio.to_thread(exchange)


async def post_json(site, name, text, headers=None):
    headers = {"content-type": "application/json", **(headers or {})}
    return await fetch(site, f"/cardhall.v1.{name}", text, headers)


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0)


async def seconds_pass(site, seconds, port=None):
    """For a port's heartbeats and timeouts, which from now on ignore real time."""
    port = port or site.server._http
    port.sweeping.cancel()
    for _ in range(seconds):
        await port.sweep()


class Call:
    """One RPC, whose responses are read one at a time. A refusal is a CardhallError."""

    def __init__(self, site, protocol, name, request, token=None):
        method = descriptor_pool.Default().FindMethodByName(f"cardhall.v1.{name.replace('/', '.')}")
        self.protocol = protocol
        self.response_type = message_factory.GetMessageClass(method.output_type)
        self.enveloped = method.server_streaming or protocol == "grpc-web"
        body = request.SerializeToString()
        if protocol == "json":
            body = json_format.MessageToJson(request).encode()
        if self.enveloped:
            body = struct.pack(">BI", 0, len(body)) + body
        prefix = "connect+" if method.server_streaming and protocol != "grpc-web" else ""
        headers = {"content-type": f"application/{prefix}{protocol}"}
        if token:
            headers["authorization"] = f"Bearer {token}"
        self.connection = connect(site)
        self.connection.request("POST", f"/cardhall.v1.{name}", body, headers)
        self.response = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.response:
            self.response.close()
        self.connection.close()

    async def next(self):
        """None at a stream's clean end."""
        return await asyncio.to_thread(self._read)

    async def rest(self):
        responses = []
        while (response := await self.next()) is not None:
            responses.append(response)
        return responses

    def _read(self):
        self.response = self.response or self.connection.getresponse()
        if not self.enveloped:
            body = self.response.read()
            if self.response.status != 200:
                raise _connect_error(json.loads(body))
            return self._parse(body)
        flags, size = struct.unpack(">BI", self.response.read(5))
        body = self.response.read(size) if size else b""  # read(0) would wait for a chunk.
        if not flags:
            return self._parse(body)
        if self.protocol == "grpc-web":
            _check_trailers(dict(line.split(": ", 1) for line in body.decode().splitlines()))
        elif error := json.loads(body).get("error"):
            raise _connect_error(error)
        return None

    def _parse(self, body):
        if self.protocol == "json":
            return json_format.Parse(body, self.response_type())
        return self.response_type.FromString(body)


async def call(site, protocol, name, request, token=None):
    with Call(site, protocol, name, request, token) as one:
        return await one.next()


def _connect_error(error):
    details = [_unpadded(detail["value"]) for detail in error.get("details", ())]
    return _error(grpc.StatusCode[error["code"].upper()], error["message"], details)


def _check_trailers(trailers):
    if code := int(trailers["grpc-status"]):
        status = status_pb2.Status.FromString(
            _unpadded(trailers.get("grpc-status-details-bin", ""))
        )
        details = [detail.value for detail in status.details]
        raise _error(CODES[code], unquote(trailers["grpc-message"]), details)


def _error(code, message, details):
    info = error_details_pb2.ErrorInfo.FromString(b"".join(details))
    return CardhallError(code, info.reason, message, info.metadata)


def _unpadded(text):
    return base64.b64decode(text + "==")
