-- Makes every order that is due for these customers, and returns those that it made or added to.
-- The caller holds their records. Each round bills one month of every sale that is still behind.
CREATE OR REPLACE FUNCTION quotum.generate_orders(
    tenant_ids text[], customer_ids text[], moment timestamptz
) RETURNS TABLE (bill quotum.orders, is_new boolean)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_mergejoin = off
SET enable_hashjoin = off
SET enable_sort = off
SET jit = off
AS $$
DECLARE
    due quotum.recurring_sales[];
    first_new bigint;
    touched quotum.orders[] := '{}';
BEGIN
    LOOP
        due := ARRAY(
            SELECT sale FROM (
                SELECT DISTINCT tenant, customer, (
                    SELECT (moment AT TIME ZONE time_zone)::date FROM quotum.tenants WHERE id = tenant
                ) AS today
                FROM unnest(tenant_ids, customer_ids) AS each (tenant, customer)
            ) AS wanted, LATERAL (
                -- The order picks the index, even if the statistics know of only one customer.
                SELECT sale FROM quotum.recurring_sales AS sale
                WHERE (tenant_id, customer_id) = (tenant, customer) ORDER BY sequence OFFSET 0
            ) AS theirs
            WHERE (sale).next_due_on <= today
            ORDER BY (sale).sequence
        );
        EXIT WHEN cardinality(due) = 0;

        WITH made AS (
            INSERT INTO quotum.orders (tenant_id, customer_id, currency, due_on, created_at)
            SELECT tenant_id, customer_id, currency, next_due_on, moment
            FROM unnest(due) GROUP BY 1, 2, 3, 4 ORDER BY min(sequence)
            ON CONFLICT (tenant_id, customer_id, due_on, currency) WHERE status = 'open' DO NOTHING
            RETURNING sequence
        )
        SELECT least(first_new, min(sequence)) INTO first_new FROM made;

        WITH placed AS MATERIALIZED (
            SELECT due[place] AS sale, (
                SELECT orders FROM quotum.orders
                WHERE (tenant_id, customer_id, due_on, currency) = (
                    due[place].tenant_id, due[place].customer_id, due[place].next_due_on,
                    due[place].currency
                ) AND status = 'open'
            ) AS target, (
                SELECT products FROM quotum.products
                WHERE (tenant_id, id) = (due[place].tenant_id, due[place].product_id)
            ) AS product
            FROM generate_subscripts(due, 1) AS place
        ), added AS (
            INSERT INTO quotum.order_items (
                tenant_id, recurring_sale_id, month, order_id, product_id, product_name, quantity,
                unit_price_minor, discount_percent, total_minor, installment, payment_method,
                payment_link
            )
            SELECT (sale).tenant_id, (sale).id, quotum.month_of((sale).next_due_on), (target).id,
                (product).id, (product).name, (sale).quantity, (sale).unit_price_minor,
                (sale).discount_percent, (sale).total_minor, quotum.next_installment(sale),
                (sale).payment_method, quotum.payment_link(sale, product)
            FROM placed
        )
        SELECT touched || array_agg(target) INTO touched FROM placed;

        UPDATE quotum.recurring_sales AS sale SET
            installments_billed = sale.installments_billed + 1,
            next_due_on = CASE WHEN sale.installments_billed + 1 >= sale.installments THEN NULL
                ELSE quotum.next_due(sale, sale.next_due_on + 1)
            END
        FROM unnest(due) AS billed WHERE (sale.tenant_id, sale.id) = (billed.tenant_id, billed.id);
    END LOOP;

    RETURN QUERY
    UPDATE quotum.orders SET (total_minor, items_total_minor, fixed_amount)
        = (SELECT * FROM quotum.order_totals(orders))
    FROM (SELECT DISTINCT tenant_id, id FROM unnest(touched)) AS each
    WHERE (orders.tenant_id, orders.id) = (each.tenant_id, each.id)
    RETURNING orders, sequence >= first_new IS TRUE;
END
$$;

-- Applies the sales, as they now stand, to an open order's items. Returns the customers whose
-- sales have got a month back, which may now be due on another order.
CREATE OR REPLACE FUNCTION quotum.reprocess_items(bill quotum.orders) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    freed text[];
    moved text[];
    customers text[];
BEGIN
    WITH judged AS MATERIALIZED (
        SELECT sale.id, sale.customer_id,
            (sale.customer_id, sale.currency) = (bill.customer_id, bill.currency) AS is_here,
            (
                sale.deleted_at IS NOT NULL OR sale.bill_day IS NULL
                OR NOT daterange(sale.starts_on, sale.ends_on, '[]') @> bill.due_on
                OR sale.installments <= (
                    SELECT count(*) FROM quotum.order_items
                    WHERE (tenant_id, recurring_sale_id) = (sale.tenant_id, sale.id)
                        AND month < item.month
                )
            ) IS NOT TRUE AS is_owed
        FROM quotum.order_items AS item
        JOIN quotum.recurring_sales AS sale
            ON (sale.tenant_id, sale.id) = (item.tenant_id, item.recurring_sale_id)
        WHERE (item.tenant_id, item.order_id) = (bill.tenant_id, bill.id)
    )
    SELECT array_agg(id), array_agg(id) FILTER (WHERE is_owed), coalesce(array_agg(customer_id), '{}')
    INTO freed, moved, customers FROM judged WHERE NOT (is_here AND is_owed);
    DELETE FROM quotum.order_items
    WHERE (tenant_id, month) = (bill.tenant_id, quotum.month_of(bill.due_on))
        AND recurring_sale_id = ANY (freed);
    UPDATE quotum.recurring_sales SET installments_billed = installments_billed - 1
    WHERE tenant_id = bill.tenant_id AND id = ANY (freed);
    -- A month that is still owed keeps its due date, whatever the schedule has become since. An
    -- installment that comes back does not revive a sale whose customer or product is gone.
    UPDATE quotum.recurring_sales AS sale SET next_due_on = CASE
        WHEN id = ANY (moved) THEN bill.due_on
        WHEN (
            SELECT deleted_at IS NULL FROM quotum.customers
            WHERE (tenant_id, id) = (sale.tenant_id, sale.customer_id)
        ) AND (
            SELECT deleted_at IS NULL FROM quotum.products
            WHERE (tenant_id, id) = (sale.tenant_id, sale.product_id)
        ) THEN quotum.next_due(sale, quotum.month_of(bill.due_on))
    END
    WHERE tenant_id = bill.tenant_id AND id = ANY (freed);

    UPDATE quotum.order_items AS item SET
        product_id = product.id, product_name = product.name, quantity = sale.quantity,
        unit_price_minor = sale.unit_price_minor, discount_percent = sale.discount_percent,
        total_minor = sale.total_minor, payment_method = sale.payment_method,
        payment_link = quotum.payment_link(sale, product)
    FROM quotum.recurring_sales AS sale
    JOIN quotum.products AS product ON (product.tenant_id, product.id) = (sale.tenant_id, sale.product_id)
    WHERE (item.tenant_id, item.order_id) = (bill.tenant_id, bill.id)
        AND (sale.tenant_id, sale.id) = (item.tenant_id, item.recurring_sale_id);
    RETURN customers;
END
$$;

CREATE OR REPLACE FUNCTION quotum.refuse_closed_order_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'a % order never changes', OLD.status USING ERRCODE = 'QT020';
END
$$;

CREATE OR REPLACE TRIGGER closed_for_good BEFORE UPDATE ON quotum.orders
    FOR EACH ROW WHEN (OLD.status <> 'open') EXECUTE FUNCTION quotum.refuse_closed_order_change();
