name: ci

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    outputs:
      versions: ${{ steps.versions.outputs.versions }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test
        env:
          GOTOOLCHAIN: auto
      - id: versions
        run: scripts/ci/versions.sh
        env:
          KUBESKEW: bin/kubeskew

  cross:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make cross

  test-e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow unprivileged namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make lint
        env:
          GOTOOLCHAIN: auto
      - run: make test-e2e
        env:
          GOTOOLCHAIN: auto

  test-kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test-kind
        env:
          GOTOOLCHAIN: auto

  conformance:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        k8s: ${{ fromJSON(needs.test.outputs.versions) }}
        backend: [apiserver, kind]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Allow unprivileged namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: ./
        with:
          profile: reloader
          k8s: ${{ matrix.k8s }}
          backend: ${{ matrix.backend }}
          artifact: shard-${{ matrix.backend }}-${{ matrix.k8s }}

  report:
    needs: [test, conformance]
    if: ${{ !cancelled() && needs.test.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make build
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - run: scripts/ci/merge.sh
        env:
          KUBESKEW: bin/kubeskew
          INPUT_SHARDS: shards
          INPUT_K8S: ${{ join(fromJSON(needs.test.outputs.versions), ',') }}
          INPUT_BACKEND: apiserver,kind
          INPUT_OUT: kubeskew-report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: kubeskew-report
          path: kubeskew-report
          include-hidden-files: true
