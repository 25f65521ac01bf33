# What the service changes in the defaults. Every other source of settings comes before this file.
waybill:
  web:
    enabled: true
    base-path: /
server:
  address: 127.0.0.1
  shutdown: graceful
  forward-headers-strategy: framework # links follow the X-Forwarded-Prefix and Forwarded headers of a proxy
  tomcat:
    connection-timeout: 20s
    max-keep-alive-requests: -1
    max-swallow-size: 20MB # a client that is still sending reads a refusal only if the rest is taken
    threads:
      max: 400
    use-relative-redirects: true # behind a proxy, Tomcat does not know the scheme and host that the browser used

spring:
  application:
    name: waybill
  main:
    banner-mode: off
  lifecycle:
    timeout-per-shutdown-phase: 30s
  servlet:
    multipart:
      enabled: false
  mvc:
    publish-request-handled-events: false
    async:
      request-timeout: 40s # longer than the longest Prefer: wait
    formcontent:
      filter:
        enabled: false
  rabbitmq:
    connection-timeout: 3s
    channel-rpc-timeout: 5s
    requested-heartbeat: 10s
  data:
    redis:
      connect-timeout: 2s
      repositories:
        enabled: false

management:
  endpoints:
    web:
      exposure:
        include: health, info, outbox, prometheus
  endpoint:
    health:
      show-details: always
      probes:
        enabled: true
      group:
        readiness:
          include: readinessState, redis
  metrics:
    observations:
      ignored-meters: long_task_timer
  observations:
    enable:
      tasks.scheduled: false # or each pass of a loop would be a trace
  health: # The service shows Waybill's parts in their place
    waybill:
      enabled: false
    db:
      enabled: false
    rabbit:
      enabled: false
    redis:
      enabled: false

springdoc:
  paths-to-match: /api/**
  default-produces-media-type: application/json
  override-with-generic-response: false
  api-docs:
    enabled: true
    version: openapi_3_0
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true

logging:
  pattern:
    correlation: "%replace([%X{traceId:-} %X{messageId:-}] ){'^\\[ \\] $', ''}"
  level: # these log each attempt to reconnect; Waybill logs each outage
    org.springframework.amqp.rabbit.connection: warn
    org.springframework.amqp.rabbit.listener: warn
    "[dev.waybill.inbox.Subscriptions$SubscriptionConnector]": error
    com.rabbitmq.client.impl.ForgivingExceptionHandler: error
    io.lettuce.core: error
