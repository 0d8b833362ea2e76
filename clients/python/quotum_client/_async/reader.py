"""Fetches entitlements into the cache, and listens for what ends them."""

import asyncio
import contextvars
import time
from contextlib import suppress

import grpc
from grpc.aio import EOF

from quotum_client._async.transport import attempt
from quotum_client._cache import RECONNECT_SECONDS, SILENCE_SECONDS, Cache, Entry, Fetch, Named
from quotum_client._errors import QuotumError, Unavailable, own_copy, too_late, translated
from quotum_client._replicas import Replicas
from quotum_client._wire import GET_ENTITLEMENTS, WATCH
from quotum_client.v1 import entitlement_service_pb2 as pb


class Reader:
    def __init__(self, replicas: Replicas, cache: Cache) -> None:
        self._replicas = replicas
        self._cache = cache
        self._watching: asyncio.Task[None] | None = None
        self._fetching: dict[Fetch, asyncio.Task[Entry | QuotumError]] = {}

    def keep_watching(self) -> None:
        if self._watching is None and not self._replicas.is_closed:
            self._watching = asyncio.create_task(self._watch(), context=contextvars.Context())

    async def close(self) -> None:
        if self._watching is not None:
            self._watching.cancel()
            await asyncio.wait([self._watching])

    async def fetch(self, tenant_id: str, who: Named, with_usage: bool, deadline: float) -> Entry:
        """Tasks share one answer, which has the usage whether or not they want it."""
        request = pb.GetEntitlementsRequest(tenant_id=tenant_id, entities=dict(who))
        fetch = self._cache.begin(tenant_id, who)
        if fetch not in self._fetching:
            self._fetching[fetch] = asyncio.create_task(self._fetch(fetch, request, deadline))
        done, _ = await asyncio.wait([self._fetching[fetch]], timeout=deadline - time.monotonic())
        result = done.pop().result() if done else too_late()
        if isinstance(result, QuotumError):
            raise own_copy(result)
        return result

    async def _fetch(
        self, fetch: Fetch, request: pb.GetEntitlementsRequest, deadline: float
    ) -> Entry | QuotumError:
        try:
            response = await attempt(self._replicas, GET_ENTITLEMENTS, request, deadline)
            return self._cache.keep(fetch, response)
        except QuotumError as error:
            return error
        finally:
            self._cache.end(fetch)
            del self._fetching[fetch]

    async def _watch(self) -> None:
        while not self._replicas.is_closed:
            replica = self._replicas.pick()
            stream = replica.stream(WATCH)(
                pb.WatchEntitlementsRequest(), metadata=self._replicas.credentials
            )
            wait = RECONNECT_SECONDS
            try:
                with suppress(TimeoutError):
                    while True:
                        # Not wait_for, which in Python 3.11 can swallow the cancellation of close.
                        async with asyncio.timeout(SILENCE_SECONDS):
                            news = await stream.read()
                        if news is EOF:
                            break
                        self._cache.hear(news)
            except grpc.RpcError as error:
                if not isinstance(translated(error), Unavailable):
                    wait = SILENCE_SECONDS
            finally:
                stream.cancel()
                self._cache.note_gap()
            await asyncio.sleep(wait)
