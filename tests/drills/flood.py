"""Callers who send whole batches, once each: steadily, flat out, or faster than can be decided."""

import asyncio
import itertools
import time

import grpc

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.drills.journal import Call, Kind
from tests.drills.plans import EVENTS
from tests.drills.sending import ATTEMPT_SECONDS, RETRY_SECONDS, note_failure, status_of

TIMES = 10
BATCH = 250
BATCHES_AT_PEAK = 8
PEAK_SECONDS = 1
MOST_BATCHES = 2400

_PATH = "/quotum.v1.EntitlementService/BatchCheckAndConsume"
_STAMP = "flood-######"
_CODES = {code.value[0]: code.name for code in grpc.StatusCode}


class Flood:
    """It stamps one serialized batch and reads the answers later, or it could not keep up."""

    def __init__(self, channels, key, tenants):
        self._servers = itertools.cycle([each.unary_unary(_PATH) for each in channels])
        self._metadata = [("authorization", f"Bearer {key}")]
        self._tenants = list(itertools.islice(itertools.cycle(tenants), BATCH))
        items = [{"dimension": EVENTS, "quantity": 1}]
        requests = [
            {"tenant_id": tenant, "idempotency_key": f"{_STAMP}-{place}", "items": items}
            for place, tenant in enumerate(self._tenants)
        ]
        self._batch = pb.BatchCheckAndConsumeRequest(requests=requests).SerializeToString()
        self._stamps = (f"flood-{n:06}" for n in itertools.count())
        self._sent = []
        self.answered = 0

    async def trickle(self, batches_a_second, is_over):
        async with asyncio.TaskGroup() as tasks:
            while not is_over():
                tasks.create_task(self._send())
                await asyncio.sleep(1 / batches_a_second)

    async def keep_busy(self, is_over):
        async def one_after_another():
            while not is_over():
                if not await self._send():
                    await asyncio.sleep(RETRY_SECONDS)

        await asyncio.gather(*(one_after_another() for _ in range(BATCHES_AT_PEAK)))

    async def measure_peak(self):
        """In batches a second."""
        started, before = time.monotonic(), len(self._sent)
        await self.keep_busy(lambda: time.monotonic() > started + PEAK_SECONDS)
        return (len(self._sent) - before) / (time.monotonic() - started)

    async def offer(self, batches_a_second, seconds):
        """Returns the rate at which it really sent."""
        started, total = time.monotonic(), min(round(batches_a_second * seconds), MOST_BATCHES)
        async with asyncio.TaskGroup() as tasks:
            for number in range(total):
                if (early := started + number / batches_a_second - time.monotonic()) > 0:
                    await asyncio.sleep(early)
                tasks.create_task(self._send())
            return total / (time.monotonic() - started)

    def has_been_refused(self):
        return any(answer == ("UNAVAILABLE", "SERVER_FULL") for *_, answer in self._sent)

    def calls(self):
        for stamp, sent_at, answered_at, answer in self._sent:
            calls = [
                Call(tenant, Kind.CONSUME, f"{stamp}-{n}", EVENTS, 1, sent_at=sent_at, unanswered=1)
                for n, tenant in enumerate(self._tenants)
            ]
            if isinstance(answer, bytes):
                results = pb.BatchCheckAndConsumeResponse.FromString(answer).results
                for call, result in zip(calls, results, strict=True):
                    if result.HasField("error"):
                        note_failure(call, _CODES[result.error.code], result.error.reason)
                    else:
                        call.unanswered = 0
                        call.hear(result.response, answered_at)
            else:
                for call in calls:
                    note_failure(call, *answer)
            yield from calls

    async def _send(self):
        stamp, sent_at = next(self._stamps), time.monotonic()
        batch = self._batch.replace(_STAMP.encode(), stamp.encode())
        answer = "CANCELLED", ""  # If the run is stopped while it is on its way.
        try:
            answer = await next(self._servers)(
                batch, timeout=ATTEMPT_SECONDS, metadata=self._metadata
            )
        except grpc.aio.AioRpcError as error:
            answer = status_of(error)
        finally:
            self._sent.append((stamp, sent_at, time.monotonic(), answer))
        if is_answered := isinstance(answer, bytes):
            results = pb.BatchCheckAndConsumeResponse.FromString(answer).results
            self.answered += sum(result.HasField("response") for result in results)
        return is_answered
