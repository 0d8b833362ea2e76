"""Dramatiq on Redis. A message only names a run, so losing one loses nothing."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import dramatiq
import redis
from dramatiq.brokers.redis import RedisBroker
from redis.exceptions import AskError, ClusterCrossSlotError, ClusterDownError

from quotum.base.errors import Invalid, Unavailable

TIMEOUT_SECONDS = 3
LOOK_EVERY_MS = 200

_ACTOR = "sweep.run"
_QUEUE = "sweeps"
_OF_CLUSTERS = (AskError, ClusterCrossSlotError, ClusterDownError)
_NO_SELECT = "SELECT is not allowed in cluster mode"  # Redis gives it no code.


def _sharded() -> Invalid:
    return Invalid(
        "REDIS_SHARDED",
        "QUOTUM_REDIS_URL names a Redis in cluster mode, and Quotum needs one that is not sharded."
        " Name a single Redis or Valkey, with cluster mode disabled. The smallest will do.",
    )


def _refuse_if_sharded(error: redis.RedisError) -> None:
    if isinstance(error, _OF_CLUSTERS) or _NO_SELECT in str(error):
        raise _sharded() from None


class Broker:
    def __init__(self, url: str) -> None:
        try:
            self._redis = redis.Redis.from_url(
                url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS
            )
            self._redis.connection_pool.make_connection()  # Checks the URL's options.
        except (ValueError, TypeError):
            # The library's error could quote a piece of the password.
            raise Invalid(
                "INVALID_SETTING", "QUOTUM_REDIS_URL: write it as redis://:PASSWORD@HOST:PORT/0"
            ) from None
        # No middleware: retries and time limits belong to the run's row, which survives Redis.
        self._broker = RedisBroker(client=self._redis, namespace="quotum", middleware=[])  # type: ignore[no-untyped-call]

    def close(self) -> None:
        self._redis.close()

    async def require_unsharded(self) -> None:
        """Dramatiq's scripts use keys that they do not declare. A Redis that is away may pass."""
        try:
            cluster = await asyncio.to_thread(self._redis.info, "cluster")
        except redis.RedisError as error:
            _refuse_if_sharded(error)
        else:
            if cluster.get("cluster_enabled"):
                raise _sharded()

    async def send(self, run_id: str) -> None:
        message: dramatiq.Message[None] = dramatiq.Message(_QUEUE, _ACTOR, (run_id,), {}, {})
        try:
            await asyncio.to_thread(self._broker.enqueue, message)
        except redis.RedisError as error:
            _refuse_if_sharded(error)
            if isinstance(error, redis.ResponseError):
                await self.require_unsharded()
            raise Unavailable(
                "REDIS_UNAVAILABLE",
                f"Redis did not take the sweep ({type(error).__name__}). Check QUOTUM_REDIS_URL,"
                " and that Redis is running. The workers start the sweep once it is back.",
            ) from None

    @asynccontextmanager
    async def consuming(self, on_run: Callable[[str], None]) -> AsyncIterator[None]:
        """Calls `on_run` in this event loop for each message."""
        loop = asyncio.get_running_loop()

        @dramatiq.actor(broker=self._broker, actor_name=_ACTOR, queue_name=_QUEUE)
        def run_sweep(run_id: str) -> None:
            loop.call_soon_threadsafe(on_run, run_id)

        worker = dramatiq.Worker(self._broker, worker_timeout=LOOK_EVERY_MS, worker_threads=1)
        worker.start()
        try:
            yield
        finally:
            await asyncio.to_thread(worker.stop, TIMEOUT_SECONDS * 1000)
