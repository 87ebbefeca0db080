# For `promtool test rules`: the alerts that take minutes to fire.
rule_files: [../docs/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="f", instance="a"}', values: 1x19 0x20}
      - {series: 'fkinspect_up{job="f", instance="a"}', values: 1x9 0x9 stale}
      - {series: 'fkinspect_gaps{job="f", instance="a", reason="unreachable"}', values: 0x9 1x9 stale}
      - {series: 'up{job="f", instance="b"}', values: 1x40}
      - {series: 'fkinspect_up{job="f", instance="b"}', values: 1x40}
      - {series: 'fkinspect_gaps{job="f", instance="b", reason="denied"}', values: 0x14 1x20}
      - {series: 'fkinspect_findings{instance="b", check="txn-zombie", severity="critical", confidence="suspected", ignored="false", partition="0"}', values: 1x9 stale}
      - {series: 'fkinspect_findings{instance="b", check="txn-hanging", severity="critical", confidence="confirmed", ignored="true"}', values: 1x40}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, instance) (ALERTS{alertstate="firing"})', eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="FkinspectSuspected", instance="b"}', value: 1}]}
      - {expr: *firing, eval_time: 18m, exp_samples: [{labels: '{alertname="FkinspectStale", instance="a"}', value: 1}]}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="FkinspectDown", instance="a"}', value: 1}
          - {labels: '{alertname="FkinspectGaps", instance="b"}', value: 1}
