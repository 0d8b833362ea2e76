rule_files: [../rules.yaml]
evaluation_interval: 1m
tests:
  - name: A client reports failing open once, in an old process
    interval: 1m
    input_series:
      - series: quotum_failed_open_total{instance="a"}
        values: 0x19 1x30
      - series: process_start_time_seconds{instance="a"}
        values: -3600x50
    alert_rule_test:
      - {eval_time: 19m, alertname: QuotumFailingOpen, exp_alerts: []}
      - eval_time: 20m
        alertname: QuotumFailingOpen
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Clients report uses that they allowed without an answer.
              runbook: docs/operating/runbook.md#quotumfailingopen
      - {eval_time: 36m, alertname: QuotumFailingOpen, exp_alerts: []}

  - name: A client reports failing open before a new process is first scraped
    interval: 1m
    input_series:
      - series: quotum_failed_open_total{instance="a"}
        values: _x10 7x30
      - series: process_start_time_seconds{instance="a"}
        values: _x10 590x30
    alert_rule_test:
      - eval_time: 10m
        alertname: QuotumFailingOpen
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Clients report uses that they allowed without an answer.
              runbook: docs/operating/runbook.md#quotumfailingopen
      - {eval_time: 25m, alertname: QuotumFailingOpen, exp_alerts: []}

  - name: A sidecar fails open once, in an old process
    interval: 1m
    input_series:
      - series: quotum_sidecar_failed_open_total{instance="a"}
        values: 0x19 1x30
      - series: process_start_time_seconds{instance="a"}
        values: -3600x50
    alert_rule_test:
      - {eval_time: 19m, alertname: QuotumSidecarFailingOpen, exp_alerts: []}
      - eval_time: 20m
        alertname: QuotumSidecarFailingOpen
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Sidecars have allowed uses without an answer.
              runbook: docs/operating/runbook.md#quotumsidecarfailingopen
      - {eval_time: 36m, alertname: QuotumSidecarFailingOpen, exp_alerts: []}

  - name: A sidecar fails open before a new process is first scraped
    interval: 1m
    input_series:
      - series: quotum_sidecar_failed_open_total{instance="a"}
        values: _x10 7x30
      - series: process_start_time_seconds{instance="a"}
        values: _x10 590x30
    alert_rule_test:
      - eval_time: 10m
        alertname: QuotumSidecarFailingOpen
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Sidecars have allowed uses without an answer.
              runbook: docs/operating/runbook.md#quotumsidecarfailingopen
      - {eval_time: 25m, alertname: QuotumSidecarFailingOpen, exp_alerts: []}

  - name: A call fails once, in an old process
    interval: 1m
    input_series:
      - series: quotum_rpc_calls_total{method="Refund", code="INTERNAL", instance="a"}
        values: 0x19 1x30
      - series: process_start_time_seconds{instance="a"}
        values: -3600x50
    alert_rule_test:
      - {eval_time: 19m, alertname: QuotumInternalErrors, exp_alerts: []}
      - eval_time: 20m
        alertname: QuotumInternalErrors
        exp_alerts:
          - exp_labels: {severity: warning, method: Refund}
            exp_annotations:
              summary: Refund has failed with INTERNAL.
              runbook: docs/operating/runbook.md#quotuminternalerrors
      - {eval_time: 36m, alertname: QuotumInternalErrors, exp_alerts: []}

  - name: A call fails before a new process is first scraped
    interval: 1m
    input_series:
      - series: quotum_rpc_calls_total{method="Refund", code="INTERNAL", instance="a"}
        values: _x10 7x30
      - series: process_start_time_seconds{instance="a"}
        values: _x10 590x30
    alert_rule_test:
      - eval_time: 10m
        alertname: QuotumInternalErrors
        exp_alerts:
          - exp_labels: {severity: warning, method: Refund}
            exp_annotations:
              summary: Refund has failed with INTERNAL.
              runbook: docs/operating/runbook.md#quotuminternalerrors
      - {eval_time: 25m, alertname: QuotumInternalErrors, exp_alerts: []}

  - name: Servers refuse a few calls, then a burst, then one in ten
    interval: 1m
    input_series:
      - series: quotum_rpc_calls_total{method="CheckAndConsume", code="OK"}
        values: 0+900x50
      - series: quotum_rpc_calls_total{method="CheckAndConsume", code="UNAVAILABLE"}
        values: 0+1x9 1000x10 1100+100x29
    alert_rule_test:
      - {eval_time: 9m, alertname: QuotumUnavailable, exp_alerts: []}
      - {eval_time: 14m, alertname: QuotumUnavailable, exp_alerts: []}
      - {eval_time: 16m, alertname: QuotumUnavailable, exp_alerts: []}
      - eval_time: 30m
        alertname: QuotumUnavailable
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Servers answer 10% of calls with UNAVAILABLE.
              runbook: docs/operating/runbook.md#quotumunavailable

  - name: Sidecars refuse a few calls, then a burst, then one in ten
    interval: 1m
    input_series:
      - series: quotum_sidecar_calls_total{method="CheckAndConsume", code="OK"}
        values: 0+900x50
      - series: quotum_sidecar_calls_total{method="CheckAndConsume", code="UNAVAILABLE"}
        values: 0+1x9 1000x10 1100+100x29
    alert_rule_test:
      - {eval_time: 9m, alertname: QuotumSidecarUnavailable, exp_alerts: []}
      - {eval_time: 14m, alertname: QuotumSidecarUnavailable, exp_alerts: []}
      - {eval_time: 16m, alertname: QuotumSidecarUnavailable, exp_alerts: []}
      - eval_time: 30m
        alertname: QuotumSidecarUnavailable
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Sidecars answer 10% of calls with UNAVAILABLE.
              runbook: docs/operating/runbook.md#quotumsidecarunavailable

  - name: Callers' own mistakes are not faults
    interval: 1m
    input_series:
      - series: quotum_rpc_calls_total{method="CheckAndConsume", code="NOT_FOUND"}
        values: 0+100x20
      - series: quotum_rpc_calls_total{method="CheckAndConsume", code="UNAVAILABLE"}
        values: 0x20
      - series: quotum_rpc_calls_total{method="CheckAndConsume", code="INTERNAL"}
        values: 0x20
      - series: process_start_time_seconds
        values: 0x20
    alert_rule_test:
      - {eval_time: 10m, alertname: QuotumUnavailable, exp_alerts: []}
      - {eval_time: 10m, alertname: QuotumInternalErrors, exp_alerts: []}

  - name: Decisions slow down, while a slow list never counts
    interval: 1m
    input_series:
      - series: quotum_rpc_duration_seconds_bucket{method="BatchCheckAndConsume", le="0.25"}
        values: 0+100x20 2000x20
      - series: quotum_rpc_duration_seconds_bucket{method="BatchCheckAndConsume", le="0.5"}
        values: 0+100x40
      - series: quotum_rpc_duration_seconds_bucket{method="BatchCheckAndConsume", le="+Inf"}
        values: 0+100x40
      - series: quotum_rpc_duration_seconds_bucket{method="ListUsage", le="0.25"}
        values: 0x40
      - series: quotum_rpc_duration_seconds_bucket{method="ListUsage", le="0.5"}
        values: 0x40
      - series: quotum_rpc_duration_seconds_bucket{method="ListUsage", le="+Inf"}
        values: 0+100x40
    alert_rule_test:
      - {eval_time: 20m, alertname: QuotumSlowDecisions, exp_alerts: []}
      - eval_time: 35m
        alertname: QuotumSlowDecisions
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One decision call in a hundred takes over 497.5ms.
              runbook: docs/operating/runbook.md#quotumslowdecisions
