rule_files: [../rules.yaml]
evaluation_interval: 5m
tests:
  - name: Two servers see one job grow old
    interval: 5m
    input_series:
      - series: quotum_outbox_age_seconds{kind="webhook", instance="a"}
        values: 0 400 400 400 700+300x2 0
      - series: quotum_outbox_age_seconds{kind="webhook", instance="b"}
        values: 0 400 400 400 700+300x2 0
    alert_rule_test:
      - {eval_time: 15m, alertname: QuotumOutboxOld, exp_alerts: []}
      - eval_time: 25m
        alertname: QuotumOutboxOld
        exp_alerts:
          - exp_labels: {severity: warning, kind: webhook}
            exp_annotations:
              summary: A webhook job has been due for 16m 40s.
              runbook: docs/operating/runbook.md#quotumoutboxold
      - {eval_time: 35m, alertname: QuotumOutboxOld, exp_alerts: []}

  - name: Deliveries fail beside old ones, and are replayed
    interval: 5m
    input_series:
      - series: quotum_outbox_failed{kind="mail", instance="a"}
        values: 5 5 7 7 5
      - series: quotum_outbox_failed{kind="mail", instance="b"}
        values: 5 5 7 7 5
    alert_rule_test:
      - {eval_time: 5m, alertname: QuotumDeliveriesFailed, exp_alerts: []}
      - eval_time: 10m
        alertname: QuotumDeliveriesFailed
        exp_alerts:
          - exp_labels: {severity: warning, kind: mail}
            exp_annotations:
              summary: "Jobs of the kind mail given up within a day: 2."
              runbook: docs/operating/runbook.md#quotumdeliveriesfailed
      - {eval_time: 20m, alertname: QuotumDeliveriesFailed, exp_alerts: []}
