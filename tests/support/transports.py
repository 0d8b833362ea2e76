"""Runs a test twice: with `api` calling by gRPC, and by HTTP and JSON."""

import asyncio
import base64

import grpc
import httpx
import pytest
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from google.rpc import status_pb2

from tests.support.api import METHODS


class HttpChannel:
    """As much of a gRPC channel as `Api` uses. Streams stay on gRPC, which alone has them."""

    def __init__(self, client, channel):
        self._client, self.unary_stream = client, channel.unary_stream

    def unary_unary(self, path, *_):
        return lambda request, **options: asyncio.create_task(self._call(path, request, **options))

    async def _call(self, path, request, timeout, metadata):
        fields = json_format.MessageToDict(request)
        response = await self._client.post(path, json=fields, headers=metadata, timeout=timeout)
        if not response.is_success:
            raise _as_grpcs(response.json())
        kind = GetMessageClass(METHODS[path.rpartition("/")[2]].output_type)
        return json_format.Parse(response.content, kind())


def _as_grpcs(error):
    details = [
        {"type_url": f"/{each['type']}", "value": base64.b64decode(each["value"] + "==")}
        for each in error["details"]
    ]
    status = status_pb2.Status(details=details).SerializeToString()
    trailers = grpc.aio.Metadata(("grpc-status-details-bin", status))
    code = grpc.StatusCode[error["code"].upper()]
    return grpc.aio.AioRpcError(code, grpc.aio.Metadata(), trailers, error["message"])


@pytest.fixture(params=["grpc", "http"])
async def each_transport(request, api):
    channel = api.channel
    # Loading the system's authorities would take longer than most tests.
    async with httpx.AsyncClient(base_url=api.replica.http_url, verify=False) as client:
        if request.param == "http":
            api.channel = HttpChannel(client, channel)
        yield
    api.channel = channel
