rule_files: [../rules.yaml]
evaluation_interval: 5m
tests:
  - name: A frequent sweep stops, and an hourly one goes on
    interval: 5m
    input_series:
      - series: quotum_sweep_period_seconds{sweep="settlement", instance="a"}
        values: 900x40
      - series: quotum_sweep_period_seconds{sweep="settlement", instance="b"}
        values: 900x40
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="settlement", instance="a"}
        values: 60x40
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="settlement", instance="b"}
        values: 60x40
      - series: quotum_sweep_period_seconds{sweep="orders"}
        values: 3600x40
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="orders"}
        values: 60x12 3660x12 7260x12
    alert_rule_test:
      - {eval_time: 35m, alertname: QuotumSweepStopped, exp_alerts: []}
      - eval_time: 40m
        alertname: QuotumSweepStopped
        exp_alerts:
          - exp_labels: {severity: critical, sweep: settlement}
            exp_annotations:
              summary: The settlement sweep last succeeded 39m 0s ago.
              runbook: docs/operating/runbook.md#quotumsweepstopped
      - eval_time: 3h
        alertname: QuotumSweepStopped
        exp_alerts:
          - exp_labels: {severity: critical, sweep: settlement}
            exp_annotations:
              summary: The settlement sweep last succeeded 2h 59m 0s ago.
              runbook: docs/operating/runbook.md#quotumsweepstopped
      - {eval_time: 3h, alertname: QuotumSweepNeverRan, exp_alerts: []}

  - name: A new deployment's sweep does not start, and its server is replaced
    interval: 5m
    input_series:
      - series: quotum_sweep_period_seconds{sweep="settlement", instance="a"}
        values: _x12 900x3 stale
      - series: quotum_sweep_period_seconds{sweep="settlement", instance="b"}
        values: _x16 900x20
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="settlement", instance="a"}
        values: _x12 0x3 stale
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="settlement", instance="b"}
        values: _x16 0x7 7200x12
    alert_rule_test:
      - {eval_time: 1h30m, alertname: QuotumSweepNeverRan, exp_alerts: []}
      - eval_time: 1h35m
        alertname: QuotumSweepNeverRan
        exp_alerts:
          - exp_labels: {severity: critical, sweep: settlement}
            exp_annotations:
              summary: The settlement sweep has never succeeded.
              runbook: docs/operating/runbook.md#quotumsweepneverran
      - {eval_time: 1h55m, alertname: QuotumSweepStopped, exp_alerts: []}
      - {eval_time: 2h, alertname: QuotumSweepNeverRan, exp_alerts: []}

  - name: A run fails, and the next does not
    interval: 5m
    input_series:
      - series: quotum_sweep_last_run_failed{sweep="dunning", instance="a"}
        values: 0 1 0
      - series: quotum_sweep_last_run_failed{sweep="dunning", instance="b"}
        values: 0 1 0
    alert_rule_test:
      - {eval_time: 0m, alertname: QuotumSweepFailed, exp_alerts: []}
      - eval_time: 5m
        alertname: QuotumSweepFailed
        exp_alerts:
          - exp_labels: {severity: warning, sweep: dunning}
            exp_annotations:
              summary: The last run of the dunning sweep stopped short.
              runbook: docs/operating/runbook.md#quotumsweepfailed
      - {eval_time: 10m, alertname: QuotumSweepFailed, exp_alerts: []}

  - name: A run leaves failed items, and the next only findings
    interval: 5m
    input_series:
      - series: quotum_sweep_last_run_items{sweep="settlement", result="failed", instance="a"}
        values: 0 2 0
      - series: quotum_sweep_last_run_items{sweep="settlement", result="failed", instance="b"}
        values: 0 2 0
      - series: quotum_sweep_last_run_items{sweep="settlement", result="changed"}
        values: 9 9 9
      - series: quotum_sweep_last_run_findings{sweep="settlement"}
        values: 0 2 1
      - series: quotum_sweep_last_run_findings{sweep="reconcile"}
        values: 1 1 1
    alert_rule_test:
      - {eval_time: 0m, alertname: QuotumSweepItemsFailed, exp_alerts: []}
      - {eval_time: 0m, alertname: QuotumSweepFindings, exp_alerts: []}
      - eval_time: 5m
        alertname: QuotumSweepItemsFailed
        exp_alerts:
          - exp_labels: {severity: warning, sweep: settlement}
            exp_annotations:
              summary: "Items that failed in the last settlement sweep: 2."
              runbook: docs/operating/runbook.md#quotumsweepitemsfailed
      - {eval_time: 5m, alertname: QuotumSweepFindings, exp_alerts: []}
      - eval_time: 10m
        alertname: QuotumSweepFindings
        exp_alerts:
          - exp_labels: {severity: warning, sweep: settlement}
            exp_annotations:
              summary: The last settlement sweep found something that needs a look.
              runbook: docs/operating/runbook.md#quotumsweepfindings
