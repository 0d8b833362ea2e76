default_plan: free

dimensions:
  searches: {kind: flow, window: day}
  words: {kind: flow, window: month}
  notes: {kind: stock}

plans:
  free:
    name: Free
    limits: {searches: 3, words: 100, notes: 2}

  pro:
    name: Pro
    prices:
      - {amount_minor: 900, currency: USD, interval: month, stripe_price_id: price_pro}
    features: {export: true}
    limits: {searches: 1000, words: 100000, notes: unlimited}

packs:
  searches_10:
    name: 10 searches
    grants: {searches: 10}
    prices:
      - {amount_minor: 200, currency: USD, stripe_price_id: price_searches_10}
