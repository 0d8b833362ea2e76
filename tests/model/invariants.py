"""What must add up after every step, however the rules are read."""

from collections import defaultdict

from tests.model.answers import UNLIMITED
from tests.model.terms import greatest
from tests.model.windows import TICK

_IMBALANCES = """
    WITH short AS (
        SELECT id FROM quotum.dimensions
        WHERE window_kind IN ('minute', 'hour', 'rolling', 'session')
    )
    SELECT 'postings and counter' AS between, to_jsonb(pair)::text AS found FROM (
        SELECT * FROM quotum.counters FULL JOIN (
            SELECT tenant_id, dimension, entity, window_start, sum(amount) AS total,
                sum(amount) FILTER (WHERE operation IN ('reserve', 'unreserve', 'lapse')) AS held
            FROM quotum.postings GROUP BY 1, 2, 3, 4
        ) AS entries USING (tenant_id, dimension, entity, window_start)
        WHERE (
                used IS DISTINCT FROM coalesce(total, 0)
                -- What such a cap takes over from grants is posted with what a reservation returns.
                OR reserved <> coalesce(held, 0) AND dimension NOT IN (
                    SELECT id FROM quotum.dimensions WHERE applies_to = 'allowance'
                )
            )
            AND (used IS NOT NULL OR total <> 0 AND dimension NOT IN (TABLE short))
    ) AS pair
    UNION ALL
    SELECT 'last balance and counter', to_jsonb(pair)::text FROM (
        SELECT * FROM quotum.counters JOIN (
            SELECT tenant_id, dimension, window_start,
                (array_agg(used_after ORDER BY id DESC))[1] AS last_balance
            FROM quotum.ledger GROUP BY 1, 2, 3
        ) AS entries USING (tenant_id, dimension, window_start)
        WHERE used <> last_balance AND NOT (terms).is_exact
    ) AS pair
    UNION ALL
    SELECT 'open reservations and reserved', to_jsonb(pair)::text FROM (
        SELECT * FROM quotum.counters FULL JOIN (
            SELECT tenant_id, postings.dimension, entity, postings.window_start, sum(amount) AS held
            FROM quotum.reservations JOIN quotum.postings USING (tenant_id, idempotency_key)
            WHERE status = 'open' GROUP BY 1, 2, 3, 4
        ) AS holds USING (tenant_id, dimension, entity, window_start)
        WHERE reserved IS DISTINCT FROM coalesce(held, 0)
            AND coalesce(
                window_end + (terms).lingers > quotum.business_time(),
                dimension NOT IN (TABLE short)
            )
    ) AS pair
    UNION ALL
    SELECT 'spent grants and granted', to_jsonb(pair)::text FROM (
        SELECT * FROM (
            SELECT tenant_id, dimension, sum(granted) AS granted FROM quotum.counters GROUP BY 1, 2
        ) AS counted FULL JOIN (
            SELECT tenant_id, dimension, sum(quantity - remaining) AS spent
            FROM quotum.grants GROUP BY 1, 2
        ) AS given USING (tenant_id, dimension)
        WHERE coalesce(granted, 0) <> coalesce(spent, 0)
    ) AS pair
"""


async def imbalances(connection):
    return [tuple(row) for row in await connection.fetch(_IMBALANCES)]


def overdrafts(tenant):
    """The flows of a model's tenant that have allowed more than was ever given.

    It adds up answers that the service gave too, and knows nothing of what pays first.
    """
    allowed = defaultdict(list)
    for kept in tenant.decisions.kept.values():
        for name, share in (kept.shares or {}).items():
            if share.allowed_by not in (None, UNLIMITED) and tenant.catalog.kind(name) != "stock":
                allowed[name].append((share, kept.request.occurred_at))
    for name, uses in allowed.items():
        extra = sum(grant.quantity for grant in tenant.terms.grants if grant.dimension == name)
        corrections = [e.quantity for e in tenant.meters.ledger if e[:2] == (name, "set")]
        # The ledger shows a correction rounded.
        extra -= sum(min(change - 1, 0) for change in corrections)
        for shares, given in _accounts(tenant, name, uses):
            if sum(share.quantity for share in shares) > given + extra:
                yield name, shares, given + extra


def _accounts(tenant, name, uses):
    """Groups of shares, each with the allowances that they could draw on."""
    if tenant.catalog.kind(name) == "rolling":
        length = tenant.catalog.length(name)
        timely = [share for share, occurred_at in uses if not occurred_at]
        for last in timely:
            span = [share for share in timely if last.start - length <= share.start <= last.start]
            yield span, max(share.allowed_by for share in span)
        return
    for start in {share.start for share, _ in uses}:
        window = tenant.meters.timelines[name].starting(start)
        given = {
            source.start: _most_passed_on(tenant, name, source)
            for source in tenant.meters.rollover.sources(name, window)
        }
        shares = [share for share, _ in uses if min([start, *given]) <= share.start <= start]
        for share in shares:
            given[share.start] = greatest(given.get(share.start), share.allowed_by)
        yield shares, sum(each for each in given.values() if each not in (None, UNLIMITED))


def _most_passed_on(tenant, name, window):
    allowance = tenant.terms.ended_with(name, window)
    if allowance == UNLIMITED:
        return tenant.terms.at(window.end - TICK).included(name)
    return allowance
