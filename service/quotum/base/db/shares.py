"""Keeps one tenant from taking all of a pool's connections."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# Of one method, for one tenant. Its other calls wait, and not ahead of others for the pool.
CALLS_AT_ONCE = 3


class Shares:
    """Each tenant has this many places. The rest of its work waits in order, with no connection."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._semaphores: dict[str, asyncio.Semaphore] = {}
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def of(self, tenant_id: str) -> AsyncIterator[None]:
        semaphore = self._semaphores.setdefault(tenant_id, asyncio.Semaphore(self._places))
        self._users[tenant_id] += 1
        try:
            async with semaphore:
                yield
        finally:
            self._users[tenant_id] -= 1
            if not self._users[tenant_id]:
                del self._users[tenant_id], self._semaphores[tenant_id]
