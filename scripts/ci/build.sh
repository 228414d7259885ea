#!/usr/bin/env bash
# Builds kubeskew as $KUBESKEW, unless the cache has brought it.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! -x $KUBESKEW ]]; then
	make build
	mkdir -p "$(dirname "$KUBESKEW")"
	cp bin/kubeskew "$KUBESKEW"
fi
