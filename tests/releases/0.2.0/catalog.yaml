# Uses every field, and each of the spellings that a catalog may have.
default_plan: free

dimensions:
  api_calls: {kind: flow, window: month}
  emails: {kind: flow, window: day, observe: true}
  exports: {kind: flow, window: year}
  reports: {kind: flow, window: billing_month}
  imports: {kind: FLOW, window: Lifetime}
  tokens: {kind: flow, window: billing_period, meter: {event_name: tokens_used, included: 10}}
  projects: {kind: stock}
  seats: {kind: stock, window: null}

  credits: {kind: flow, window: week, alert_at_percent: [25, 80], alert_below: 90}
  images: {costs: {credits: 4}}
  words: {costs: {credits: 0.00025}, window: hour}
  daily_credits: {caps: credits, window: day, applies_to: allowance}
  session_credits: {caps: credits, window: {session: 5h}}
  member_credits: {caps: credits, window: month, per: member}
  requests: {kind: flow, window: quarter}
  requests_per_minute: {caps: requests, window: minute}
  searches: {kind: flow, window: {rolling: 10m}}
  boards: {kind: stock}
  workspace_boards: {caps: boards, per: workspace, optional: true}
  minutes:
    kind: flow
    window: billing_period
    meter: {event_name: minutes_used, stripe_price_ids: [price_minutes]}

plans:
  free:
    limits: &free {api_calls: 100, emails: 0, projects: 3, seats: 1, session_credits: 0}
    features: {sso: false, support: community, version: "1.10"}

  sandbox:
    name: Sandbox
    visible: no
    test_only: true
    limits: {api_calls: unlimited}

  pro:
    name: Pro
    trial_days: 14
    limits: {<<: *free, api_calls: 1_000, tokens: 5000, exports: 12, reports: 4, imports: 2}
    limits_per_seat: {seats: 1}
    included: {tokens: 100}
    features: {sso: true, support: email, retention_days: 90}
    prices:
      - {stripe_price_id: price_pro_monthly, amount_minor: 4900, currency: BRL, interval: month}
      - {amount_minor: 49000, currency: brl, interval: year}

  studio:
    limits:
      credits: 100
      daily_credits: 60
      session_credits: 300
      member_credits: 300
      requests: 100_000
      requests_per_minute: 5000
      searches: 10
      boards: 10
      workspace_boards: 1
      minutes: 500
    limits_per_seat: {credits: 20}
    rollover: {credits: {windows: 2, max: 150}}
    included: {minutes: 10}
    included_per_seat: {minutes: 5}
    overage:
      minutes: {amount_minor: 100, per: 10, currency: USD, stripe_price_id: price_minutes}
    prices:
      - {stripe_price_id: price_studio, amount_minor: 3000, currency: USD, interval: month}

packs:
  credits_500:
    name: 500 credits
    grants: {credits: 500}
    expires_after_days: 365
    prices:
      - {stripe_price_id: price_credits_500, amount_minor: 1000, currency: USD}

add_ons:
  more_calls:
    name: More calls
    limits: {api_calls: 500}
    features: {retention_days: 30}
    prices:
      - {stripe_price_id: price_more_calls, amount_minor: 900, currency: BRL, interval: month}

policy:
  warn_at_percent: 75
  trial_warning_days: 3
  grace_days: 7
  dunning_days: [1, 3, 5]
  cancel_at_gateway: false
  serve_while_collection_paused: false
  send_emails: true
  email_alerts: true
