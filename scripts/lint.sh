#!/usr/bin/env bash
# Builds, vets and lints every module, tests included.
set -euo pipefail
cd "$(dirname "$0")/.."

config=$PWD/.golangci.yml
go build ./...
go vet -tags kind,soak ./...
golangci-lint run --config "$config" --build-tags kind,soak ./...

# The flags that the tests build specimens with, so that each library is compiled once.
export CGO_ENABLED=0 GOFLAGS='-buildvcs=false -trimpath -gcflags=all=-dwarf=false'
for module in fixtures/specimens/*/go.mod; do
  echo "checking ${module%/go.mod}"
  (
    cd "${module%/go.mod}"
    go build -o /dev/null ./...
    go vet ./...
    golangci-lint run --config "$config" ./...
  )
done
shellcheck scripts/*.sh .ci/run
