# Prometheus rules for Waybill. Gauges that come from Redis are the same on every instance, so these take their max.
groups:
  - name: waybill
    rules:
      - alert: WaybillRedisAway
        expr: waybill_redis_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis. Posts get 503 and deliveries wait."
      - alert: WaybillBrokerAway
        expr: waybill_broker{state!="connected"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "RabbitMQ is {{ $labels.state }} for {{ $labels.instance }}. Messages wait in the outbox."
      - alert: WaybillConfirmsLate
        expr: max by (job) (waybill_pending_oldest_seconds) > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A message has waited {{ $value | humanizeDuration }} for its confirm."
      - alert: WaybillOutboxNearlyFull
        expr: max by (job) (waybill_outbox_usage) > 0.8
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The outbox is {{ $value | humanizePercentage }} full. When it is full, posts get 429."
      - alert: WaybillMessagesParked
        expr: max by (job) (waybill_parked) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages are parked. Mend the cause and replay them."
      - alert: WaybillDeadLetters
        expr: max by (job, queue) (waybill_dead_letters) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} has {{ $value }} dead letters. Mend the handler and replay them."
      - alert: WaybillDeadLetterStoreFull
        expr: max by (job) (waybill_dead_letters_full) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The dead-letter store is full, or Redis is near maxmemory. Further ones wait on the broker."
      - alert: WaybillKeysBlocked
        expr: max by (job, queue) (waybill_blocked_keys) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} ordering keys are blocked at {{ or $labels.queue \"the outbox\" }}. Replay or discard the first message of each."
      - alert: WaybillOrderedQueueNearlyFull
        expr: max by (job, queue) (waybill_order_usage) > 0.8
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.queue }} uses {{ $value | humanizePercentage }} of order.max-bytes. When it is full, all its keys wait."
      - alert: WaybillHandlersFailing
        expr: sum by (job, queue) (rate(waybill_retried_total[5m])) > 0.2 * sum by (job, queue) (rate(waybill_handled_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} retries more than once for every five messages that it handles."
      - alert: WaybillMessagesMissing
        expr: max by (job, queue) (waybill_missing) > 0
        labels: {severity: critical}
        annotations:
          summary: "RabbitMQ no longer has {{ $value }} messages of {{ $labels.queue }}. Replay or discard their dead letters."
      - alert: WaybillMessagesLost
        expr: max by (job, queue) (waybill_lost) > 0
        labels: {severity: critical}
        annotations:
          summary: "RabbitMQ no longer has {{ $value }} messages of {{ $labels.queue }}, and Waybill had no copy."
      - alert: WaybillDatabaseAway
        expr: waybill_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read waybill_outbox. Its rows and transactional queues wait."
      - alert: WaybillRowsWaiting
        expr: max by (job) (waybill_database_oldest_seconds) > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A row has waited {{ $value | humanizeDuration }} in waybill_outbox. The overview says for what."
      - alert: WaybillRowsRefused
        expr: max by (job) (waybill_database_refused) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} rows of waybill_outbox were refused. Their column error says why."
