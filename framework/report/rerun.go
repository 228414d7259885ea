package report

import (
	"cmp"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// RerunFolder takes the report of a rerun, which would otherwise replace the whole report that it came from.
const RerunFolder = "kubeskew-rerun"

// rerunCommand is the shell line that repeats the run on one cluster: of one check, unless that is empty.
func rerunCommand(r *result.Report, cluster result.Cluster, check string) string {
	command := r.Options.Command
	if cluster.Shard != nil {
		command = cluster.Shard.Command
	}
	if len(command) == 0 {
		return ""
	}
	command = append(slices.Clone(command), "--k8s", cmp.Or(cluster.Asked, cluster.K8s))
	// The other suites judge a whole run, so a narrower one might not show the fault.
	if suite := result.SuiteOf(check); suite == result.PreserveSuite || suite == result.FutureSuite {
		command = append(command, "--checks", check)
	} else if r.Options.Checks != "" {
		command = append(command, "--checks", r.Options.Checks)
	}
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
