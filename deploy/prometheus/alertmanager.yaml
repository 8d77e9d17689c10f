# Sends each alert to the team in its `owner` label. The receivers are empty: give them your pagers and channels.
route:
  # Whoever runs Tiffin gets its own alerts (owner="tiffin"), and those of an owner that has no route.
  receiver: tiffin-tickets
  group_by: [job, owner, alertname]
  routes:
    # One block for each team that owns queues.
    - matchers: ['owner="checkout"']
      receiver: checkout-tickets
      routes:
        - matchers: ['severity="page"']
          receiver: checkout-pager

    - matchers: ['severity="page"']
      receiver: tiffin-pager

inhibit_rules:
  # When Kafka or the workers are gone every queue suffers, and no queue's owner can mend it.
  - source_matchers: ['alertname="TiffinDependencyDown"', 'part="kafka"']
    target_matchers: ['alertname=~"TiffinQueue.*"']
    equal: [job]
  - source_matchers: ['alertname="TiffinRoleDown"', 'role=~".*worker.*"']
    target_matchers: ['alertname=~"TiffinQueue.*"']
    equal: [job]

receivers:
  - name: tiffin-pager
  - name: tiffin-tickets
  - name: checkout-pager
  - name: checkout-tickets
