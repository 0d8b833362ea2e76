# yaml-language-server: $schema=../../docs/catalog.schema.json
default_plan: free

dimensions:
  credits: {kind: flow, window: billing_month, alert_at_percent: [50, 80, 100], alert_below: 20}
  small_tokens: {costs: {credits: 0.00025}}
  large_tokens: {costs: {credits: 0.003}}
  images: {costs: {credits: 4}}
  daily_credits: {caps: credits, window: day, applies_to: allowance}
  session_credits: {caps: credits, window: {session: 5h}}
  member_credits: {caps: credits, window: billing_month, per: member}

  requests: {kind: flow, window: month}
  requests_per_minute: {caps: requests, window: {rolling: 60s}}

  projects: {kind: stock}
  workspace_projects: {caps: projects, per: workspace}
  jobs: {kind: stock}
  minutes: {kind: flow, window: billing_period, meter: {event_name: minutes}}

plans:
  free:
    limits:
      credits: 150
      daily_credits: 5
      large_tokens: 0
      requests: 1000
      requests_per_minute: 10
      projects: 3
      jobs: 1

  pro:
    trial_days: 14
    prices:
      - {amount_minor: 2000, currency: USD, interval: month, stripe_price_id: price_pro}
    limits:
      {credits: 1000, session_credits: 400, requests: unlimited, projects: 20, jobs: 3, minutes: 500}
    rollover: {credits: {max: 1500}}
    included: {minutes: 100}
    overage:
      minutes: {amount_minor: 10, per: 1, currency: USD, stripe_price_id: price_minutes}

  team:
    prices:
      - {amount_minor: 3000, currency: USD, interval: month, stripe_price_id: price_team}
    limits:
      member_credits: 1500
      requests: unlimited
      projects: 25
      workspace_projects: 10
      jobs: 20
      minutes: 5000
    limits_per_seat: {credits: 1000}
    included_per_seat: {minutes: 100}
    overage:
      minutes: {amount_minor: 8, per: 1, currency: USD, stripe_price_id: price_team_minutes}

packs:
  credits_500:
    name: 500 credits
    grants: {credits: 500}
    prices:
      - {amount_minor: 1000, currency: USD, stripe_price_id: price_credits_500}
