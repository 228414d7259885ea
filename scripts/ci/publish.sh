#!/usr/bin/env bash
# Runs a kubeskew command that writes a report to $INPUT_OUT, and turns that into
# the step's output "verdict", a job summary and annotations. Exits as the command did.
set -euo pipefail

started=$(mktemp)
trap 'rm -f "$started"' EXIT

# Messages quote the tool under test, and the runner would obey a workflow command in them.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
status=0
"$KUBESKEW" "$@" 2>&1 || status=$?
echo "::$token::"

# A report that was there before says nothing of this run.
if [[ -f $INPUT_OUT/report.json && ! $started -nt $INPUT_OUT/report.json && $status -ne 2 ]]; then
	case $status in
	0) verdict=pass ;;
	1) verdict=fail ;;
	*) verdict=inconclusive ;;
	esac
	echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
	"$KUBESKEW" report --format markdown -- "$INPUT_OUT" >>"$GITHUB_STEP_SUMMARY"
	"$KUBESKEW" report --format github -- "$INPUT_OUT"
else
	echo "::error title=kubeskew::kubeskew ended with exit code $status and no report. Its reason is in the log above."
fi
exit "$status"
