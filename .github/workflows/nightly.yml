name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  long:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Twenty new seeds
            run: |
              set -o pipefail
              for n in $(seq 20); do scripts/chaos --seed $((GITHUB_RUN_NUMBER * 100 + n)); done | tee runs.log
              for path in 'repeats filtered' 'leases taken over' 'messages missed' 'false alarms withdrawn'; do
                grep -E "^$path +[1-9]" runs.log
              done
          - name: Ten new seeds with no losses, and one with no copies
            run: |
              for n in $(seq 10); do scripts/chaos --no-losses --seed $((GITHUB_RUN_NUMBER * 100 + n)); done
              { scripts/chaos --no-copies || true; } | tail -n 1 | grep 'lost [1-9]'
          - name: Five new seeds on RabbitMQ 4.3
            run: |
              export SERVERS=containers RABBITMQ_VERSION=4.3
              for n in $(seq 5); do scripts/chaos --seed $((GITHUB_RUN_NUMBER * 100 + n)); done
          - name: Clusters
            run: |
              for topology in rabbit-cluster sentinel redis-cluster; do
                for n in 1 2 3; do scripts/chaos --topology $topology --seed $((GITHUB_RUN_NUMBER * 100 + n)); done
              done
          - name: Scenarios and the control
            run: |
              for name in broker-resets silent-redis sentinel-failover rolling-restarts; do scripts/chaos --scenario $name; done
              { scripts/chaos --control || true; } | tail -n 1 | grep 'lost [1-9]'
          - name: The database and its control
            run: |
              for n in $(seq 5); do scripts/chaos --database --seed $((GITHUB_RUN_NUMBER * 100 + n)); done
              { scripts/chaos --database --control || true; } | grep 'FAILED.* lost [1-9]'
          - name: An adopted application, and the same as plain Spring
            run: |
              for n in $(seq 5); do scripts/chaos --database --adopted --seed $((GITHUB_RUN_NUMBER * 100 + n)); done
              { scripts/chaos --database --adopted --control || true; } | grep -E 'VIOLATION (lost|a second)'
          - name: All tests
            run: ./mvnw --batch-mode verify -DexcludedGroups=none
          - name: All tests on RabbitMQ 3.10
            run: ./mvnw --batch-mode verify -DexcludedGroups=none -Drabbitmq.version=3.10
    env:
      SERVERS: processes
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - uses: mamba-org/setup-micromamba@v3
      - run: ${{ matrix.run }}
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: |
            target/chaos
            target/*-reports
