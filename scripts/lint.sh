#!/usr/bin/env bash
# Builds, vets and lints every module, tests included, for make lint. The argument is the build tags.
set -euo pipefail
cd "$(dirname "$0")/.."

# With -trimpath, a shared cache would answer with the findings and paths of another checkout.
export GOLANGCI_LINT_CACHE=$PWD/bin/lint-cache

config=$PWD/.golangci.yml
go build ./...
go vet -tags "$1" ./...
golangci-lint run --config "$config" --build-tags "$1" ./...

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
