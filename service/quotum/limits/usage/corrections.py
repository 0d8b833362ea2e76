"""Sets a counter to what it should be. The caller holds the tenant's gate."""

from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid
from quotum.limits.decisions.answers import decision
from quotum.limits.rights.model import Quota


async def set_usage(
    tx: Transaction, tenant_id: str, dimension: str, used: int, expected: int | None, reason: str
) -> Quota:
    if min(used, expected or 0) < 0:
        raise Invalid("INVALID_QUANTITY", "used and expected_used cannot be negative.")
    answer = await tx.value(
        "SELECT quotum.set_usage(:id, :dimension, :used, :expected, :reason, :actor, :correlation)",
        id=tenant_id,
        dimension=fields.identifier("dimension", dimension),
        used=used,
        expected=expected,
        reason=fields.reason(reason),
        actor=tx.caller.actor,
        correlation=tx.caller.correlation_id,
    )
    return decision(tenant_id, answer).quotas[0]
