"""Sends the journal's calls, and notes in each what came of every attempt."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import grpc

from quotum_client import AsyncClient, QuotumError, Unavailable
from quotum_client._replicas import CHANNEL_OPTIONS
from quotum_client._wire import REASON_TRAILER
from tests.support.api import Api

ATTEMPT_SECONDS = 2
LONGEST_ATTEMPT_SECONDS = 10
RETRY_SECONDS = 0.1
SERVER_FULL = "SERVER_FULL"

_NO_ANSWER = ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED")
# With no reason of Quotum's, these are how gRPC reports a connection that broke or was shed.
_BROKEN = ("INTERNAL", "UNKNOWN", "RESOURCE_EXHAUSTED")


def note_failure(call, code, reason):
    """The attempt is counted as unanswered already."""
    if reason == SERVER_FULL:
        call.unanswered -= 1
    elif code not in _NO_ANSWER and (reason or code not in _BROKEN):
        call.error = f"{code} {reason}"


def status_of(error):
    return error.code().name, dict(tuple(error.trailing_metadata() or ())).get(REASON_TRAILER, "")


class Sender:
    def __init__(self, servers, client, flood_channels):
        self.servers, self.flood_channels = servers, flood_channels
        self._client = client

    async def unary(self, call, server, method, fields, *, is_patient):
        """Returns the answer if it acknowledges the call. A patient caller goes round the servers
        with the same key until it has an answer."""
        timeout = ATTEMPT_SECONDS
        while True:
            invoke = getattr(self.servers[server % len(self.servers)], method)
            call.unanswered += 1
            try:
                response = await invoke(timeout, [("x-correlation-id", call.key)], **fields)
            except grpc.aio.AioRpcError as error:
                note_failure(call, *status_of(error))
            else:
                call.unanswered -= 1
                return response if call.hear(response) else None
            await asyncio.sleep(RETRY_SECONDS)
            if call.error or not is_patient:
                return None
            server, timeout = server + 1, min(timeout * 1.25, LONGEST_ATTEMPT_SECONDS)

    async def batched(self, call):
        """Through the Python client, with its own batches, retries and choice of server."""
        call.unanswered += 1
        try:
            decision = await self._client.check_and_consume(
                call.tenant, {call.dimension: call.quantity}, idempotency_key=call.key
            )
        except Unavailable:
            return
        except QuotumError as error:
            call.error = f"{error.code.name} {error.reason}"
            return
        call.unanswered -= 1
        call.hear(decision.response)


@asynccontextmanager
async def sender(addresses, key):
    async with AsyncExitStack() as stack:

        async def connect(*more):
            opened = (grpc.aio.insecure_channel(e, [*CHANNEL_OPTIONS, *more]) for e in addresses)
            return [await stack.enter_async_context(each) for each in opened]

        servers = [Api(channel, key) for channel in await connect()]
        flood_channels = await connect(("grpc.use_local_subchannel_pool", 1))
        client = AsyncClient(addresses, api_key=key, timeout=2 * ATTEMPT_SECONDS)
        yield Sender(servers, await stack.enter_async_context(client), flood_channels)
