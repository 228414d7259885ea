#!/usr/bin/env bash
# Names the folder that holds kubeskew and its API servers between jobs, and its cache key.
# Says which release the action is pinned to, if any, and which Go the job has.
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

# The runner unpacks an action into _actions/OWNER/REPOSITORY/REF.
# github.action_ref will not do: inside another composite action, it is that one's.
pinned='/_actions/([^/]+/[^/]+)/(v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?)$'
repository='' tag=''
if [[ $GITHUB_ACTION_PATH =~ $pinned ]]; then
	repository=${BASH_REMATCH[1]}
	tag=${BASH_REMATCH[2]}
fi

# An action is checked out without its history, and a tag can move, so the files themselves are hashed.
source=$(find Makefile go.mod go.sum cmd clusters docs/schemas fixtures framework suites -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | digest)
# A release's program states its tag, so it differs from one built from the same files.
build=${tag:+$tag-}$source
servers=$(printf '%s\n' "${INPUT_BACKEND:-}" "${INPUT_K8S:-}" "${INPUT_GATES:-}" | digest)
prefix=kubeskew-$RUNNER_OS-$RUNNER_ARCH-$build-$servers-
dir=$RUNNER_TEMP/kubeskew
# From 1.21, Go fetches the version that a module asks for.
go_minor=$(GOTOOLCHAIN=local go version 2>/dev/null | sed -nE 's/^go version go1\.([0-9]+).*/\1/p') || true
has_go=false
if ((${go_minor:-0} >= 21)); then
	has_go=true
fi
{
	echo "repository=$repository"
	echo "tag=$tag"
	echo "has-go=$has_go"
	echo "toolchain=${GOTOOLCHAIN:-}"
	echo "dir=$dir"
	echo "program=$dir/$build/kubeskew"
	echo "key-prefix=$prefix"
	echo "key=$prefix$(digest <<<"$profile")"
} >>"$GITHUB_OUTPUT"
