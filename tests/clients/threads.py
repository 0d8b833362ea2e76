"""Lets one test drive either client: each call of Client runs in a thread, and is awaited."""

import asyncio
import contextvars
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from quotum_client._base import Service
from tests.support.waiting import eventually

_THREADS = ThreadPoolExecutor(128)


async def in_thread(function, *arguments, **options):
    call = partial(contextvars.copy_context().run, function, *arguments, **options)
    return await asyncio.get_running_loop().run_in_executor(_THREADS, call)


class Threaded:
    def __init__(self, wrapped):
        self._wrapped = wrapped

    def __getattr__(self, name):
        found = getattr(self._wrapped, name)
        if isinstance(found, Service):
            return Threaded(found)
        return partial(in_thread, found) if callable(found) else found

    def reserve(self, *arguments, **options):
        return self._entered(self._wrapped.reserve(*arguments, **options))

    def hold(self, *arguments, **options):
        return self._entered(self._wrapped.hold(*arguments, **options))

    @asynccontextmanager
    async def _entered(self, block):
        reservation = await in_thread(block.__enter__)
        try:
            yield reservation
        except BaseException:
            if not await in_thread(block.__exit__, *sys.exc_info()):
                raise
        else:
            await in_thread(block.__exit__, None, None, None)


async def start(client, call):
    """Returns the call's task once it has been sent or queued."""
    batcher = client._batcher

    def waiting():
        return batcher._senders + len(batcher._queue)

    async def has_joined():
        await asyncio.sleep(0.001)
        return task.done() or waiting() > before

    before = waiting() if isinstance(client, Threaded) else None
    task = asyncio.create_task(call)
    if before is not None:
        await eventually(has_joined)
    for _ in range(3):
        await asyncio.sleep(0)
    return task
