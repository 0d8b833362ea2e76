rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: The last server goes, and a worker does not stand in for it
    interval: 1m
    input_series:
      - series: quotum_build_info{role="server", instance="a"}
        values: 1x4 stale
      - series: quotum_build_info{role="server", instance="b"}
        values: 1x9 stale
      - series: quotum_build_info{role="worker"}
        values: 1x30
    alert_rule_test:
      - {eval_time: 9m, alertname: QuotumNoServer, exp_alerts: []}
      - {eval_time: 11m, alertname: QuotumNoServer, exp_alerts: []}
      - eval_time: 12m
        alertname: QuotumNoServer
        exp_alerts:
          - exp_labels: {severity: critical, role: server}
            exp_annotations:
              summary: No server is being scraped.
              runbook: docs/operating/runbook.md#quotumnoserver
      - {eval_time: 20m, alertname: QuotumNoWorker, exp_alerts: []}
      - {eval_time: 20m, alertname: QuotumDatabaseMetricsMissing, exp_alerts: []}

  - name: No worker was ever scraped
    interval: 1m
    input_series:
      - series: quotum_build_info{role="server", instance="a"}
        values: 1x10
    alert_rule_test:
      - eval_time: 5m
        alertname: QuotumNoWorker
        exp_alerts:
          - exp_labels: {severity: critical, role: worker}
            exp_annotations:
              summary: No worker is being scraped.
              runbook: docs/operating/runbook.md#quotumnoworker

  - name: One process loses the database, at first for a moment
    interval: 1m
    input_series:
      - series: quotum_database_up{instance="a"}
        values: 1 0 1 1 0x20
      - series: quotum_database_up{instance="b"}
        values: 1x20
      - series: quotum_build_info{role="server", instance="a"}
        values: 1x30
    alert_rule_test:
      - {eval_time: 1m, alertname: QuotumDatabaseDown, exp_alerts: []}
      - {eval_time: 3m, alertname: QuotumDatabaseDown, exp_alerts: []}
      - eval_time: 5m
        alertname: QuotumDatabaseDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Processes that cannot reach Postgres: 1."
              runbook: docs/operating/runbook.md#quotumdatabasedown
      - {eval_time: 15m, alertname: QuotumDatabaseMetricsMissing, exp_alerts: []}

  - name: A server that reaches the database stops reporting what is in it
    interval: 1m
    input_series:
      - series: quotum_build_info{role="server", instance="a"}
        values: 1x20
      - series: quotum_database_up{instance="a"}
        values: 1x20
      - series: quotum_sweep_last_success_timestamp_seconds{sweep="orders", instance="a"}
        values: 0x9 stale
    alert_rule_test:
      - {eval_time: 9m, alertname: QuotumDatabaseMetricsMissing, exp_alerts: []}
      - eval_time: 15m
        alertname: QuotumDatabaseMetricsMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No server reports the database's metrics, so most alerts cannot fire.
              runbook: docs/operating/runbook.md#quotumdatabasemetricsmissing

  - name: A transaction stays open, and a new server has only just seen it
    interval: 1m
    input_series:
      - series: quotum_database_oldest_transaction_seconds{instance="a"}
        values: 0+60x10 0
      - series: quotum_database_oldest_transaction_seconds{instance="b"}
        values: _x4 0+60x6 0
    alert_rule_test:
      - {eval_time: 5m, alertname: QuotumLongTransaction, exp_alerts: []}
      - eval_time: 6m
        alertname: QuotumLongTransaction
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A transaction has been open for 6m 0s.
              runbook: docs/operating/runbook.md#quotumlongtransaction
      - {eval_time: 11m, alertname: QuotumLongTransaction, exp_alerts: []}

  - name: Usage is not summed for a while
    interval: 1m
    input_series:
      - series: quotum_usage_totals_lag_seconds{instance="a"}
        values: 0+60x25 0
    alert_rule_test:
      - {eval_time: 20m, alertname: QuotumUsageNotSummed, exp_alerts: []}
      - eval_time: 21m
        alertname: QuotumUsageNotSummed
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The totals of usage are 21m 0s behind the ledger.
              runbook: docs/operating/runbook.md#quotumusagenotsummed
      - {eval_time: 26m, alertname: QuotumUsageNotSummed, exp_alerts: []}

  - name: One server's certificate comes within 14 days of its end, and is renewed
    interval: 1m
    input_series:
      - series: quotum_tls_certificate_expiry_timestamp_seconds{instance="a"}
        values: 1209900x20 7776000x10
      - series: quotum_tls_certificate_expiry_timestamp_seconds{instance="b"}
        values: 7776000x30
      - series: quotum_tls_certificate_expiry_timestamp_seconds{instance="without TLS"}
        values: 0x30
    alert_rule_test:
      - {eval_time: 15m, alertname: QuotumCertificateExpiring, exp_alerts: []}
      - eval_time: 16m
        alertname: QuotumCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A server's certificate has 13d 23h 49m 0s left.
              runbook: docs/operating/runbook.md#quotumcertificateexpiring
      - {eval_time: 21m, alertname: QuotumCertificateExpiring, exp_alerts: []}
