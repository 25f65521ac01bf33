# The demo on clusters: two Waybill instances, three RabbitMQ nodes, and Redis with two replicas and Sentinel.
#   docker compose -f docker-compose.cluster.yml up --build
# It takes requests without credentials, so every port is published on loopback only. Needs Compose 2.23.1 or later.
name: waybill-cluster

x-checks: &checks
  interval: 3s
  timeout: 5s
  start_period: 120s

x-waybill: &waybill
  build: .
  environment:
    SPRING_PROFILES_ACTIVE: demo
    SPRING_RABBITMQ_ADDRESSES: rabbitmq-1:5672,rabbitmq-2:5672,rabbitmq-3:5672
    SPRING_DATA_REDIS_SENTINEL_MASTER: waybill
    SPRING_DATA_REDIS_SENTINEL_NODES: sentinel-1:26379,sentinel-2:26379,sentinel-3:26379
    # A 2xx waits until one replica has the message too.
    WAYBILL_SECURITY_ALLOWANONYMOUS: "true"
  depends_on:
    # All three: a quorum queue gets members only on the nodes that have joined when it is declared.
    rabbitmq-1: {condition: service_healthy}
    rabbitmq-2: {condition: service_healthy}
    rabbitmq-3: {condition: service_healthy}
    sentinel-1: {condition: service_healthy}
    sentinel-2: {condition: service_healthy}
    sentinel-3: {condition: service_healthy}
  # Longer than the 45 s that a shutdown can take.
  stop_grace_period: 50s
  healthcheck:
    <<: *checks
    # The image has no curl.
    test:
      - CMD
      - bash
      - -c
      - >-
        exec 3<>/dev/tcp/127.0.0.1/8080 &&
        printf 'GET /actuator/health/readiness HTTP/1.0\r\n\r\n' >&3 &&
        head -n 1 <&3 | grep -q ' 200'

# No node depends on another: after a full stop, each one waits for a majority before it opens its port.
x-rabbitmq: &rabbitmq
  image: rabbitmq:4.2-management
  environment:
    RABBITMQ_ERLANG_COOKIE: for-the-demo-only
  configs:
    - {source: rabbitmq, target: /etc/rabbitmq/conf.d/20-cluster.conf}
  healthcheck:
    <<: *checks
    test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]

# Sentinel has each server write its role into its file, so the file is kept with the data and made only once.
# These entrypoints replace the image's, so they drop root themselves: 999 is the image's redis user.
# A master that has heard from no replica for 5 s refuses writes, which a failover would throw away.
x-redis: &redis
  image: redis:8
  entrypoint:
    - sh
    - -c
    - >-
      [ -f redis.conf ] || echo "$$FIRST_ROLE" > redis.conf;
      chown -R 999:999 . && exec setpriv --reuid 999 --regid 999 --clear-groups
      redis-server redis.conf --protected-mode no
      --appendonly yes --appendfsync always --maxmemory-policy noeviction
      --min-replicas-to-write 1 --min-replicas-max-lag 5
  healthcheck:
    <<: *checks
    test: [CMD-SHELL, "redis-cli role | grep -qx -e master -e connected"]

x-sentinel: &sentinel
  image: redis:8
  entrypoint:
    - sh
    - -c
    - >-
      [ -f sentinel.conf ] || printf 'sentinel %s\n'
      'monitor waybill 172.29.86.11 6379 2'
      'down-after-milliseconds waybill 5000'
      'failover-timeout waybill 15000' > sentinel.conf;
      chown -R 999:999 . && exec setpriv --reuid 999 --regid 999 --clear-groups
      redis-server sentinel.conf --sentinel
  depends_on:
    redis-1: {condition: service_healthy}
    redis-2: {condition: service_healthy}
    redis-3: {condition: service_healthy}
  healthcheck:
    <<: *checks
    test: [CMD-SHELL, "redis-cli -p 26379 sentinel ckquorum waybill | grep -q ^OK"]

services:
  waybill-1:
    <<: *waybill
    ports: ["127.0.0.1:8080:8080"]
  waybill-2:
    <<: *waybill
    ports: ["127.0.0.1:8081:8080"]

  # A broker keeps its data under its host name: with a new name it would start empty.
  rabbitmq-1:
    <<: *rabbitmq
    hostname: rabbitmq-1
    ports: ["127.0.0.1:5672:5672", "127.0.0.1:15672:15672"]
    volumes: ["rabbitmq-1:/var/lib/rabbitmq"]
  rabbitmq-2:
    <<: *rabbitmq
    hostname: rabbitmq-2
    ports: ["127.0.0.1:5673:5672", "127.0.0.1:15673:15672"]
    volumes: ["rabbitmq-2:/var/lib/rabbitmq"]
  rabbitmq-3:
    <<: *rabbitmq
    hostname: rabbitmq-3
    ports: ["127.0.0.1:5674:5672", "127.0.0.1:15674:15672"]
    volumes: ["rabbitmq-3:/var/lib/rabbitmq"]

  # Fixed addresses: Sentinel remembers them, and the name of a stopped container does not resolve.
  redis-1:
    <<: *redis
    environment: {FIRST_ROLE: ""}
    networks: {default: {ipv4_address: 172.29.86.11}}
    volumes: ["redis-1:/data"]
  redis-2:
    <<: *redis
    environment: {FIRST_ROLE: replicaof 172.29.86.11 6379}
    networks: {default: {ipv4_address: 172.29.86.12}}
    volumes: ["redis-2:/data"]
  redis-3:
    <<: *redis
    environment: {FIRST_ROLE: replicaof 172.29.86.11 6379}
    networks: {default: {ipv4_address: 172.29.86.13}}
    volumes: ["redis-3:/data"]

  sentinel-1:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.86.21}}
    volumes: ["sentinel-1:/data"]
  sentinel-2:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.86.22}}
    volumes: ["sentinel-2:/data"]
  sentinel-3:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.86.23}}
    volumes: ["sentinel-3:/data"]

configs:
  rabbitmq:
    content: |
      cluster_formation.peer_discovery_backend = classic_config
      cluster_formation.classic_config.nodes.1 = rabbit@rabbitmq-1
      cluster_formation.classic_config.nodes.2 = rabbit@rabbitmq-2
      cluster_formation.classic_config.nodes.3 = rabbit@rabbitmq-3

networks:
  default:
    ipam:
      config:
        # The other containers get their addresses from the upper half.
        - {subnet: 172.29.86.0/24, ip_range: 172.29.86.128/25}

volumes:
  rabbitmq-1:
  rabbitmq-2:
  rabbitmq-3:
  redis-1:
  redis-2:
  redis-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
