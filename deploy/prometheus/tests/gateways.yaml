rule_files: [../rules.yaml]
evaluation_interval: 5m
tests:
  - name: One event is parked for a moment, and three for good
    interval: 5m
    input_series:
      - series: quotum_gateway_parked_events{gateway="stripe", instance="a"}
        values: 1 1 0 3x4
      - series: quotum_gateway_parked_events{gateway="stripe", instance="b"}
        values: 1 1 0 3x4
    alert_rule_test:
      - {eval_time: 5m, alertname: QuotumEventsParked, exp_alerts: []}
      - {eval_time: 25m, alertname: QuotumEventsParked, exp_alerts: []}
      - eval_time: 30m
        alertname: QuotumEventsParked
        exp_alerts:
          - exp_labels: {severity: warning, gateway: stripe}
            exp_annotations:
              summary: "Events from stripe that cannot be applied: 3."
              runbook: docs/operating/runbook.md#quotumeventsparked

  - name: One gateway's secret is wrong, and the other has bad events among the good
    interval: 5m
    input_series:
      - series: quotum_gateway_events_total{gateway="stripe", outcome="refused"}
        values: 0 1x5 2+1x20
      - series: quotum_gateway_events_total{gateway="stripe", outcome="applied"}
        values: 4x30
      - series: quotum_gateway_events_total{gateway="asaas", outcome="refused"}
        values: 0+5x30
      - series: quotum_gateway_events_total{gateway="asaas", outcome="applied"}
        values: 0+1x30
    alert_rule_test:
      - {eval_time: 30m, alertname: QuotumEventsRefused, exp_alerts: []}
      - eval_time: 1h
        alertname: QuotumEventsRefused
        exp_alerts:
          - exp_labels: {severity: warning, gateway: stripe}
            exp_annotations:
              summary: Every event from stripe in two hours was refused.
              runbook: docs/operating/runbook.md#quotumeventsrefused

  - name: Reconciling repairs mirrors, and then finds what it cannot repair
    interval: 5m
    input_series:
      - series: quotum_sweep_last_run_items{sweep="reconcile", result="changed", instance="a"}
        values: 0 2 0
      - series: quotum_sweep_last_run_items{sweep="reconcile", result="changed", instance="b"}
        values: 0 2 0
      - series: quotum_sweep_last_run_items{sweep="reconcile", result="selected"}
        values: 90 90 90
      - series: quotum_sweep_last_run_items{sweep="orders", result="changed"}
        values: 5 5 5
      - series: quotum_sweep_last_run_findings{sweep="reconcile"}
        values: 0 0 1
    alert_rule_test:
      - {eval_time: 0m, alertname: QuotumGatewayDrift, exp_alerts: []}
      - eval_time: 5m
        alertname: QuotumGatewayDrift
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Differences from the gateways in the last reconcile sweep: 2."
              runbook: docs/operating/runbook.md#quotumgatewaydrift
      - eval_time: 10m
        alertname: QuotumGatewayDrift
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Differences from the gateways in the last reconcile sweep: 1."
              runbook: docs/operating/runbook.md#quotumgatewaydrift

  - name: A dispute comes before a server's first scrape, and another later, among other warnings
    interval: 5m
    input_series:
      - series: process_start_time_seconds{instance="a"}
        values: 0x300
      - series: quotum_gateway_warnings_total{gateway="asaas", kind="dispute", instance="a"}
        values: 1x300
      - series: quotum_gateway_warnings_total{gateway="stripe", kind="dispute", instance="a"}
        values: 0x5 1x294
      - series: quotum_gateway_warnings_total{gateway="stripe", kind="unknown_price", instance="a"}
        values: 0+1x300
    alert_rule_test:
      - eval_time: 5m
        alertname: QuotumPaymentDisputed
        exp_alerts:
          - exp_labels: {severity: warning, gateway: asaas}
            exp_annotations:
              summary: A dispute at asaas was opened or has changed.
              runbook: docs/operating/runbook.md#quotumpaymentdisputed
      - eval_time: 23h
        alertname: QuotumPaymentDisputed
        exp_alerts:
          - exp_labels: {severity: warning, gateway: stripe}
            exp_annotations:
              summary: A dispute at stripe was opened or has changed.
              runbook: docs/operating/runbook.md#quotumpaymentdisputed
      - {eval_time: 25h, alertname: QuotumPaymentDisputed, exp_alerts: []}
