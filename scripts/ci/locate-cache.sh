#!/usr/bin/env bash
# Names the folder that holds kubeskew and its API servers between jobs, and its cache key.
set -euo pipefail
cd "$(dirname "$0")/../.."

digest() { git hash-object --stdin; }

# An action is checked out without its history, and a tag can move, so the files themselves are hashed.
source=$(find Makefile go.mod go.sum cmd clusters fixtures framework suites -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | digest)
servers=$(printf '%s\n' "${INPUT_BACKEND:-}" "${INPUT_K8S:-}" | digest)
dir=$RUNNER_TEMP/kubeskew
{
	echo "dir=$dir"
	echo "program=$dir/$source/kubeskew"
	echo "key=kubeskew-$RUNNER_OS-$RUNNER_ARCH-$source-$servers"
} >>"$GITHUB_OUTPUT"
