package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// runFlags are those that run and compare-builds share.
type runFlags struct {
	cmd     *cobra.Command
	backend *backendFlags

	k8s, gates, out        string
	checks, kinds          string
	set, fixtures          []string
	strict, local, keep    bool
	parallel               int
	timeout, settle, watch time.Duration
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f := &runFlags{cmd: cmd, backend: addBackendFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.k8s, "k8s", "", "`VERSIONS` to test, such as 1.30, v1.30.3, 1.23,1.30, 1.28-latest or all (default: the profile's k8s, else 1.23-1.34)")
	flags.StringVar(&f.gates, "gates", plan.AllGates, "all turns on the feature gates that the fixtures need; default leaves the server as it ships")
	flags.BoolVar(&f.strict, "strict", false, "count warnings as failures")
	flags.StringArrayVar(&f.set, "set", nil, "give a profile's variable a value, as `NAME=VALUE`")
	flags.StringVar(&f.checks, "checks", "", "report only the checks that `FILTER` names: IDs, suites or globs, with commas between; ! excludes")
	flags.StringVar(&f.kinds, "kinds", "", "run only these `KINDS` of the profile's, such as Deployment,Pod")
	flags.StringArrayVar(&f.fixtures, "fixtures", nil, "also test your own workloads and custom resources, from this file or folder (`PATH`)")
	flags.BoolVar(&f.local, "local", false, "run the profile's command, although it has an install and the cluster runs pods")
	flags.IntVar(&f.parallel, "parallel", 0, "clusters at once (default: by cores and memory)")
	flags.DurationVar(&f.timeout, "timeout", 30*time.Second, "how long the tool may take to start, and to act")
	flags.DurationVar(&f.settle, "settle", result.DefaultSettle, "how long to watch for further writes after the tool has acted")
	flags.DurationVar(&f.watch, "watch", result.DefaultWatch, "the least time to observe a running tool after it first acts; overrides the profile's watch")
	flags.StringVar(&f.out, "out", "kubeskew-report", "the `DIR` for reports, logs and evidence")
	addVerboseFlag(cmd)
	completeRun(cmd)
	return f
}

func (f *runFlags) validate() error {
	switch {
	case f.gates != plan.AllGates && f.gates != plan.DefaultGates:
		return fmt.Errorf("unknown --gates %q: use all or default", f.gates)
	case f.backend.name == existingBackend && f.cmd.Flags().Changed("gates") && f.gates == plan.AllGates:
		return errors.New("--gates all cannot change an existing cluster; its gates count as default")
	case f.cmd.Flags().Changed("parallel") && f.parallel < 1:
		return errors.New("--parallel must be at least 1")
	case f.timeout <= 0:
		return errors.New("--timeout must be more than zero, such as 30s")
	case f.settle < 0:
		return errors.New("--settle must not be negative")
	case f.watch < 0:
		return errors.New("--watch must not be negative")
	case f.out == "":
		return errors.New("--out needs a folder")
	}
	if f.backend.name == existingBackend {
		f.gates = plan.DefaultGates
	}
	return nil
}

// watchFor gives the flag's value, else the profile's, else the default.
func (f *runFlags) watchFor(loaded *profile.Loaded) time.Duration {
	if f.cmd.Flags().Changed("watch") {
		return f.watch
	}
	return loaded.WatchOr(result.DefaultWatch)
}

// rerunCommand repeats the run, except the flags that a report adds for each finding.
func (f *runFlags) rerunCommand(source string, settings []string) []string {
	set, _ := profile.ParseSettings(settings) // planning has read them
	command := []string{"kubeskew", "run", source}
	if !filepath.IsAbs(os.Args[0]) {
		command[0] = os.Args[0] // such as bin/kubeskew, which is not on PATH
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		command = append(command, "--set", name+"="+set[name])
	}
	for _, path := range f.fixtures {
		command = append(command, "--fixtures", path)
	}
	for _, name := range []string{"strict", "local", "timeout", "settle"} {
		if flag := f.cmd.Flags().Lookup(name); flag.Changed {
			command = append(command, "--"+name+"="+flag.Value.String())
		}
	}
	return append(command, f.backend.rerunArgs()...)
}
