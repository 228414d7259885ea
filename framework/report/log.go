package report

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// quotesLog says that whatever follows the first line of a result's message is from the tool's log.
func (f *finding) quotesLog(r *result.Result) bool {
	if r.Reason == result.Crashed || r.Reason == result.Blocked || exitedAtStart(r) {
		return true
	}
	log := strings.TrimSpace(clusterOf(f.report, r.Target()).ToolLog)
	return log != "" && strings.HasSuffix(strings.TrimSpace(r.Message), "\n"+log)
}

func exitedAtStart(r *result.Result) bool {
	return r.Provisional != nil && r.Provisional.Reason == result.Crashed
}

// errorLine matches the usual words for an error, and klog's mark for one. The lines of a stack trace have neither.
var errorLine = regexp.MustCompile(`(?i:(error|exception|fatal|panic|failed|cannot|unable|forbidden)["':\]= \t])|^[EF]\d{4} `)

// lastError picks the line of a log that most likely says what went wrong. If none does, that is the last.
func lastError(log []string) string {
	if len(log) == 0 {
		return ""
	}
	for _, line := range slices.Backward(log) {
		if errorLine.MatchString(line) {
			return shortLogLine(strings.TrimSpace(line))
		}
	}
	return shortLogLine(strings.TrimSpace(log[len(log)-1]))
}

// zapTrace matches the stack traces that zap adds to a line, after the error.
var zapTrace = regexp.MustCompile(`, ?"(errorVerbose|stacktrace)": ?"(\\.|[^"\\])*"`)

// shortLogLine keeps the error of a structured line, which comes after all its other keys.
func shortLogLine(line string) string {
	return clipMiddle(zapTrace.ReplaceAllString(line, ""), briefTextLength)
}

// logOf is the tool's log, or the cluster's folder if the result may come from a process with a log of its own.
func logOf(r *result.Report, one *result.Result) string {
	cluster := clusterOf(r, one.Target())
	isMainProcess := one.Variant == "" && !isRollout(one)
	if cluster.Dir == "" || cluster.ToolLog == "" || !isMainProcess {
		return cluster.Dir
	}
	return path.Join(cluster.Dir, "tool.log")
}

// toolActivity gives the end of the tool's log and its last requests, on the first of the finding's clusters that has them.
func (f *finding) toolActivity() (log, requests []string) {
	for _, target := range f.clusters.items {
		cluster := clusterOf(f.report, target)
		if (cluster.ToolLog != "" || len(cluster.LastRequests) > 0) && f.ownsLogOn(target) {
			return splitLines(cluster.ToolLog), cluster.LastRequests
		}
	}
	return nil, nil
}

// ownsLogOn says that a cluster's ToolLog is not another process's. It is that of one of the
// inconclusive variants, and that of a rollout only if nothing else is inconclusive.
func (f *finding) ownsLogOn(target result.Target) bool {
	if f.status != inconclusive {
		return false
	}
	variants, isOfRollout := f.variants(), isRollout(f.example())
	return !slices.ContainsFunc(f.report.Results, func(r result.Result) bool {
		isOfAnotherVariant := r.Variant != "" && !slices.Contains(variants, r.Variant)
		isOfAnotherProcess := !isRollout(&r) && (isOfRollout || isOfAnotherVariant)
		return r.Outcome == result.Inconclusive && r.Target() == target && isOfAnotherProcess
	})
}

func isRollout(r *result.Result) bool { return result.SuiteOf(r.Check) == result.RolloutSuite }
