name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    name: Java ${{ matrix.java }}, RabbitMQ ${{ matrix.rabbitmq }}
    runs-on: ubuntu-latest
    timeout-minutes: 50
    strategy:
      fail-fast: false
      matrix:
        include:
          - {java: 17, rabbitmq: "4.2", options: -Pall}
          - {java: 25, rabbitmq: "4.2", options: -Pall}
          # No -Pall: clusters run as processes, and conda-forge has no 4.3 for them.
          - {java: 25, rabbitmq: "4.3", options: "-DexcludedGroups=long,nightly"}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      # For the clusters, which never run in containers.
      - uses: mamba-org/setup-micromamba@v3
      - run: >-
          ./mvnw --batch-mode --no-transfer-progress verify ${{ matrix.options }}
          -Dservers=containers -Drabbitmq.version=${{ matrix.rabbitmq }}
      - run: scripts/example
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: test-reports-java-${{ matrix.java }}-rabbitmq-${{ matrix.rabbitmq }}
          path: target/*-reports
