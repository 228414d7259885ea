#!/usr/bin/env bash
# Names the folder that holds kubeskew and its API servers between jobs, and its cache key, and says which Go the job has.
set -euo pipefail

digest() { git hash-object --stdin; }

# The profile may name the versions. A built-in one is no file here, and is part of the source below.
profile=$(
	printf '%s\n' "${INPUT_PROFILE:-}"
	for file in "${INPUT_PROFILE:-.}"{,/profile.yaml,/kubeskew.yaml}; do
		if [[ -f $file ]]; then
			digest <"$file"
		fi
	done
)
cd "$(dirname "$0")/../.."

# An action is checked out without its history, and a tag can move, so the files themselves are hashed.
source=$(find Makefile go.mod go.sum cmd clusters docs/schemas fixtures framework suites -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | digest)
servers=$(printf '%s\n' "${INPUT_BACKEND:-}" "${INPUT_K8S:-}" "${INPUT_GATES:-}" | digest)
prefix=kubeskew-$RUNNER_OS-$RUNNER_ARCH-$source-$servers-
dir=$RUNNER_TEMP/kubeskew
# From 1.21, Go fetches the version that a module asks for.
go_minor=$(GOTOOLCHAIN=local go version 2>/dev/null | sed -nE 's/^go version go1\.([0-9]+).*/\1/p') || true
has_go=false
if ((${go_minor:-0} >= 21)); then
	has_go=true
fi
{
	echo "has-go=$has_go"
	echo "toolchain=${GOTOOLCHAIN:-}"
	echo "dir=$dir"
	echo "program=$dir/$source/kubeskew"
	echo "key-prefix=$prefix"
	echo "key=$prefix$(digest <<<"$profile")"
} >>"$GITHUB_OUTPUT"
