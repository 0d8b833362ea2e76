"""Compares how tenants stand in the real tables with how they stand in the sandbox."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from quotum.admin.simulation.model import (
    Denied,
    FeatureChange,
    Overage,
    OverLimit,
    TenantOverage,
)
from quotum.admin.simulation.sandbox import sandboxed
from quotum.base.db.connections import DriverConnection

# A tenant's features now, and the overage of its windows that reach into the period. Each is priced
# on the plan with which it ended, and includes the most that any of its plans did.
_STANDING = """
    SELECT id, (
        SELECT quotum.features(features, id, subscription, $3) FROM quotum.rights(id, $3) AS rights
        LEFT JOIN quotum.plan_versions AS sold ON (sold.plan, version) = (rights.plan, plan_version)
    ) AS features, (
        SELECT jsonb_object_agg(currency, amount) FROM (
            SELECT price ->> 'currency' AS currency, round(sum(quotum.unit_price(price) * greatest(
                quotum.unpaid(counter) - reserved + quotum.reserved_prepaid(counter)
                    - quotum.rollover_balance(counter) - included,
                0
            ))) AS amount
            FROM quotum.counters AS counter, LATERAL (
                SELECT max(quotum.included(
                        dimension, terms.plan, version, (subscription -> 'quantity')::bigint
                    )) AS included,
                    (array_agg(overage -> dimension ORDER BY instant DESC))[1] AS price
                FROM quotum.catalog, unnest(ARRAY(
                    SELECT until - interval '1 microsecond' FROM quotum.past_rights
                    WHERE tenant_id = id AND until > window_start AND until < window_end
                ) || least(window_end - interval '1 microsecond', $3)) AS instant,
                quotum.rights_from(id, instant) AS held, quotum.plan_versions AS terms
                WHERE terms.plan = coalesce(held.plan, default_plan)
                    AND version = coalesce(held.plan_version, default_plan_version)
            ) AS priced
            WHERE (tenant_id, entity) = (id, '') AND window_end > $2 AND price IS NOT NULL
                AND dimension = ANY (ARRAY(SELECT dimension FROM quotum.meters WHERE until IS NULL))
            GROUP BY 1
        ) AS by_currency
    ) AS overage
    FROM quotum.tenants WHERE id = ANY ($1)
"""
_NOTE_BEFORE = f"INSERT INTO pg_temp.standings {_STANDING}"
_COMPARE = f"""
    WITH after AS MATERIALIZED ({sandboxed(_STANDING)})
    SELECT id, coalesce(before.features, '{{}}'), coalesce(after.features, '{{}}'),
        coalesce(before.overage, '{{}}'), coalesce(after.overage, '{{}}')
    FROM after JOIN pg_temp.standings AS before USING (id)
    WHERE before.features <> after.features OR coalesce(before.overage, after.overage) IS NOT NULL
    ORDER BY id
"""
_LIMIT = "coalesce(((quotum.open_counter(tenant_id, dimension, $2, entity)).terms).allowance, 0)"
# What tenants really hold, which is not what the replay has let them have.
_OVER_LIMIT = f"""
    SELECT tenant_id, dimension, entity, ceil(used_now), floor(allowed), used_now > {_LIMIT}
    FROM pg_temp.copied_counters JOIN pg_temp.dimensions ON id = dimension, LATERAL (
        SELECT {sandboxed(_LIMIT)} WHERE kind = 'stock' AND used_now > 0 OFFSET 0
    ) AS limits (allowed)
    WHERE tenant_id = ANY ($1) AND nature = pg_temp.nature(kind, window_kind, caps, per)
        AND used_now > allowed
    ORDER BY 1, 2, 3
"""
_DENIED = """
    SELECT tenant_id, dimension, sum(uses)::bigint AS count, jsonb_object_agg(reason, uses),
        min(first_at), max(last_at)
    FROM (
        SELECT tenant_id, dimension, reason, count(*) AS uses, min(moment) AS first_at,
            max(moment) AS last_at
        FROM pg_temp.refused AS found
        WHERE NOT is_in_force
            AND NOT EXISTS (SELECT FROM pg_temp.refused WHERE is_in_force AND id = found.id)
        GROUP BY 1, 2, 3
    ) AS by_reason
    GROUP BY 1, 2 ORDER BY count DESC, 1, 2
"""


class Comparison:
    def __init__(self, session: DriverConnection, since: datetime, now: datetime) -> None:
        self._session, self._since, self._now = session, since, now
        self.over_limit: list[OverLimit] = []
        self.lost_features: list[FeatureChange] = []
        self.changed_features: list[FeatureChange] = []
        self.overage_by_tenant: list[TenantOverage] = []
        self._before: Counter[str] = Counter()
        self._after: Counter[str] = Counter()

    async def note_before(self, tenant_ids: Sequence[str]) -> None:
        await self._session.execute(_NOTE_BEFORE, tenant_ids, self._since, self._now)

    async def compare(self, tenant_ids: Sequence[str]) -> None:
        """Once the replay has reached the present."""
        for tenant_id, had, has, paid, pays in await self._session.fetch(
            _COMPARE, tenant_ids, self._since, self._now
        ):
            for name, before in sorted(had.items()):
                if before and (after := has.get(name)) != before:
                    changes = self.changed_features if after else self.lost_features
                    changes.append(FeatureChange(tenant_id, name, before, after))
            self._before.update(paid)
            self._after.update(pays)
            for currency in sorted(paid | pays):
                amounts = paid.get(currency, 0), pays.get(currency, 0)
                if amounts[0] != amounts[1]:
                    self.overage_by_tenant.append(TenantOverage(currency, *amounts, tenant_id))
        for tenant_id, dimension, entity, used, limit, already in await self._session.fetch(
            _OVER_LIMIT, tenant_ids, self._now
        ):
            self.over_limit.append(
                OverLimit(tenant_id, dimension, entity, int(used), int(limit), already)
            )

    def overage(self) -> list[Overage]:
        currencies = sorted(self._before | self._after)
        return [Overage(each, self._before[each], self._after[each]) for each in currencies]

    async def denied(self) -> list[Denied]:
        return [Denied(*row) for row in await self._session.fetch(_DENIED)]
