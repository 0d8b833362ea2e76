"""What waits for a lane: a queue for each tenant, served in rotation."""

import asyncio
from dataclasses import dataclass

from quotum.limits.decisions.answers import Answer
from quotum.limits.decisions.requests import Request

MAX_BATCH_SIZE = 128
MAX_BATCH_ITEMS = 1024
# A neighbour waits for two batches at most: the one in flight, and its own.
MAX_TENANT_ITEMS = 256


@dataclass(slots=True)
class Waiting:
    request: Request
    answer: asyncio.Future[Answer]
    is_patient: bool
    """Whether it waits for a gate that is held for long."""
    held_up_since: float = 0


class FairQueue:
    """A tenant's requests keep their order. One that has had its turn goes behind the others."""

    def __init__(self) -> None:
        self.size = 0
        self._queues: dict[str, list[Waiting]] = {}
        self._just_served: list[str] = []
        self._paused: set[str] = set()

    def of(self, tenant_id: str) -> list[Waiting]:
        return self._queues.get(tenant_id, [])

    def add(self, *arrivals: Waiting) -> None:
        queue_of = self._queues.setdefault
        for waiting in arrivals:
            queue_of(waiting.request[0], []).append(waiting)
        self.size += len(arrivals)

    def put_back(self, tenant_id: str, held_up: list[Waiting]) -> None:
        """Ahead of the tenant's later requests. All of them then wait for `resume`."""
        later = self._queues.pop(tenant_id, [])
        self._queues[tenant_id] = queue = [w for w in held_up + later if not w.answer.done()]
        self.size += len(queue) - len(later)
        self._paused.add(tenant_id)

    def resume(self, tenant_id: str) -> None:
        self._paused.discard(tenant_id)

    def next_batch(self) -> list[Waiting]:
        queues, paused = self._queues, self._paused
        # Only now, so that they are also behind those who came during their batch.
        for tenant_id in self._just_served:
            queues[tenant_id] = queues.pop(tenant_id)
        self._just_served.clear()

        batch: list[Waiting] = []
        emptied = []
        items = 0
        for tenant_id, queue in queues.items():
            if tenant_id in paused:
                continue
            taken, most_items = 0, items + MAX_TENANT_ITEMS
            for waiting in queue:
                taken += 1
                if not waiting.answer.done():
                    batch.append(waiting)
                    items += len(waiting.request[2].dimensions) or 1
                    if items >= most_items or len(batch) == MAX_BATCH_SIZE:
                        break
            self.size -= taken
            if taken == len(queue):
                emptied.append(tenant_id)
            else:
                del queue[:taken]
                self._just_served.append(tenant_id)
            if items >= MAX_BATCH_ITEMS or len(batch) == MAX_BATCH_SIZE:
                break
        for tenant_id in emptied:
            del queues[tenant_id]
        return batch
