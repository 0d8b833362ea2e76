# What `quotum dev` applies when it is given no catalog. Plans go from lowest to highest.
default_plan: free

dimensions:
  api_calls: {kind: flow, window: month}
  tokens: {kind: flow, window: billing_period}
  projects: {kind: stock}
  seats: {kind: stock}

  credits: {kind: flow, window: billing_month}
  messages: {costs: {credits: 0.25}}
  images: {costs: {credits: 4}}
  daily_credits: {caps: credits, window: day}
  member_credits: {caps: credits, window: billing_month, per: member, optional: true}

plans:
  free:
    name: Free
    features: {sso: false}
    limits: {api_calls: 100, projects: 3, seats: 1, credits: 50}

  pro:
    name: Pro
    trial_days: 14
    prices:
      - {amount_minor: 2900, currency: USD, interval: month}
      - {amount_minor: 29000, currency: USD, interval: year}
    features: {sso: false}
    limits:
      api_calls: 10000
      tokens: 500000
      projects: 25
      seats: 10
      credits: 8000
      daily_credits: 600
      member_credits: 3000
    rollover: {credits: {max: 4000}}

  enterprise:
    name: Enterprise
    prices:
      - {amount_minor: 49900, currency: USD, interval: month}
    features: {sso: true}
    limits: {api_calls: unlimited, tokens: 20000000, projects: unlimited, seats: 250, credits: 500000}

packs:
  credits_1000:
    name: 1,000 credits
    grants: {credits: 1000}
    prices:
      - {amount_minor: 1000, currency: USD}
