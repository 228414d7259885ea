package apiserver

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/process"
)

var offGateInHelp = regexp.MustCompile(`(\w+)=true\|false \(\w+ - default=false\)`)

// GatesOffByDefault reads a server's --help for the feature gates that can be turned on.
func GatesOffByDefault(ctx context.Context, program string) (gates []string, err error) {
	var help strings.Builder
	cmd := exec.Command(program, "--help")
	cmd.Env, cmd.Stdout = serverEnvironment(), &help
	if err := process.Run(ctx, cmd); err != nil {
		return nil, fmt.Errorf("%s --help: %w", program, err)
	}
	for _, match := range offGateInHelp.FindAllStringSubmatch(help.String(), -1) {
		gates = append(gates, match[1])
	}
	return gates, nil
}

// gatesToTurnOn returns the spec's gates. For a server newer than the catalogue, it keeps only those that
// --help lists as off by default, since an unknown gate stops a server from starting.
func gatesToTurnOn(ctx context.Context, program string, spec clusters.Spec) ([]string, error) {
	gates := slices.Clone(spec.Gates)
	if !spec.Version.IsUnmeasured() || len(gates) == 0 {
		return gates, nil
	}
	off, err := GatesOffByDefault(ctx, program)
	return slices.DeleteFunc(gates, func(gate string) bool { return !slices.Contains(off, gate) }), err
}

var unmetDependencies = regexp.MustCompile(`depends on features that are disabled: \[([\w ]+)\]`)

// gatesAskedFor reads, from the error of a failed start, the further gates that ours depend
// on. It does so only for a server newer than the catalogue.
func gatesAskedFor(failure error, spec clusters.Spec) (gates []string) {
	if failure == nil || !spec.Version.IsUnmeasured() {
		return nil
	}
	for _, match := range unmetDependencies.FindAllStringSubmatch(failure.Error(), -1) {
		for gate := range strings.FieldsSeq(match[1]) {
			if !slices.Contains(spec.Gates, gate) && !slices.Contains(gates, gate) {
				gates = append(gates, gate)
			}
		}
	}
	return gates
}
