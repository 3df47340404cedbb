# For `promtool test rules`. Each server but "well" has one thing wrong with it.
rule_files: [../../deploy/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="cardhall",instance="well"}', values: 1x30}
      - {series: 'up{job="cardhall",instance="down"}', values: 0x30}
      - {series: 'up{job="cardhall",instance="restarted"}', values: 1x29 0}
      - {series: 'cardhall_store_healthy{instance="well"}', values: 1x30}
      - {series: 'cardhall_store_healthy{instance="full"}', values: 1x20 0x9}
      - {series: 'cardhall_commit_failures_total{instance="well"}', values: 0x27 1x2}
      - {series: 'cardhall_commit_failures_total{instance="flaky"}', values: 0+1x30}
      - {series: 'cardhall_commit_seconds_bucket{instance="well",le="0.25"}', values: 0+999x30}
      - {series: 'cardhall_commit_seconds_bucket{instance="well",le="1.0"}', values: 0+1000x30}
      - {series: 'cardhall_commit_seconds_bucket{instance="well",le="+Inf"}', values: 0+1000x30}
      - {series: 'cardhall_commit_seconds_bucket{instance="slow",le="0.25"}', values: 0+900x30}
      - {series: 'cardhall_commit_seconds_bucket{instance="slow",le="1.0"}', values: 0+1000x30}
      - {series: 'cardhall_commit_seconds_bucket{instance="slow",le="+Inf"}', values: 0+1000x30}
      - {series: 'cardhall_calls_total{instance="well",code="OK"}', values: 0+100x30}
      - {series: 'cardhall_calls_total{instance="well",code="INTERNAL"}', values: 1x30}
      - {series: 'cardhall_calls_total{instance="first-bug",code="INTERNAL"}', values: _x25 1x5}
      - {series: 'cardhall_calls_total{instance="next-bug",code="INTERNAL"}', values: 1x25 2x4}
      - {series: 'process_cpu_seconds_total{job="cardhall",instance="well"}', values: 0+30x30}
      - {series: 'process_cpu_seconds_total{job="cardhall",instance="busy"}', values: 0+55x30}
      - {series: 'process_open_fds{job="cardhall",instance="well"}', values: 50x30}
      - {series: 'process_max_fds{job="cardhall",instance="well"}', values: 1024x30}
      - {series: 'process_open_fds{job="cardhall",instance="crowded"}', values: 1000x30}
      - {series: 'process_max_fds{job="cardhall",instance="crowded"}', values: 1024x30}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CardhallServerDown",instance="down"}', value: 1}
          - {labels: '{alertname="CardhallStoreUnhealthy",instance="full"}', value: 1}
          - {labels: '{alertname="CardhallCommitsFailing",instance="flaky"}', value: 1}
          - {labels: '{alertname="CardhallCommitsSlow",instance="slow"}', value: 1}
          - {labels: '{alertname="CardhallServerFaults",instance="first-bug"}', value: 1}
          - {labels: '{alertname="CardhallServerFaults",instance="next-bug"}', value: 1}
          - {labels: '{alertname="CardhallServerBusy",instance="busy"}', value: 1}
          - {labels: '{alertname="CardhallFilesRunningOut",instance="crowded"}', value: 1}

  - interval: 1m
    input_series:
      - {series: 'up{job="another",instance="well"}', values: 1x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="CardhallNoServers"}', value: 1}
