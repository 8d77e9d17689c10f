# Cases for promtool. AutoscalingIT puts in the chart's queries.
tests:
  - name: a busy fleet
    interval: 15s
    input_series:
      - {series: 'up{job="food/prod-tiffin", role="api"}', values: 1x40}
      - {series: 'tiffin_http_requests_seconds_count{job="food/prod-tiffin", role="api", route="/v1/queues"}', values: 0+1500x40}
      - {series: 'tiffin_bridge_calls_seconds_count{job="food/prod-tiffin", role="api", address="a"}', values: 0+300x40}
      - {series: 'tiffin_http_requests_seconds_count{job="food/prod-tiffin", role="api", route="/metrics"}', values: 0+15x40}
      - {series: 'tiffin_http_requests_seconds_count{job="food/prod-tiffin", role="fallback", route="/v1/queues"}', values: 0+15x40}
      # Every node reports the whole backlog.
      - {series: 'tiffin_queue_backlog{job="food/prod-tiffin", queue="quick", instance="a"}', values: 500x40}
      - {series: 'tiffin_queue_backlog{job="food/prod-tiffin", queue="quick", instance="b"}', values: 500x40}
      - {series: 'tiffin_task_attempts_total{job="food/prod-tiffin", queue="quick"}', values: 0+5x40}
      - {series: 'tiffin_queue_backlog{job="food/prod-tiffin", queue="slow"}', values: 70x40}
      - {series: 'tiffin_queue_in_flight{job="food/prod-tiffin", queue="slow"}', values: 4x40}
      - {series: 'tiffin_queue_backlog{job="food/prod-tiffin", queue="capped"}', values: 8005x40}
      - {series: 'tiffin_queue_held_back{job="food/prod-tiffin", queue="capped", limit="concurrency"}', values: 8000x40}
      - {series: 'tiffin_queue_in_flight{job="food/prod-tiffin", queue="capped"}', values: 5x40}
      - {series: 'tiffin_queue_backlog{job="food/prod-tiffin", queue="paused"}', values: 9000x40}
      - {series: 'tiffin_task_attempts_total{job="food/prod-tiffin", queue="paused"}', values: 80x40}
    promql_expr_test:
      - {eval_time: 10m, expr: QUERY_OF_api, exp_samples: [{labels: "{}", value: 120}]}
      - {eval_time: 10m, expr: QUERY_OF_worker, exp_samples: [{labels: "{}", value: 575}]}

  - name: idle api nodes measure 0, and worker nodes that can't be scraped measure nothing
    interval: 15s
    input_series:
      - {series: 'up{job="food/prod-tiffin", role="api"}', values: 1x40}
      - {series: 'up{job="food/prod-tiffin", role="worker"}', values: 0x40}
    promql_expr_test:
      - {eval_time: 10m, expr: QUERY_OF_api, exp_samples: [{labels: "{}", value: 0}]}
      - {eval_time: 10m, expr: QUERY_OF_worker, exp_samples: []}
