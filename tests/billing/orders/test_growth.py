"""A batch of the sweep reads no more as the tables fill, whatever their statistics say."""

import pytest

from quotum.billing.orders import generating
from tests.support.deployment import connected

SALES = 800

_DUE_SALES = """
    WITH customers AS (
        INSERT INTO quotum.customers (
            tenant_id, id, name, email, created_at, fixed_amount_minor, fixed_currency
        )
        SELECT $1, md5(n::text), '', '', now(), 5, 'BRL' FROM generate_series(1, $3) AS n
        RETURNING id
    )
    INSERT INTO quotum.recurring_sales
    SELECT $1, md5(id), id, $2, 1, 1000, 0, 1000, 'BRL', 15, day, NULL, NULL, '', '', day, 0, day,
        now()
    FROM customers, CAST('2027-01-15' AS date) AS day
"""
_ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = CAST('quotum' AS regnamespace)
"""


@pytest.mark.parametrize("earlier_sales", [0, 3])
async def test_the_last_batch_reads_a_few_rows_for_each_sale(
    deployment, shop, sweep, monkeypatch, earlier_sales
):
    generate, rows_per_sale = generating._generate, []

    async def counting(tx, customers):
        before = await tx.value(_ROWS_READ)
        made = await generate(tx, customers)
        rows_per_sale.append((await tx.value(_ROWS_READ) - before) / made)
        return made

    for day in range(earlier_sales):
        await shop.sell(bill_day=day + 1, starts_on="2026-10-01", bill_past_months=True)
    async with connected(deployment.superuser_url) as admin:
        await admin.execute(
            "VACUUM ANALYZE quotum.customers, quotum.recurring_sales, quotum.orders,"
            " quotum.order_items"
        )
        await admin.execute(_DUE_SALES, shop.tenant, shop.product, SALES)
    monkeypatch.setattr(generating, "_generate", counting)

    assert await sweep() == []

    assert 1 < rows_per_sale[-1] < 50, rows_per_sale
