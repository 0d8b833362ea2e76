-- A decision never changes its tenant's row, or each would abort the transactions that began before.
CREATE TABLE quotum.reservation_counts (
    tenant_id text COLLATE "C" PRIMARY KEY,
    open integer NOT NULL
) WITH (fillfactor = 70);
INSERT INTO quotum.reservation_counts SELECT id, open_holds FROM quotum.tenants WHERE open_holds > 0;
ALTER TABLE quotum.tenants DROP tailored_until, DROP holds_lapse_at, DROP open_holds;

-- What a tenant's rights mean for one counter.
CREATE TYPE quotum.terms AS (
    allowance numeric, -- Infinite if unlimited, and NULL if not in the plan.
    budget numeric,
    warn_at_percent integer,
    is_stock boolean,
    is_observed boolean,
    is_guarded boolean,
    keeps_order boolean, -- Whether settlement's position in the ledger moves over its entries.
    is_exact boolean,
    role text, -- 'action' or 'cap', which limit nothing if the plan leaves them out.
    per text,
    needs_entity boolean, -- The cap limits each entity, and this counter is for uses that name none.
    lingers interval, -- How long a short window still counts after its end. NULL for the others.
    -- With these three, a denial finds the allowance on another plan and reads nothing of the tenant.
    plan text,
    seats bigint, -- NULL if an override replaces the plan's limit.
    extra numeric,
    -- With these three, it finds when to try again.
    renewed numeric, -- The allowance of a new window.
    holds_until timestamptz, -- When the clock alone may next change the rights.
    most_carried numeric,
    alert_at_percent integer[],
    alert_below bigint,
    included numeric, -- NULL unless it is metered.
    spend_limit numeric, -- The usage at which it reaches the spend cap.
    shared_price numeric -- Its unit's price, if other dimensions spend under that cap too.
);

ALTER TABLE quotum.included_usage DROP CONSTRAINT included_usage_tenant_id_dimension_window_start_fkey;
ALTER TABLE quotum.counters
    DROP clearance,
    ALTER used TYPE numeric,
    ALTER granted TYPE numeric,
    ALTER reserved TYPE numeric,
    -- Postgres parses each CHECK anew for every statement, so there is one.
    DROP CONSTRAINT counters_used_check,
    DROP CONSTRAINT counters_granted_check,
    DROP CONSTRAINT counters_check,
    DROP CONSTRAINT window_is_not_empty,
    ADD CONSTRAINT counts_are_sound
        CHECK (reserved BETWEEN 0 AND used AND granted >= 0 AND window_start < window_end),
    ADD entity text COLLATE "C" NOT NULL DEFAULT '', -- Empty for the tenant as a whole.
    ADD carried numeric[], -- What it took over from earlier windows. See rollover.sql.
    ADD carried_kept numeric, -- How much of that it had spent when the plan lost its rollover.
    ADD announced_at jsonb, -- When a short window last appended each type of event.
    -- The rest is a cache. It holds while the revision is the tenant's, and until that instant.
    ADD revision bigint,
    ADD valid_until timestamptz,
    ADD terms quotum.terms,
    ADD credit numeric, -- What is left of the grants of a flow.
    ADD other_used numeric, -- These three are the sums over the other slices of a rolling window.
    ADD other_granted numeric,
    ADD other_reserved numeric,
    ADD headroom numeric, -- Below this usage there is nothing to deny, draw or announce.
    DROP CONSTRAINT counters_pkey,
    ADD PRIMARY KEY (tenant_id, dimension, entity, window_start);
DROP TYPE quotum.clearance;
ALTER TABLE quotum.included_usage
    ADD entity text COLLATE "C" NOT NULL DEFAULT '' CHECK (entity = ''),
    ADD FOREIGN KEY (tenant_id, dimension, entity, window_start) REFERENCES quotum.counters
        ON DELETE CASCADE ON UPDATE CASCADE;
