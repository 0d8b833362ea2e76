-- When a sale falls due, and on what terms.

-- Whatever writes a tenant's sales or orders holds this first. It is not the gate, so no decision
-- waits for it.
CREATE OR REPLACE FUNCTION quotum.lock_records(tenant_ids text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('records ' || id, 0))
    FROM (SELECT DISTINCT id COLLATE "C" FROM unnest(tenant_ids) AS id ORDER BY 1) AS each;
END
$$;

CREATE OR REPLACE FUNCTION quotum.month_of(day date) RETURNS date
LANGUAGE sql IMMUTABLE AS $$ SELECT day + 1 - date_part('day', day)::integer $$;

-- Its first due date from that day on, in a month that it has no item for. NULL if there is none.
CREATE OR REPLACE FUNCTION quotum.next_due(sale quotum.recurring_sales, earliest date) RETURNS date
LANGUAGE plpgsql STABLE AS $$
DECLARE
    candidate date;
    next_month date;
    due date;
BEGIN
    IF sale.bill_day IS NULL OR sale.deleted_at IS NOT NULL
        OR sale.installments_billed >= sale.installments
    THEN
        RETURN NULL;
    END IF;
    earliest := greatest(earliest, sale.starts_on, sale.bills_from);
    candidate := quotum.month_of(earliest);
    LOOP
        next_month := candidate + interval '1 month';
        due := least(candidate + sale.bill_day, next_month) - 1;
        IF due > sale.ends_on THEN
            RETURN NULL;
        ELSIF due >= earliest AND NOT EXISTS (
            SELECT FROM quotum.order_items
            WHERE (tenant_id, recurring_sale_id, month) = (sale.tenant_id, sale.id, candidate)
        ) THEN
            RETURN due;
        END IF;
        candidate := next_month;
    END LOOP;
END
$$;

-- The number of its next item. A month that is billed after later ones takes the first that is free.
CREATE OR REPLACE FUNCTION quotum.next_installment(sale quotum.recurring_sales) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF sale.installments_billed = 0 THEN
        RETURN 1;
    ELSIF NOT EXISTS (
        SELECT FROM quotum.order_items
        WHERE (tenant_id, recurring_sale_id) = (sale.tenant_id, sale.id) AND month > sale.next_due_on
    ) THEN
        RETURN sale.installments_billed + 1;
    END IF;
    RETURN (
        SELECT generate_series(1, sale.installments_billed + 1)
        EXCEPT SELECT installment FROM quotum.order_items
        WHERE (tenant_id, recurring_sale_id) = (sale.tenant_id, sale.id)
        ORDER BY 1 LIMIT 1
    );
END
$$;

CREATE OR REPLACE FUNCTION quotum.sale_status(sale quotum.recurring_sales, today date) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN sale.next_due_on IS NOT NULL THEN 'active'
        WHEN sale.bill_day IS NOT NULL OR sale.ends_on < today
            OR sale.installments_billed >= sale.installments THEN 'ended'
        ELSE 'unscheduled'
    END
$$;

CREATE OR REPLACE FUNCTION quotum.payment_link(sale quotum.recurring_sales, product quotum.products)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(nullif(sale.payment_link, ''), product.payment_link)
$$;

-- Its total, the sum of its items, and whether a fixed amount set the total. That is billed once
-- for a due date, so what has been paid for that date comes off it.
CREATE OR REPLACE FUNCTION quotum.order_totals(bill quotum.orders)
RETURNS TABLE (total_minor bigint, items_total_minor bigint, fixed_amount boolean)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(agreed, items), items, agreed IS NOT NULL
    FROM (
        SELECT coalesce(sum(total_minor), 0)::bigint AS items FROM quotum.order_items
        WHERE (tenant_id, order_id) = (bill.tenant_id, bill.id)
    ) AS summed
    LEFT JOIN LATERAL (
        SELECT greatest(fixed_amount_minor - (
            SELECT coalesce(sum(total_minor), 0) FROM quotum.orders
            WHERE (tenant_id, customer_id, due_on, currency, status)
                = (bill.tenant_id, bill.customer_id, bill.due_on, bill.currency, 'paid')
        ), 0)::bigint AS agreed
        FROM quotum.customers
        WHERE (tenant_id, id, fixed_currency) = (bill.tenant_id, bill.customer_id, bill.currency)
            AND daterange(fixed_starts_on, fixed_ends_on, '[]') @> bill.due_on
    ) AS agreement ON true
$$;
