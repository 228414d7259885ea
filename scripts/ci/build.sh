#!/usr/bin/env bash
# Builds kubeskew as $KUBESKEW, unless the cache has brought it.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! -x $KUBESKEW ]]; then
	go build -tags kustomize_disable_go_plugin_support -ldflags='-s -w' -o "$KUBESKEW" ./cmd/kubeskew
fi
