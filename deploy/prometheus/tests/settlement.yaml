rule_files: [../rules.yaml]
evaluation_interval: 5m
tests:
  - name: Two servers see usage wait for one sweep, and then for three
    interval: 5m
    input_series:
      - series: quotum_settlement_oldest_unsettled_seconds{instance="a"}
        values: 1500 2700 0
      - series: quotum_settlement_oldest_unsettled_seconds{instance="b"}
        values: 1500 2700 0
    alert_rule_test:
      - {eval_time: 0m, alertname: QuotumSettlementBacklog, exp_alerts: []}
      - eval_time: 5m
        alertname: QuotumSettlementBacklog
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Stripe lacks usage from 45m 0s ago.
              runbook: docs/operating/runbook.md#quotumsettlementbacklog
      - {eval_time: 10m, alertname: QuotumSettlementBacklog, exp_alerts: []}

  - name: Batches are sent, and one is refused
    interval: 5m
    input_series:
      - series: quotum_cost_batches{state="failed", instance="a"}
        values: 0 1
      - series: quotum_cost_batches{state="failed", instance="b"}
        values: 0 1
      - series: quotum_cost_batches{state="pending"}
        values: 50 50
      - series: quotum_cost_batches{state="unknown"}
        values: 5 5
    alert_rule_test:
      - {eval_time: 0m, alertname: QuotumBatchesStuck, exp_alerts: []}
      - eval_time: 5m
        alertname: QuotumBatchesStuck
        exp_alerts:
          - exp_labels: {severity: warning, state: failed}
            exp_annotations:
              summary: "Cost batches in the state failed: 1."
              runbook: docs/operating/runbook.md#quotumbatchesstuck

  - name: A restored backup lowers a total
    interval: 5m
    input_series:
      - series: quotum_cost_batch_void_failures_total
        values: 4 4 3 3
    alert_rule_test:
      - {eval_time: 15m, alertname: QuotumVoidFailed, exp_alerts: []}
