#!/usr/bin/env bash
# Runs kubeskew on the action's inputs, which arrive as INPUT_* variables, and publishes the report.
set -euo pipefail

export INPUT_OUT=${INPUT_OUT:-kubeskew-report}

args=()
option() {
	if [[ -n $2 ]]; then
		args+=("--$1=$2")
	fi
}

option out "$INPUT_OUT"
option k8s "${INPUT_K8S:-}"
option backend "${INPUT_BACKEND:-}"
option kubeconfig "${INPUT_KUBECONFIG:-}"
option context "${INPUT_CONTEXT:-}"
option audit-log "${INPUT_AUDIT_LOG:-}"
option local "${INPUT_LOCAL:-}"
option timeout "${INPUT_TIMEOUT:-}"
option cluster-timeout "${INPUT_CLUSTER_TIMEOUT:-}"
option settle "${INPUT_SETTLE:-}"
option watch "${INPUT_WATCH:-}"
option checks "${INPUT_CHECKS:-}"
option kinds "${INPUT_KINDS:-}"
option gates "${INPUT_GATES:-}"
option strict "${INPUT_STRICT:-}"
option baseline "${INPUT_BASELINE:-}"
while IFS= read -r line; do
	option set "${line%$'\r'}"
done <<<"${INPUT_SET:-}"

exec "$(dirname "$0")/publish.sh" run "${args[@]}" -- "${INPUT_PROFILE:?the input profile is required}"
