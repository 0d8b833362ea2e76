-- A tenant's own business. What is deleted keeps its row, since past orders name it.
CREATE TABLE quotum.customers (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    id text COLLATE "C" NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    fixed_amount_minor bigint CHECK (fixed_amount_minor >= 0),
    fixed_currency text,
    fixed_starts_on date,
    fixed_ends_on date,
    search_text text NOT NULL,
    created_at timestamptz NOT NULL,
    deleted_at timestamptz,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, id),
    CONSTRAINT fixed_amounts_are_money CHECK ((fixed_amount_minor IS NULL) = (fixed_currency IS NULL))
);
CREATE INDEX customers_in_order ON quotum.customers (tenant_id, sequence) WHERE deleted_at IS NULL;

CREATE TABLE quotum.products (
    tenant_id text COLLATE "C" NOT NULL REFERENCES quotum.tenants,
    id text COLLATE "C" NOT NULL,
    name text NOT NULL,
    price_minor bigint NOT NULL CHECK (price_minor >= 0),
    currency text NOT NULL,
    payment_link text NOT NULL,
    search_text text NOT NULL,
    created_at timestamptz NOT NULL,
    deleted_at timestamptz,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX products_in_order ON quotum.products (tenant_id, sequence) WHERE deleted_at IS NULL;

CREATE TABLE quotum.recurring_sales (
    tenant_id text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    customer_id text COLLATE "C" NOT NULL,
    product_id text COLLATE "C" NOT NULL,
    quantity bigint NOT NULL CHECK (quantity >= 1),
    unit_price_minor bigint NOT NULL CHECK (unit_price_minor >= 0),
    discount_percent integer NOT NULL CHECK (discount_percent BETWEEN 0 AND 100),
    total_minor bigint NOT NULL,
    currency text NOT NULL,
    bill_day integer CHECK (bill_day BETWEEN 1 AND 31),
    starts_on date NOT NULL,
    ends_on date CHECK (ends_on >= starts_on),
    installments integer CHECK (installments >= 1),
    payment_method text NOT NULL,
    payment_link text NOT NULL,
    -- Nothing falls due before this: the day on which its schedule was entered or restarted.
    bills_from date NOT NULL,
    installments_billed integer NOT NULL DEFAULT 0,
    next_due_on date,
    created_at timestamptz NOT NULL,
    deleted_at timestamptz,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, customer_id) REFERENCES quotum.customers,
    FOREIGN KEY (tenant_id, product_id) REFERENCES quotum.products
);
CREATE INDEX recurring_sales_in_order ON quotum.recurring_sales (tenant_id, sequence)
    WHERE deleted_at IS NULL;
-- Here and below, IS NOT NULL on a required column keeps an index to the queries that name that
-- column. With old statistics, a lookup by id could otherwise walk all of a tenant's rows in it.
CREATE INDEX recurring_sales_by_customer ON quotum.recurring_sales (tenant_id, customer_id, sequence)
    WHERE customer_id IS NOT NULL;
CREATE INDEX recurring_sales_by_product ON quotum.recurring_sales (tenant_id, product_id, sequence)
    WHERE product_id IS NOT NULL;
CREATE INDEX recurring_sales_due ON quotum.recurring_sales (next_due_on, tenant_id, customer_id)
    WHERE next_due_on IS NOT NULL;

CREATE TABLE quotum.orders (
    tenant_id text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL DEFAULT 'ord_' || replace(gen_random_uuid()::text, '-', ''),
    customer_id text COLLATE "C" NOT NULL,
    currency text NOT NULL,
    due_on date NOT NULL,
    status text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'paid', 'canceled')),
    total_minor bigint NOT NULL DEFAULT 0,
    items_total_minor bigint NOT NULL DEFAULT 0,
    fixed_amount boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL,
    closed_at timestamptz,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, customer_id) REFERENCES quotum.customers,
    CONSTRAINT open_means_not_closed CHECK ((status = 'open') = (closed_at IS NULL))
) WITH (fillfactor = 80);
CREATE UNIQUE INDEX orders_open_once ON quotum.orders (tenant_id, customer_id, due_on, currency)
    WHERE status = 'open';
CREATE INDEX orders_paid ON quotum.orders (tenant_id, customer_id, due_on, currency)
    WHERE status = 'paid';
-- Only for lists, which repeat its condition: all of a day's orders share one date.
CREATE INDEX orders_by_due_date ON quotum.orders (tenant_id, due_on, sequence)
    WHERE due_on <> 'infinity';
CREATE INDEX orders_by_customer ON quotum.orders (tenant_id, customer_id, due_on, sequence)
    WHERE customer_id IS NOT NULL;

CREATE TABLE quotum.order_items (
    tenant_id text COLLATE "C" NOT NULL,
    recurring_sale_id text COLLATE "C" NOT NULL,
    month date NOT NULL CHECK (extract(day FROM month) = 1),
    order_id text COLLATE "C" NOT NULL,
    product_id text COLLATE "C" NOT NULL,
    product_name text NOT NULL,
    quantity bigint NOT NULL,
    unit_price_minor bigint NOT NULL,
    discount_percent integer NOT NULL,
    total_minor bigint NOT NULL,
    installment integer NOT NULL,
    payment_method text NOT NULL,
    payment_link text NOT NULL,
    sequence bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tenant_id, recurring_sale_id, month),
    FOREIGN KEY (tenant_id, recurring_sale_id) REFERENCES quotum.recurring_sales,
    FOREIGN KEY (tenant_id, order_id) REFERENCES quotum.orders
);
CREATE INDEX order_items_by_order ON quotum.order_items (tenant_id, order_id)
    WHERE order_id IS NOT NULL;

CREATE TABLE quotum.order_settings (
    tenant_id text COLLATE "C" PRIMARY KEY REFERENCES quotum.tenants,
    send_emails boolean NOT NULL
);
