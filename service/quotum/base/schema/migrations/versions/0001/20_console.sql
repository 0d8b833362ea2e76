-- Their times are the real clock's. One that has ended is kept, so that its browser stays known.
CREATE TABLE quotum.sign_ins (
    token_sha256 bytea PRIMARY KEY,
    key_id text COLLATE "C" NOT NULL REFERENCES quotum.api_keys ON DELETE CASCADE,
    ends_at timestamptz NOT NULL
);
CREATE INDEX sign_ins_by_key ON quotum.sign_ins (key_id, ends_at);

CREATE TABLE quotum.failed_sign_ins (
    source text COLLATE "C" PRIMARY KEY,
    failures integer NOT NULL,
    counted_until timestamptz NOT NULL
);

-- Without case or accents, and short enough for an index. Indexes depend on these, so they never change.
CREATE FUNCTION quotum.folded(words text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT
RETURN lower(left(regexp_replace(normalize(words, NFKD), '[\u0300-\u036f]', '', 'g'), 100));

CREATE FUNCTION quotum.after_first_word(words text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT
RETURN substr(words, strpos(words, ' ') + 1);

-- A decision changes none of the columns below, so its updates stay off these indexes.
CREATE INDEX tenants_by_name ON quotum.tenants ((quotum.folded(name) COLLATE "C"));
CREATE INDEX tenants_by_second_word
    ON quotum.tenants ((quotum.folded(quotum.after_first_word(name)) COLLATE "C"))
    WHERE strpos(name, ' ') > 0;
CREATE INDEX tenants_by_email ON quotum.tenants ((quotum.folded(email) COLLATE "C")) WHERE email <> '';

CREATE INDEX subscriptions_past_due ON quotum.subscriptions (past_due_since, sequence)
    WHERE status = 'past_due';
CREATE INDEX billing_events_of_levels ON quotum.billing_events (id)
    WHERE type IN ('quota.warning', 'quota.exhausted');
CREATE INDEX outbox_pending ON quotum.outbox (sequence) WHERE status = 'pending';
CREATE INDEX outbox_dropped ON quotum.outbox (sequence) WHERE status = 'dropped';
