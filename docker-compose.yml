# The demo. It takes requests without credentials, so every port is published on loopback only.
services:
  waybill:
    build: .
    environment:
      SPRING_PROFILES_ACTIVE: demo
      SPRING_RABBITMQ_HOST: rabbitmq
      SPRING_DATA_REDIS_HOST: redis
      WAYBILL_SECURITY_ALLOWANONYMOUS: "true"
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      rabbitmq:
        condition: service_healthy
      redis:
        condition: service_healthy
    # Longer than the 45 s that a shutdown can take.
    stop_grace_period: 50s
    healthcheck:
      # The image has no curl.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/8080 &&
          printf 'GET /actuator/health/readiness HTTP/1.0\r\n\r\n' >&3 &&
          head -n 1 <&3 | grep -q ' 200'
      interval: 3s
      timeout: 5s
      start_period: 60s

  rabbitmq:
    image: rabbitmq:4.2-management
    # The broker keeps its data under its host name: with a new name it would start empty.
    hostname: rabbitmq
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672
    volumes:
      - rabbitmq:/var/lib/rabbitmq
    healthcheck:
      # This port opens last. rabbitmq-diagnostics, run as root at first boot, can lock the broker out of its cookie.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 3s
      timeout: 5s
      start_period: 60s

  redis:
    image: redis:8
    # A 202 is only as durable as these settings make it.
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 3s
      timeout: 5s
      start_period: 60s

volumes:
  rabbitmq:
  redis:
