#!/usr/bin/env bash
# Builds kubeskew as $KUBESKEW, unless the cache or download.sh has brought it. $TAG is empty unless this is a release.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! -x $KUBESKEW ]]; then
	# An action has no history of its own, and must not be stamped with that of a checkout above it.
	GOFLAGS="${GOFLAGS:-} -buildvcs=false" make build RELEASE="$TAG"
	mkdir -p "$(dirname "$KUBESKEW")"
	cp bin/kubeskew "$KUBESKEW"
fi
