#!/usr/bin/env bash
# Joins the reports below $INPUT_SHARDS, marks those of $INPUT_K8S and $INPUT_BACKEND that are missing, and publishes the result.
set -euo pipefail

shards=()
for report in "$INPUT_SHARDS"/report.json "$INPUT_SHARDS"/*/report.json; do
	if [[ -f $report ]]; then
		shards+=("$(dirname "$report")")
	fi
done
if [[ ${#shards[@]} -eq 0 ]]; then
	echo "No job left a report in $INPUT_SHARDS." >&2
	exit 3
fi

exec "$(dirname "$0")/publish.sh" merge "--out=$INPUT_OUT" "--k8s=$INPUT_K8S" "--backend=$INPUT_BACKEND" -- "${shards[@]}"
