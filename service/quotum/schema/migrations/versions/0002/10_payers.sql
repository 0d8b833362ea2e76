ALTER TABLE quotum.meters ADD stripe_price_ids text[] NOT NULL DEFAULT '{}';
