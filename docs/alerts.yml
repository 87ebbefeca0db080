# Alert rules for `fkinspect serve`. Add this file to rule_files in prometheus.yml.
# A finding's partitions are summed, so one dead job is one alert for each check.
groups:
  - name: fkinspect
    rules:
      - alert: FkinspectCritical
        # It was observed or proved, so there is nothing to wait for.
        expr: sum without (partition, confidence, ignored) (fkinspect_findings{severity="critical", confidence="confirmed", ignored="false"})
        labels: {severity: critical}
        annotations: &finding
          summary: >-
            {{ $labels.check }}
            {{- with $labels.flink_job }}, job {{ . }}{{ end }}
            {{- with $labels.prefix }}, prefix {{ . }}{{ end }}
            {{- with $labels.group }}, group {{ . }}{{ end }}
            {{- with $labels.topic }}, topic {{ . }}{{ end }}
          description: The report at http://{{ $labels.instance }}/ has the root cause and the next command.
          runbook: fkinspect kb show {{ $labels.article }}

      - alert: FkinspectSuspected
        expr: sum without (partition, confidence, ignored) (fkinspect_findings{severity="critical", confidence="suspected", ignored="false"})
        for: 5m
        labels: {severity: warning}
        annotations: *finding

      - alert: FkinspectWarning
        expr: sum without (partition, confidence, ignored) (fkinspect_findings{severity="warning", ignored="false"})
        for: 10m
        labels: {severity: warning}
        annotations: *finding

      - alert: FkinspectStale
        expr: fkinspect_up == 0 or time() - fkinspect_report_timestamp_seconds > 300 + 2 * fkinspect_interval_seconds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: fkinspect cannot inspect its cluster, and its figures are old.
          description: The report at http://{{ $labels.instance }}/ has the error.

      - alert: FkinspectGaps
        expr: fkinspect_gaps > 0 and ignoring (reason) fkinspect_up == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: fkinspect cannot read part of its cluster ({{ $labels.reason }}), and may miss a fault.
          description: The report at http://{{ $labels.instance }}/ lists the gaps.

      - alert: FkinspectDown
        expr: absent(fkinspect_up) or (up == 0 and last_over_time(fkinspect_up[1d]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: fkinspect is not being scraped.
