# For Prometheus, which must scrape each server's /metrics as the job "cardhall".
groups:
  - name: cardhall
    rules:
      - alert: CardhallNoServers
        expr: absent(up{job="cardhall"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No server answers. Matches wait, and their clocks will be credited.

      - alert: CardhallServerDown
        expr: up{job="cardhall"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The server does not answer. Its log says why it stopped.

      - alert: CardhallStoreUnhealthy
        expr: cardhall_store_healthy == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The server cannot write. Check the database and its disk.

      - alert: CardhallCommitsFailing
        expr: rate(cardhall_commit_failures_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Commits keep failing. The log has each cause, under "commit failed".

      - alert: CardhallCommitsSlow
        expr: histogram_quantile(0.99, rate(cardhall_commit_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One commit in a hundred takes over 250 ms. Check the database's disk and CPU.

      - alert: CardhallServerFaults
        # A counter is missing until its first fault, and increase() would overlook that one.
        expr: >-
          cardhall_calls_total{code="INTERNAL"} > (cardhall_calls_total{code="INTERNAL"} offset 10m)
          or cardhall_calls_total{code="INTERNAL"} unless cardhall_calls_total offset 10m
        labels: {severity: warning}
        annotations:
          summary: A call met a bug in the server. The log has its traceback.

      - alert: CardhallServerBusy
        expr: rate(process_cpu_seconds_total{job="cardhall"}[5m]) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The server is using most of the one core that it can. Add a server.

      - alert: CardhallFilesRunningOut
        expr: process_open_fds{job="cardhall"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The server will soon refuse connections. Raise its limit on open files.
