"""Whether the counters agree with the ledger, the reservations and the grants.

Whatever moves a counter writes the other side in the same transaction, retention included. So they
agree in every snapshot, under any load.
"""

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P1, P2, Flaw
from quotum.admin.audit.site import IN_PAGE, Site
from quotum.limits.usage.leases import UNENDED

# Sums of a union, since a join's plan would hang on statistics. Short windows skip late postings
# and are soon deleted, and retention may drop a cap's old window before its entries.
_WINDOWS = f"""
    SELECT windows.*, opened, format(
        '(tenant_id, dimension, entity, window_start) = (%L, %L, %L, %L)',
        tenant_id, dimension, entity, opened
    ) AS key
    FROM (
        SELECT tenant_id, dimension, entity, window_start, bool_or(is_counter) AS has_counter,
            trim_scale(sum(used)) AS used, trim_scale(sum(entered)) AS entered,
            trim_scale(sum(reserved)) AS reserved, trim_scale(sum(held)) AS held,
            trim_scale(sum(prepaid)) AS prepaid, trim_scale(sum(drawn)) AS drawn
        FROM (
            SELECT tenant_id, dimension, entity, window_start, true AS is_counter, used,
                0 AS entered, reserved, 0 AS held, coalesce(prepaid, 0) AS prepaid,
                quotum.reserved_prepaid(counters) AS drawn
            FROM quotum.counters WHERE {IN_PAGE}
            UNION ALL
            SELECT tenant_id, dimension, entity, window_start, false, 0, amount, 0, 0, 0, prepaid
            FROM quotum.postings WHERE {IN_PAGE}
            UNION ALL
            SELECT tenant_id, block.dimension, entity, block.window_start, false, 0, 0, 0,
                amount, 0, 0
            FROM quotum.reservations, LATERAL (
                SELECT posting.*
                FROM quotum.held_by(reservations) AS decision, LATERAL (
                    SELECT dimension, '' AS entity, window_start, quantity AS amount
                    FROM quotum.outstanding(decision)
                    UNION ALL
                    SELECT dimension, entity, window_start, amount FROM unnest(decision.postings)
                ) AS posting
            ) AS block
            WHERE {IN_PAGE} AND status = 'open'
        ) AS sides
        GROUP BY tenant_id, dimension, entity, window_start
        HAVING sum(used) <> sum(entered) OR sum(reserved) <> sum(held)
            OR bool_or(is_counter) AND sum(prepaid) <> sum(drawn)
    ) AS windows
    JOIN quotum.dimensions AS counted ON counted.id = dimension,
        LATERAL (SELECT to_jsonb(window_start) #>> '{{}}' AS opened) AS spelled
    WHERE quotum.lingering(counted) IS NULL AND (
        has_counter OR caps IS NULL OR window_start = '-infinity'
        OR window_start >= quotum.late_usage_horizon(:now)
    )
"""
# Retention drops old counters and keeps their grants, so more may have been spent than counted.
_GRANTS = f"""
    SELECT tenant_id, dimension, trim_scale(sum(granted)) AS granted,
        trim_scale(sum(spent)) AS spent
    FROM (
        SELECT tenant_id, dimension, granted, 0 AS spent FROM quotum.counters WHERE {IN_PAGE}
        UNION ALL SELECT tenant_id, dimension, 0, quantity - remaining - refunded
        FROM quotum.grants WHERE {IN_PAGE}
    ) AS sides
    GROUP BY 1, 2 HAVING sum(granted) > sum(spent)
"""
# The audit cannot write, so it adds the overdue leases that nothing has lapsed yet.
_UNREPORTED = f"""
    SELECT tenant_id, dimension, trim_scale(sum(amount)) AS amount
    FROM (
        SELECT tenant_id, dimension, unreported AS amount FROM quotum.counters
        WHERE {IN_PAGE} AND entity = '' AND unreported > 0 AND window_end > :now
        UNION ALL
        SELECT tenant_id, posting.dimension, amount
        FROM quotum.reservations AS lease, unnest(
            quotum.posting(dimension, '', window_start, held) || quotum.at_rates(postings, held)
        ) AS posting
        WHERE {IN_PAGE} AND {UNENDED} AND status = 'open' AND expires_at <= :now AND (
            SELECT window_end > :now FROM quotum.counters
            WHERE (tenant_id, dimension, entity, window_start)
                = (lease.tenant_id, posting.dimension, '', posting.window_start)
        )
    ) AS blocks
    WHERE dimension IN (SELECT id FROM quotum.dimensions WHERE caps IS NULL)
    GROUP BY 1, 2
"""


