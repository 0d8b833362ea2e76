"""Fetches entitlements into the cache, and listens for what ends them."""

import threading
import time
from contextlib import suppress
from typing import Any

import grpc

from quotum_client._cache import RECONNECT_SECONDS, SILENCE_SECONDS, Cache, Entry, Named
from quotum_client._errors import QuotumError, Unavailable, too_late, translated
from quotum_client._replicas import Replicas
from quotum_client._sync.transport import attempt
from quotum_client._wire import GET_ENTITLEMENTS, WATCH
from quotum_client.v1 import entitlement_service_pb2 as pb


class Reader:
    def __init__(self, replicas: Replicas, cache: Cache) -> None:
        self._replicas = replicas
        self._cache = cache
        self._is_started = threading.Lock()
        self._stream: Any = None
        self._opened_at = 0.0

    def keep_watching(self) -> None:
        if self._is_started.acquire(blocking=False):
            threading.Thread(target=self._watch, name="quotum-watch", daemon=True).start()
        elif time.monotonic() > max(self._opened_at, self._cache.heard_at) + SILENCE_SECONDS:
            self._end_stream()  # A blocking read has no timeout of its own.

    def close(self) -> None:
        self._cache.expire_all()
        self._end_stream()

    def _end_stream(self) -> None:
        if self._stream is not None:
            self._stream.cancel()

    def fetch(self, tenant_id: str, who: Named, with_usage: bool, deadline: float) -> Entry:
        request = pb.GetEntitlementsRequest(tenant_id=tenant_id, entities=dict(who))
        fetch = self._cache.begin(tenant_id, who)
        if not fetch.turn.acquire(timeout=min(max(deadline - time.monotonic(), 0), 86400)):
            raise too_late()
        try:
            # The thread that had the turn before may have fetched it.
            return self._cache.fresh(tenant_id, with_usage, who) or self._cache.keep(
                fetch, attempt(self._replicas, GET_ENTITLEMENTS, request, deadline)
            )
        finally:
            self._cache.end(fetch)
            fetch.turn.release()

    def _watch(self) -> None:
        # Either of these means that the client has been closed.
        with suppress(QuotumError, ValueError):
            while True:
                time.sleep(self._listen())

    def _listen(self) -> float:
        """Returns how long to wait before listening again."""
        self._opened_at = time.monotonic()
        self._stream = self._replicas.pick().stream(WATCH)(
            pb.WatchEntitlementsRequest(), metadata=self._replicas.credentials
        )
        try:
            for news in self._stream:
                if self._replicas.is_closed:
                    self._end_stream()
                self._cache.hear(news)
        except grpc.RpcError as error:
            if not isinstance(translated(error), Unavailable):
                return SILENCE_SECONDS
        finally:
            self._cache.note_gap()
        return RECONNECT_SECONDS
