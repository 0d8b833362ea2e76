"""Sends a batch to the decision procedure, and puts its answers back in the batch's order."""

from collections.abc import Sequence
from typing import Any

from quotum.base.db.link import Link
from quotum.limits.decisions.requests import Operation, Request

Answer = Sequence[Any]
"""In the order of the SQL type `quotum.answer_v1`."""

_DECIDE = "CALL quotum.decide_v1($1, $2, $3, NULL)"


async def exchange(link: Link, requests: list[Request], wait: bool) -> Sequence[Answer]:
    others = _tenants_asking_more(requests) if len(requests) > 1 else {requests[0].tenant_id}
    plain = [place for place, each in enumerate(requests) if each.tenant_id not in others]
    if not plain:
        in_order: list[Answer] = (await link.value(_DECIDE, requests, wait, None))[0]
        return in_order

    rest = [place for place, each in enumerate(requests) if each.tenant_id in others]
    columns = _columns([requests[place] for place in plain])
    decided, counted = await link.value(_DECIDE, [requests[n] for n in rest], wait, columns)
    answers: list[Answer] = [()] * len(requests)
    if counted and counted[0]:
        for number, used, limit, level, start, end in zip(*counted, strict=True):
            place = plain[number - 1]
            dimension, left = requests[place].items[0][0], None if limit is None else limit - used
            quota = (dimension, used, True, limit, level, start, end, left, 0)
            answers[place] = ("allowed", None, None, None, (quota,), None, None, None)
    if decided:
        left_over = [place for place in plain if not answers[place]]
        for place, answer in zip(rest + left_over, decided, strict=True):
            answers[place] = answer
    return answers


def _tenants_asking_more(requests: list[Request]) -> set[str]:
    """Than plain consumptions under different keys. All their requests go as rows, in order."""
    found, keys = set(), set()
    for each in requests:
        key = each.tenant_id, each.idempotency_key
        if (
            each.operation is not Operation.CONSUME
            or len(each.items) != 1
            or each.occurred_at
            or "\n" in each.reference
            or (each.bound_tenant and each.bound_tenant != each.tenant_id)
            or key in keys
        ):
            found.add(each.tenant_id)
        keys.add(key)
    return found


def _columns(requests: list[Request]) -> tuple[str | bytes, ...]:
    """In the order of the SQL type `quotum.plain_v1`. Only a reference can hold a line break."""
    _, tenants, keys, digests, items, _, notes, actors, correlations, *_ = zip(
        *requests, strict=True
    )
    dimensions, quantities = zip(*[each[0] for each in items], strict=True)
    texts = tenants, keys, dimensions, map(str, quantities), notes, actors, correlations
    return *map("\n".join, texts), b"".join(digests)
