# promtool test rules deploy/prometheus/*.test.yaml
# Each check lists all that fires, so it also shows that the other alerts stay quiet.
rule_files: [../helm/tiffin/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a stall on one node goes to the queue's owner
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_stalled{job="tiffin", queue="orders", owner="checkout", instance="a"}', values: 0 1x5}
      - {series: 'tiffin_queue_stalled{job="tiffin", queue="orders", owner="checkout", instance="b"}', values: 0x5}
      - {series: 'tiffin_queue_stalled{job="tiffin", queue="mail", owner="growth"}', values: 0x5}
    promql_expr_test:
      - eval_time: 2m
        expr: &firing sum without (job, alertstate) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 4m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueStalled", severity="page", queue="orders", owner="checkout"}'}
    alert_rule_test:
      - eval_time: 4m
        alertname: TiffinQueueStalled
        exp_alerts:
          - exp_labels: {job: tiffin, queue: orders, owner: checkout, severity: page}
            exp_annotations:
              summary: orders has work and workers, but makes no progress
              runbook_url: docs/runbook.md#tiffinqueuestalled

  - name: work needs a worker on some node, and an empty or a paused queue needs none
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_backlog{job="tiffin", queue="orders", owner="checkout"}', values: 7x10}
      - {series: 'tiffin_queue_workers{job="tiffin", queue="orders", owner="checkout"}', values: 0x10}
      - {series: 'tiffin_queue_backlog{job="tiffin", queue="mail", owner="growth"}', values: 7x10}
      - {series: 'tiffin_queue_workers{job="tiffin", queue="mail", owner="growth", instance="a"}', values: 0x10}
      - {series: 'tiffin_queue_workers{job="tiffin", queue="mail", owner="growth", instance="b"}', values: 1x10}
      - {series: 'tiffin_queue_backlog{job="tiffin", queue="idle", owner="growth"}', values: 0x10}
      - {series: 'tiffin_queue_backlog{job="tiffin", queue="held", owner="growth"}', values: 7x10}
      - {series: 'tiffin_queue_paused{job="tiffin", queue="held", owner="growth"}', values: 1x10}
    promql_expr_test:
      - eval_time: 4m
        expr: *firing
        exp_samples: []
      - eval_time: 6m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueUnstaffed", severity="page", queue="orders", owner="checkout"}'}

  - name: a name has no worker
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_uncovered_names{job="tiffin", queue="orders", owner="checkout"}', values: 2x15}
      - {series: 'tiffin_queue_uncovered_names{job="tiffin", queue="mail", owner="growth"}', values: 0x15}
    promql_expr_test:
      - eval_time: 11m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueNamesUncovered", severity="ticket", queue="orders", owner="checkout"}'}

  - name: a third of one queue's attempts time out
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_task_attempts_total{job="tiffin", queue="orders", owner="checkout", outcome="done"}', values: 0+20x20}
      - {series: 'tiffin_task_attempts_total{job="tiffin", queue="orders", owner="checkout", outcome="timeout"}', values: 0+10x20}
      - {series: 'tiffin_task_attempts_total{job="tiffin", queue="mail", owner="growth", outcome="done"}', values: 0+90x20}
      - {series: 'tiffin_task_attempts_total{job="tiffin", queue="mail", owner="growth", outcome="retry"}', values: 0+10x20}
    promql_expr_test:
      - eval_time: 18m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueRetrying", severity="ticket", queue="orders", owner="checkout"}'}

  - name: endless rebalances go to Tiffin's operators, and a deploy's go nowhere
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_rebalances_total{job="tiffin", queue="orders", owner="checkout"}', values: 0+2x45}
      - {series: 'tiffin_queue_rebalances_total{job="tiffin", queue="mail", owner="growth"}', values: 0+4x10 40x35}
    promql_expr_test:
      - eval_time: 40m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueRebalancing", severity="ticket", owner="tiffin", queue="orders"}'}

  - name: late tasks, but for imports and a queue with its own alerts
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="orders", owner="checkout"}', values: 0+60x30}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="mail", owner="growth"}', values: 0+60x30}
      - {series: 'tiffin:queue_has_own_alerts{job="tiffin", queue="mail"}', values: 1x30}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="tiffin.imports", owner="tiffin"}', values: 0+60x30}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples: []
      - eval_time: 22m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueLate", severity="ticket", queue="orders", owner="checkout"}'}

  - name: a name's first dead letter counts, and so does a later one, but not a missed scrape
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_task_ended_total{job="tiffin", queue="orders", owner="checkout", state="dead"}', values: _ _ 1x17 stale _ 1x27 2x10}
      - {series: 'tiffin_task_ended_total{job="tiffin", queue="orders", owner="checkout", state="done"}', values: 0+9x60}
    promql_expr_test:
      - eval_time: 3m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueDeadLetters", severity="ticket", queue="orders", owner="checkout"}'}
      - eval_time: 36m
        expr: *firing
        exp_samples: []
      - eval_time: 52m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueDeadLetters", severity="ticket", queue="orders", owner="checkout"}'}

  - name: low tasks may wait for hours, and hide no late high one
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="mail", owner="growth"}', values: 7200x10}
      - {series: 'tiffin_queue_waiting{job="tiffin", queue="mail", owner="growth", priority="low"}', values: 9x10}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="mail", owner="growth", priority="high"}', values: 2x10}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="mail", owner="growth", priority="low"}', values: 7200x10}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="sms", owner="growth"}', values: 7200x10}
      - {series: 'tiffin_queue_waiting{job="tiffin", queue="sms", owner="growth", priority="low"}', values: 9x10}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="sms", owner="growth", priority="high"}', values: 1000x10}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="sms", owner="growth", priority="low"}', values: 7200x10}
      - {series: 'tiffin_queue_oldest_age_seconds{job="tiffin", queue="digest", owner="growth"}', values: 22000x10}
      - {series: 'tiffin_queue_waiting{job="tiffin", queue="digest", owner="growth", priority="low"}', values: 9x10}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="digest", owner="growth", priority="high"}', values: 2x10}
      - {series: 'tiffin_queue_waiting_age_seconds{job="tiffin", queue="digest", owner="growth", priority="low"}', values: 22000x10}
    promql_expr_test:
      - eval_time: 7m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueLate", severity="ticket", queue="sms", owner="growth"}'}
          - {value: 1, labels: '{alertname="TiffinQueueLowLate", severity="ticket", queue="digest", owner="growth"}'}

  - name: a cap holds back more and more, unlike one that works off a burst or holds a level few
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_held_back{job="tiffin", queue="pay", owner="growth", limit="concurrency"}', values: 0+100x90}
      - {series: 'tiffin_queue_held_back{job="tiffin", queue="mail", owner="growth", limit="groups.rate_limit"}', values: 0x20 900000-5000x70}
      - {series: 'tiffin_queue_held_back{job="tiffin", queue="sms", owner="growth", limit="names.concurrency"}', values: 50+1x90}
    promql_expr_test:
      - eval_time: 70m
        expr: *firing
        exp_samples: []
      - eval_time: 85m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinQueueCapTooLow", severity="ticket", queue="pay", owner="growth", limit="concurrency"}'}

  - name: one group takes over half of the room, on two nodes together
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_queue_max_backlog{job="tiffin", queue="mail", owner="growth", instance="a"}', values: 10000x10}
      - {series: 'tiffin_queue_max_backlog{job="tiffin", queue="mail", owner="growth", instance="b"}', values: 10000x10}
      - {series: 'tiffin_group_waiting{job="tiffin", queue="mail", owner="growth", group="big", instance="a"}', values: 3000x10}
      - {series: 'tiffin_group_waiting{job="tiffin", queue="mail", owner="growth", group="big", instance="b"}', values: 3000x10}
      - {series: 'tiffin_group_waiting{job="tiffin", queue="mail", owner="growth", group="small"}', values: 3000x10}
      - {series: 'tiffin_queue_max_backlog{job="tiffin", queue="sms", owner="growth"}', values: 10000x10}
      - {series: 'tiffin_group_waiting{job="tiffin", queue="sms", owner="growth", group="(other)"}', values: 9000x10}
    promql_expr_test:
      - eval_time: 7m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinGroupFillsQueue", severity="ticket", queue="mail", owner="growth", group="big"}'}

  - name: a batch stands still for a day, and then times out
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_batches_quiet_seconds{job="tiffin"}', values: 86000+60x30 0x30}
      - {series: 'tiffin_batches_finished_total{job="tiffin", outcome="done"}', values: 0+5x60}
      - {series: 'tiffin_batches_finished_total{job="tiffin", outcome="timed_out"}', values: 0x30 1x30}
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples: []
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinBatchStuck", severity="ticket", owner="tiffin"}'}
      - eval_time: 35m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinBatchTimedOut", severity="ticket", owner="tiffin"}'}
      - eval_time: 55m
        expr: *firing
        exp_samples: []

  - name: next tasks stay parked for one queue, and soon enter another
    interval: 1m
    input_series:
      - {series: 'up{job="tiffin", role="api", instance="a"}', values: 1x90}
      - {series: 'tiffin_task_parked{job="tiffin", queue="misspelt"}', values: 3x15}
      - {series: 'tiffin_task_parked{job="tiffin", queue="mail"}', values: 900x5 stale}
    promql_expr_test:
      - eval_time: 12m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TiffinTasksParked", severity="ticket", owner="tiffin", queue="misspelt"}'}
