package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// RerunFolder takes the report of a rerun, which would otherwise replace the whole report that it came from.
const RerunFolder = "kubeskew-rerun"

// rerunCommand is the shell line that repeats the run on one cluster: of the example's check and kind, if it has them.
func rerunCommand(r *result.Report, cluster result.Cluster, example *result.Result) string {
	command := r.Options.Command
	if cluster.Shard != nil {
		command = cluster.Shard.Command
	}
	if len(command) == 0 {
		return ""
	}
	command = append(slices.Clone(command), "--k8s", cmp.Or(cluster.Asked, cluster.K8s))
	checks, kinds := r.Options.Checks, strings.Join(r.Options.Kinds, ",")
	// The other suites judge a whole run, so a narrower one might not show the fault.
	if suite := result.SuiteOf(example.Check); suite == result.PreserveSuite || suite == result.FutureSuite {
		checks, kinds = example.Check, cmp.Or(example.Kind, kinds)
	}
	if checks != "" {
		command = append(command, "--checks", checks)
	}
	if kinds != "" {
		command = append(command, "--kinds", kinds)
	}
	var watch time.Duration
	if example.Situation == result.Idle {
		watch = r.Options.WatchTime()
	}
	command = append(command, "--watch", watch.String())
	if cluster.Backend != "apiserver" {
		command = append(command, "--backend", cluster.Backend)
	}
	if cluster.Gates == "default" {
		command = append(command, "--gates", cluster.Gates)
	}
	if !slices.Contains(command, "--out") {
		command = append(command, "--out", RerunFolder)
	}
	return display.Line(shellescape.QuoteCommand(command))
}
