# Cases for promtool, on the fleet's rules beside those that TofuModulesIT gets from the queue module.
rule_files: [fleet.yaml, queue.yaml]
tests:
  - name: the queue's own thresholds take the place of the fleet's
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin"}', values: 1x60}
      - {series: 'tiffin_queue_workers{job="tiffin", queue="orders"}', values: 1x60}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="orders", owner="old"}', values: 60x30 2000x30}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="orders", owner="old", priority="low"}', values: 21600x30 21601x30}
      - {series: 'tiffin_queue_backlog{job="tiffin", queue="orders", owner="old"}', values: 1000x30 1001x30}
      - {series: 'tiffin_queue_delayed{job="tiffin", queue="orders", owner="old"}', values: 5000000x30 5000001x30}
      - {series: 'tiffin_task_ended_total{job="tiffin", queue="orders", owner="old", state="dead"}', values: 0x20 5x14 11x25}
    promql_expr_test:
      - eval_time: 29m
        expr: &firing sum by (alertname, owner) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 45m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueLate", owner="chef''s \"$(team)\""}'}
          - {value: 1, labels: '{alertname="TiffinQueueLowLate", owner="chef''s \"$(team)\""}'}
          - {value: 1, labels: '{alertname="TiffinQueueBacklog", owner="chef''s \"$(team)\""}'}
          - {value: 1, labels: '{alertname="TiffinQueueDelayed", owner="chef''s \"$(team)\""}'}
          - {value: 1, labels: '{alertname="TiffinQueueDeadLetters", owner="chef''s \"$(team)\""}'}