@Concern(
    id="enforcement.counters",
    priority=P1,
    effort="medium",
    expects="Counters equal the ledger and the open reservations",
    problem="Counters differ from the ledger",
    location="`quotum.counters` and `quotum.ledger`",
    impact="A low counter gives usage away, and a high one denies what was paid for.",
    advice=(
        "Only SQL typed by hand or a partial restore does this. If the ledger is whole, correct the"
        " counters as the owner. `SetUsage` would move both. The barrier refuses a value past the"
        " limit, so give such a tenant an override first."
    ),
)
def counters(site: Site) -> Flaws:
    return site.by_tenant(_WINDOWS, _describe_window)


def _describe_window(row: RowMapping) -> Flaw:
    window = "" if row["opened"] == "-infinity" else f" from {row['opened']}"
    entity = f" of {row['entity']!r}" if row["entity"] else ""
    whose = f"Tenant {row['tenant_id']!r}, {row['dimension']}{entity}{window}"
    if not row["has_counter"]:
        return Flaw(f"{whose}: the counter is gone, and the ledger has {row['entered']:f}.")
    if row["used"] != row["entered"]:
        column, wanted = "used", row["entered"]
        words = f"the counter is {row['used']:f}, and the ledger has {wanted:f}"
    elif row["reserved"] != row["held"]:
        column, wanted = "reserved", row["held"]
        words = f"{row['reserved']:f} is reserved, and open reservations hold {wanted:f}"
    else:
        column, wanted = "prepaid", row["drawn"]
        words = f"{row['prepaid']:f} is prepaid, and prepaid grants have paid for {wanted:f}"
        if wanted > row["prepaid"]:
            return Flaw(f"{whose}: {words}. Disable the trigger `barrier` while you raise it.")
    copy = f", entity_used = {wanted:f}" if row["entity"] and column == "used" else ""
    # Conditional, so that it does nothing if the counter has moved since.
    return Flaw(
        f"{whose}: {words}.",
        f"UPDATE quotum.counters SET {column} = {wanted:f}{copy}"
        f" WHERE {row['key']} AND {column} = {row[column]:f};",
    )


@Concern(
    id="enforcement.credit",
    priority=P1,
    effort="medium",
    expects="What grants paid for was taken from them",
    problem="Grants have paid for more than was taken from them",
    location="`remaining` in `quotum.grants`, and `granted` in `quotum.counters`",
    impact="The tenant can spend the same credit twice.",
    advice="Find the grant that was refilled or deleted by hand, and restore its `remaining`.",
)
def credit(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        return Flaw(
            f"Tenant {row['tenant_id']!r}, {row['dimension']}: grants paid for"
            f" {row['granted']:f}, and only {row['spent']:f} was taken from them."
        )

    return site.by_tenant(_GRANTS, describe)


@Concern(
    id="enforcement.unreported",
    priority=P2,
    expects="No open window counts the block of a lapsed lease",
    problem="Holders of leases stopped without a last report",
    location="`unreported` in `quotum.counters`",
    impact="These units count against the limit, used or not. Any that were used are not billed.",
    advice=(
        "`quotum explain` names the holders. Have them close their clients before they exit, and"
        " give sidecars time to stop. The units go when their window ends. To free them sooner,"
        " lower the usage by that much with `SetUsage`."
    ),
)
def unreported(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        return Flaw(
            f"Tenant {row['tenant_id']!r}, {row['dimension']}: {row['amount']:f} leased and"
            " never reported."
        )

    return site.by_tenant(_UNREPORTED, describe)


CHECKS = (counters, credit, unreported)
