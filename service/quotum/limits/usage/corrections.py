"""Sets a counter to what it should be. The caller holds the tenant's gate."""

from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid
from quotum.limits.decisions.answers import decision
from quotum.limits.rights.entities import counted_per
from quotum.limits.rights.model import Quota


async def set_usage(
    tx: Transaction, tenant_id: str, dimension: str, used: int, expected: int | None, reason: str
) -> Quota:
    if min(used, expected or 0) < 0:
        raise Invalid("INVALID_QUANTITY", "used and expected_used cannot be negative.")
    if per := await counted_per(tx, dimension):
        raise Invalid(
            "COUNTED_PER_ENTITY",
            f"{dimension!r} has a count for each {per}. Correct one with RecordUsage, Refund or"
            " Release.",
        )
    answer = await tx.value(
        "SELECT quotum.set_usage(:id, :dimension, :used, :expected, :reason, :actor, :correlation)",
        id=tenant_id,
        dimension=dimension,
        used=used,
        expected=expected,
        reason=fields.reason(reason),
        actor=tx.caller.actor,
        correlation=tx.caller.correlation_id,
    )
    return decision(tenant_id, answer).quotas[0]
