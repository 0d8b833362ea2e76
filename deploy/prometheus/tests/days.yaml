# What takes many hours, in long steps.
rule_files: [../rules.yaml]
evaluation_interval: 30m
tests:
  - name: A daily sweep may be an hour late, as when the clocks change, but not four
    interval: 30m
    input_series:
      - series: quotum_sweep_period_seconds{sweep="retention"}
        values: 86400x58
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="retention"}
        values: 60x58
    alert_rule_test:
      - {eval_time: 26h, alertname: QuotumSweepStopped, exp_alerts: []}
      - eval_time: 28h
        alertname: QuotumSweepStopped
        exp_alerts:
          - exp_labels: {severity: critical, sweep: retention}
            exp_annotations:
              summary: The retention sweep last succeeded 1d 3h 59m 0s ago.
              runbook: docs/operating/runbook.md#quotumsweepstopped

  - name: A new deployment's daily sweep has a day in which to run
    interval: 30m
    input_series:
      - series: quotum_sweep_period_seconds{sweep="reconcile"}
        values: 86400x58
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="reconcile"}
        values: 0x58
    alert_rule_test:
      - {eval_time: 26h, alertname: QuotumSweepNeverRan, exp_alerts: []}
      - eval_time: 28h
        alertname: QuotumSweepNeverRan
        exp_alerts:
          - exp_labels: {severity: critical, sweep: reconcile}
            exp_annotations:
              summary: The reconcile sweep has never succeeded.
              runbook: docs/operating/runbook.md#quotumsweepneverran

  - name: A delivery that cannot be replayed is let go after a day
    interval: 30m
    input_series:
      - series: quotum_outbox_failed{kind="mail"}
        values: 0 1x52
    alert_rule_test:
      - eval_time: 23h
        alertname: QuotumDeliveriesFailed
        exp_alerts:
          - exp_labels: {severity: warning, kind: mail}
            exp_annotations:
              summary: "Jobs of the kind mail given up within a day: 1."
              runbook: docs/operating/runbook.md#quotumdeliveriesfailed
      - {eval_time: 25h, alertname: QuotumDeliveriesFailed, exp_alerts: []}

  - name: A void fails while the only server is replaced
    interval: 30m
    input_series:
      - series: quotum_cost_batch_void_failures_total{instance="a"}
        values: 4 4 stale
      - series: quotum_cost_batch_void_failures_total{instance="b"}
        values: _x3 5x16
      - series: quotum_cost_batch_void_failures_total{instance="c"}
        values: _x4 5x16
    alert_rule_test:
      - {eval_time: 30m, alertname: QuotumVoidFailed, exp_alerts: []}
      - eval_time: 2h
        alertname: QuotumVoidFailed
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Voids that Stripe did not carry out, within six hours: 1."
              runbook: docs/operating/runbook.md#quotumvoidfailed
      - {eval_time: 7h, alertname: QuotumVoidFailed, exp_alerts: []}

  - name: A batch is late while the only server is replaced
    interval: 30m
    input_series:
      - series: quotum_cost_batches_late_total{instance="a"}
        values: 4 4 stale
      - series: quotum_cost_batches_late_total{instance="b"}
        values: _x3 5x52
      - series: quotum_cost_batches_late_total{instance="c"}
        values: _x4 5x52
    alert_rule_test:
      - {eval_time: 30m, alertname: QuotumSettledLate, exp_alerts: []}
      - eval_time: 2h
        alertname: QuotumSettledLate
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Batches sent too late for their invoice, within a day: 1."
              runbook: docs/operating/runbook.md#quotumsettledlate
      - {eval_time: 25h, alertname: QuotumSettledLate, exp_alerts: []}

  - name: Stripe reports an error while the only server is replaced
    interval: 30m
    input_series:
      - series: quotum_meter_errors_total{instance="a"}
        values: 4 4 stale
      - series: quotum_meter_errors_total{instance="b"}
        values: _x3 5x52
      - series: quotum_meter_errors_total{instance="c"}
        values: _x4 5x52
    alert_rule_test:
      - {eval_time: 30m, alertname: QuotumMeterErrors, exp_alerts: []}
      - eval_time: 2h
        alertname: QuotumMeterErrors
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Meter events that Stripe took and did not count, within a day: 1."
              runbook: docs/operating/runbook.md#quotummetererrors
      - {eval_time: 25h, alertname: QuotumMeterErrors, exp_alerts: []}
