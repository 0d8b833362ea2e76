"""A month of invented usage, decided day by day as real usage would be."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from quotum.base.db.connections import driver_connection
from quotum.base.db.transactions import Transaction
from quotum.limits.decisions.requests import Operation, Request, encoded, renewal, request, use
from quotum.limits.rights.reading import get_entitlements

DAYS = 30

# How busy each day is, in turn.
_PERCENTS = (100, 120, 90, 110, 130, 50, 40, 105, 95, 125, 80)
# A member, its model, and its messages and images on an ordinary day.
_MEMBERS = (
    ("ana", "large", 240, 14),
    ("bo", "small", 280, 3),
    ("cy", "large", 60, 11),
    ("dee", "small", 120, 0),
)


class Usage:
    def __init__(self, now: datetime) -> None:
        self._now = now
        self._requests: dict[int, list[Request]] = defaultdict(list)
        """By how many days ago."""

    async def spread(
        self, tx: Transaction, tenant_id: str, totals: Mapping[str, int], days: int = DAYS
    ) -> None:
        """Each total is reached today, in the present window. Earlier windows are quieter."""
        items = defaultdict(list)
        for quota in (await get_entitlements(replace(tx, now=self._now), tenant_id)).quotas:
            total, start = totals.get(quota.dimension, 0), quota.window_start
            within = min((self._now - start).days + 1, days) if start else days
            weights = [_percent(ago) for ago in range(within)]
            # What had been used by the end of each day.
            reached = [total * sum(weights[ago:]) // sum(weights) for ago in range(within + 1)]
            for ago in range(days):
                earlier = total * _percent(ago) // 4000
                if quantity := reached[ago] - reached[ago + 1] if ago < within else earlier:
                    items[ago].append((quota.dimension, quantity))
        for ago, used in items.items():
            contents = use(tx.caller, Operation.CONSUME, used)
            self._requests[ago].append(request(tenant_id, f"usage-{ago}", contents))

    def spend_credits(self, tx: Transaction, tenant_id: str) -> None:
        for ago in range(DAYS):
            for turn, (member, model, messages, images) in enumerate(_MEMBERS):
                usual = {"messages": messages, "images": images}
                items = [(name, n * _percent(ago + turn) // 100) for name, n in usual.items() if n]
                contents = use(
                    tx.caller,
                    Operation.CONSUME,
                    items,
                    entities={"member": member},
                    properties={"model": model},
                )
                self._requests[ago].append(request(tenant_id, f"{member}-{ago}", contents))

    async def consume(self, tx: Transaction, ago: int) -> None:
        await _decide(tx, self._requests[ago])


async def lease_messages(tx: Transaction, tenant_id: str) -> None:
    """Nothing renews it, so it soon lapses."""
    contents = renewal(tx.caller, "chat-1", "demo", "messages", {"member": "bo"}, {}, 0, 40)
    await _decide(tx, [request(tenant_id, "", contents)])


def _percent(ago: int) -> int:
    return _PERCENTS[ago % len(_PERCENTS)]


async def _decide(tx: Transaction, requests: Sequence[Request]) -> None:
    driver = await driver_connection(tx.connection)
    await driver.execute(
        "SELECT quotum.decide(quotum.decoded($1, $2, $3, $4), true)", *encoded(requests)
    )
