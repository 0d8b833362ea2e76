"""Whether the counters agree with the ledger, the reservations and the grants.

Whatever moves a counter writes the other side in the same transaction, retention included. So they
agree in every snapshot, under any load.
"""

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P1, Flaw
from quotum.admin.audit.site import IN_PAGE, Site

# Sums of a union, since a join's plan would hang on statistics.
_WINDOWS = f"""
    SELECT *, format(
        '(tenant_id, dimension, window_start) = (%L, %L, %L)', tenant_id, dimension, opened
    ) AS key
    FROM (
        SELECT tenant_id, dimension, to_jsonb(window_start) #>> '{{}}' AS opened,
            bool_or(is_counter) AS has_counter, sum(used) AS used, sum(entered) AS entered,
            sum(reserved) AS reserved, sum(held) AS held
        FROM (
            SELECT tenant_id, dimension, window_start, true AS is_counter, used, 0 AS entered,
                reserved, 0 AS held
            FROM quotum.counters WHERE {IN_PAGE}
            UNION ALL
            SELECT tenant_id, dimension, window_start, false, 0, quantity, 0, 0
            FROM quotum.ledger WHERE {IN_PAGE}
            UNION ALL
            SELECT tenant_id, dimension, window_start, false, 0, 0, 0, quantity
            FROM quotum.reservations,
                quotum.outstanding(quotum.decision_of(tenant_id, idempotency_key))
            WHERE {IN_PAGE} AND status = 'open'
        ) AS sides
        GROUP BY tenant_id, dimension, window_start
        HAVING sum(used) <> sum(entered) OR sum(reserved) <> sum(held)
    ) AS windows
"""
# Retention drops old counters and keeps their grants, so more may have been spent than counted.
_GRANTS = f"""
    SELECT tenant_id, dimension, sum(granted) AS granted, sum(spent) AS spent FROM (
        SELECT tenant_id, dimension, granted, 0 AS spent FROM quotum.counters WHERE {IN_PAGE}
        UNION ALL SELECT tenant_id, dimension, 0, quantity - remaining FROM quotum.grants
        WHERE {IN_PAGE}
    ) AS sides
    GROUP BY 1, 2 HAVING sum(granted) > sum(spent)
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
    whose = f"Tenant {row['tenant_id']!r}, {row['dimension']}{window}"
    if not row["has_counter"]:
        return Flaw(f"{whose}: the counter is gone, and the ledger has {row['entered']}.")
    if row["used"] != row["entered"]:
        column, wanted = "used", row["entered"]
        words = f"the counter is {row['used']}, and the ledger has {wanted}"
    else:
        column, wanted = "reserved", row["held"]
        words = f"{row['reserved']} is reserved, and open reservations hold {wanted}"
    # Conditional, so that it does nothing if the counter has moved since.
    return Flaw(
        f"{whose}: {words}.",
        f"UPDATE quotum.counters SET {column} = {wanted}"
        f" WHERE {row['key']} AND {column} = {row[column]};",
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
            f"Tenant {row['tenant_id']!r}, {row['dimension']}: grants paid for {row['granted']},"
            f" and only {row['spent']} was taken from them."
        )

    return site.by_tenant(_GRANTS, describe)


CHECKS = (counters, credit)
