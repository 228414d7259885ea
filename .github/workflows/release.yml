name: release

on:
  push:
    # scripts/ci/locate-cache.sh takes the same tags for releases.
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: make test
        env:
          GOTOOLCHAIN: auto

  release:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # What users download has Go's latest fixes, and nothing from another job's cache.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: make dist
        env:
          VERSION: ${{ github.ref_name }}
      - name: Try one of the archives
        run: |
          tar -C "$RUNNER_TEMP" -xzf "dist/kubeskew-$TAG-linux-amd64.tar.gz"
          "$RUNNER_TEMP/kubeskew-$TAG-linux-amd64/kubeskew" version | grep -xF "kubeskew version $TAG"
        env:
          TAG: ${{ github.ref_name }}
      - run: gh release create "$TAG" --verify-tag --prerelease="$PRERELEASE" --notes "$NOTES" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.ref_name }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
          NOTES: See CHANGELOG.md in any of the archives.
