"""What a streaming call goes through. It has no deadline, so its key is checked again and again."""

import asyncio
from contextlib import aclosing
from typing import Any

from google.protobuf.message_factory import GetMessageClass
from grpc.aio import ServicerContext

from quotum.accounts.keys.scopes import require
from quotum.backend import Backend
from quotum.base.caller import new_correlation_id
from quotum.base.errors import Unavailable
from quotum.rpc.calls import fail, reported, secret_in
from quotum.rpc.services import Stream
from quotum_client._codecs import from_protobuf

WRITE_TIMEOUT_SECONDS = 5


async def answer_stream(
    backend: Backend, stream: Stream, payload: bytes, context: ServicerContext[bytes, bytes]
) -> None:
    correlation_id = new_correlation_id()
    metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
    try:
        secret = secret_in(metadata)
        caller = await backend.keyring.authenticate(secret, correlation_id)
        require(caller, stream.scope)
        request = from_protobuf(GetMessageClass(stream.descriptor.input_type), payload)
        async with aclosing(stream.handler(backend, caller, request)) as messages:
            async for message in messages:
                await backend.keyring.authenticate(secret, correlation_id)
                await _write(context, message.SerializeToString())
    except Exception as error:
        if not context.done():
            fail(context, reported(error, stream.descriptor.name, correlation_id), correlation_id)


async def _write(context: ServicerContext[bytes, bytes], message: bytes) -> None:
    try:
        async with asyncio.timeout(WRITE_TIMEOUT_SECONDS):
            await context.write(message)
    except TimeoutError:
        raise Unavailable(
            "WATCHER_TOO_SLOW", "You stopped reading. Forget what you hold, and watch again."
        ) from None
