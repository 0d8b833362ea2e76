# Quotum's alerts, for one deployment. docs/operating/runbook.md says what to do about each.
#
# Every server reports the same value of what it reads from the database, so those metrics are
# aggregated with max. The rise of such a total is measured from its lowest value on any server,
# which a replaced server cannot hide, as it could from increase().
groups:
  - name: quotum-processes
    rules:
      - alert: QuotumNoServer
        expr: absent(quotum_build_info{role="server"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No server is being scraped.
          runbook: docs/operating/runbook.md#quotumnoserver

      - alert: QuotumNoWorker
        expr: absent(quotum_build_info{role="worker"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is being scraped.
          runbook: docs/operating/runbook.md#quotumnoworker

      - alert: QuotumDatabaseDown
        expr: count(quotum_database_up == 0)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Processes that cannot reach Postgres: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumdatabasedown

      # With no server or no database, one of the alerts above fires instead.
      - alert: QuotumDatabaseMetricsMissing
        expr: |
          absent(quotum_sweep_last_success_timestamp_seconds)
          and on () quotum_build_info{role="server"}
          unless on () quotum_database_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No server reports the database's metrics, so most alerts cannot fire.
          runbook: docs/operating/runbook.md#quotumdatabasemetricsmissing

      - alert: QuotumLongTransaction
        expr: max(quotum_database_oldest_transaction_seconds) > 300
        labels: {severity: warning}
        annotations:
          summary: A transaction has been open for {{ $value | humanizeDuration }}.
          runbook: docs/operating/runbook.md#quotumlongtransaction

      - alert: QuotumUsageNotSummed
        expr: max(quotum_usage_totals_lag_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The totals of usage are {{ $value | humanizeDuration }} behind the ledger.
          runbook: docs/operating/runbook.md#quotumusagenotsummed

      - alert: QuotumCertificateExpiring
        expr: min(quotum_tls_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A server's certificate has {{ $value | humanizeDuration }} left.
          runbook: docs/operating/runbook.md#quotumcertificateexpiring

  # What a process counts before its first scrape is no increase to Prometheus, and that is just
  # when clients report an outage. So all that a young process has counted is taken as new.
  - name: quotum-calls
    rules:
      - alert: QuotumFailingOpen
        expr: |
          sum(
            (quotum_failed_open_total > 0 and time() - process_start_time_seconds < 15 * 60)
            or increase(quotum_failed_open_total[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Clients report uses that they allowed without an answer.
          runbook: docs/operating/runbook.md#quotumfailingopen

      - alert: QuotumSidecarFailingOpen
        expr: |
          sum(
            (quotum_sidecar_failed_open_total > 0 and time() - process_start_time_seconds < 15 * 60)
            or increase(quotum_sidecar_failed_open_total[15m])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: Sidecars have allowed uses without an answer.
          runbook: docs/operating/runbook.md#quotumsidecarfailingopen

      - alert: QuotumInternalErrors
        expr: |
          sum by (method) (
            (
              quotum_rpc_calls_total{code="INTERNAL"} > 0
              and ignoring (method, code) time() - process_start_time_seconds < 15 * 60
            )
            or increase(quotum_rpc_calls_total{code="INTERNAL"}[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.method }} has failed with INTERNAL."
          runbook: docs/operating/runbook.md#quotuminternalerrors

      # These wait for longer than their range, so that one burst, as at a failover, pages nobody.
      - alert: QuotumUnavailable
        expr: |
          sum(rate(quotum_rpc_calls_total{code="UNAVAILABLE"}[5m]))
          / sum(rate(quotum_rpc_calls_total[5m])) > 0.01
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Servers answer {{ $value | humanizePercentage }} of calls with UNAVAILABLE.
          runbook: docs/operating/runbook.md#quotumunavailable

      - alert: QuotumSidecarUnavailable
        expr: |
          sum(rate(quotum_sidecar_calls_total{code="UNAVAILABLE"}[5m]))
          / sum(rate(quotum_sidecar_calls_total[5m])) > 0.01
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Sidecars answer {{ $value | humanizePercentage }} of calls with UNAVAILABLE.
          runbook: docs/operating/runbook.md#quotumsidecarunavailable

      - alert: QuotumSlowDecisions
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(quotum_rpc_duration_seconds_bucket{method=~"(Batch)?CheckAndConsume"}[5m])
          )) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One decision call in a hundred takes over {{ $value | humanizeDuration }}.
          runbook: docs/operating/runbook.md#quotumslowdecisions

  # A sweep is overdue after its period and as much again, but at most three hours more.
  - name: quotum-sweeps
    rules:
      - alert: QuotumSweepStopped
        expr: |
          time() - max by (sweep) (quotum_sweep_last_success_timestamp_seconds > 0)
          > max by (sweep) (
            quotum_sweep_period_seconds + clamp_max(quotum_sweep_period_seconds, 3 * 3600)
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.sweep }} sweep last succeeded {{ $value | humanizeDuration }} ago.
          runbook: docs/operating/runbook.md#quotumsweepstopped

      # With no success to count from, it counts from when Prometheus first saw the sweep.
      - alert: QuotumSweepNeverRan
        expr: |
          time() - min_over_time(timestamp(max by (sweep) (quotum_sweep_period_seconds))[2d:5m])
          > max by (sweep) (
            quotum_sweep_period_seconds + clamp_max(quotum_sweep_period_seconds, 3 * 3600)
          )
          and max by (sweep) (quotum_sweep_last_success_timestamp_seconds) == 0
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.sweep }} sweep has never succeeded.
          runbook: docs/operating/runbook.md#quotumsweepneverran

      - alert: QuotumSweepFailed
        expr: max by (sweep) (quotum_sweep_last_run_failed) > 0
        labels: {severity: warning}
        annotations:
          summary: The last run of the {{ $labels.sweep }} sweep stopped short.
          runbook: docs/operating/runbook.md#quotumsweepfailed

      - alert: QuotumSweepItemsFailed
        expr: max by (sweep) (quotum_sweep_last_run_items{result="failed"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Items that failed in the last {{ $labels.sweep }} sweep: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumsweepitemsfailed

      # Failed items are findings too, and what reconcile finds is drift.
      - alert: QuotumSweepFindings
        expr: |
          max by (sweep) (quotum_sweep_last_run_findings{sweep!="reconcile"}) > 0
          unless on (sweep) quotum_sweep_last_run_items{result="failed"} > 0
        labels: {severity: warning}
        annotations:
          summary: The last {{ $labels.sweep }} sweep found something that needs a look.
          runbook: docs/operating/runbook.md#quotumsweepfindings

  - name: quotum-outbox
    rules:
      - alert: QuotumOutboxOld
        expr: max by (kind) (quotum_outbox_age_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.kind }} job has been due for {{ $value | humanizeDuration }}.
          runbook: docs/operating/runbook.md#quotumoutboxold

      # Only the new ones: mail to a dead address stays failed until retention removes it.
      - alert: QuotumDeliveriesFailed
        expr: |
          max by (kind) (quotum_outbox_failed)
          - min by (kind) (min_over_time(quotum_outbox_failed[1d])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Jobs of the kind {{ $labels.kind }} given up within a day: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumdeliveriesfailed

  - name: quotum-gateways
    rules:
      # An event often comes a moment before its tenant does.
      - alert: QuotumEventsParked
        expr: max by (gateway) (quotum_gateway_parked_events) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Events from {{ $labels.gateway }} that cannot be applied: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumeventsparked

      # Anybody can post a bad event, so it matters only if one after another comes and none is good.
      - alert: QuotumEventsRefused
        expr: |
          sum by (gateway) (increase(quotum_gateway_events_total{outcome="refused"}[2h])) > 2
          unless sum by (gateway) (increase(quotum_gateway_events_total{outcome!="refused"}[2h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Every event from {{ $labels.gateway }} in two hours was refused.
          runbook: docs/operating/runbook.md#quotumeventsrefused

      - alert: QuotumGatewayDrift
        expr: |
          max(quotum_sweep_last_run_items{sweep="reconcile", result="changed"})
          + max(quotum_sweep_last_run_findings{sweep="reconcile"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Differences from the gateways in the last reconcile sweep: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumgatewaydrift

      # A young process's count is taken as new, as for calls.
      - alert: QuotumPaymentDisputed
        expr: |
          sum by (gateway) (
            (
              quotum_gateway_warnings_total{kind="dispute"} > 0
              and ignoring (gateway, kind) time() - process_start_time_seconds < 15 * 60
            )
            or increase(quotum_gateway_warnings_total{kind="dispute"}[1d])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: A dispute at {{ $labels.gateway }} was opened or has changed.
          runbook: docs/operating/runbook.md#quotumpaymentdisputed

  - name: quotum-settlement
    rules:
      # Stripe finalizes an invoice an hour after its period ends.
      - alert: QuotumSettlementBacklog
        expr: max(quotum_settlement_oldest_unsettled_seconds) > 40 * 60
        labels: {severity: critical}
        annotations:
          summary: Stripe lacks usage from {{ $value | humanizeDuration }} ago.
          runbook: docs/operating/runbook.md#quotumsettlementbacklog

      - alert: QuotumBatchesStuck
        expr: max by (state) (quotum_cost_batches{state=~"waiting|held|failed"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Cost batches in the state {{ $labels.state }}: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumbatchesstuck

      - alert: QuotumVoidFailed
        expr: |
          max(quotum_cost_batch_void_failures_total)
          - min(min_over_time(quotum_cost_batch_void_failures_total[6h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Voids that Stripe did not carry out, within six hours: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumvoidfailed

      - alert: QuotumSettledLate
        expr: |
          max(quotum_cost_batches_late_total)
          - min(min_over_time(quotum_cost_batches_late_total[1d])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Batches sent too late for their invoice, within a day: {{ $value }}."
          runbook: docs/operating/runbook.md#quotumsettledlate

      - alert: QuotumMeterErrors
        expr: |
          max(quotum_meter_errors_total) - min(min_over_time(quotum_meter_errors_total[1d])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Meter events that Stripe took and did not count, within a day: {{ $value }}."
          runbook: docs/operating/runbook.md#quotummetererrors
