#!/usr/bin/env bash
# Sets the step's output "versions" to a JSON array for a job matrix.
set -euo pipefail

versions=$("$KUBESKEW" versions --k8s all --json | jq --compact-output 'map(.k8s)')
echo "versions=$versions" >>"$GITHUB_OUTPUT"
