package main

import (
	"os"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// planOf plans a run of a profile with no owns, and with more keys.
func planOf(t *testing.T, keys string, flags *runFlags) *planned {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	const head = "apiVersion: kubeskew/v1\nname: t\ntype: controller\ncommand: [sh]\nkinds: [Deployment, Pod, Service]\n"
	g.Expect(os.WriteFile("kubeskew.yaml", []byte(head+keys), 0o644)).To(Succeed())
	run, err := flags.plan(t.Context(), "kubeskew.yaml", nil)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(run.Release)
	return run
}

func parsed(t *testing.T, args ...string) *runFlags {
	flags := addRunFlags(&cobra.Command{})
	NewWithT(t).Expect(flags.cmd.ParseFlags(args)).To(Succeed())
	return flags
}

func TestWatchIsTheFlagsThenTheProfilesThenTheDefault(t *testing.T) {
	g := NewWithT(t)
	g.Expect(planOf(t, "", parsed(t)).Plan.Watch).To(Equal(35 * time.Second))
	g.Expect(planOf(t, "watch: 2m", parsed(t)).Plan.Watch).To(Equal(2 * time.Minute))
	g.Expect(planOf(t, "watch: 2m", parsed(t, "--watch", "0s")).Plan.Watch).To(BeZero())
	g.Expect(parsed(t, "--watch", "-1s").validate()).To(MatchError(ContainSubstring("--watch")))
}

func TestReproduceAdoptsWatchAndKinds(t *testing.T) {
	g, certified, flags := NewWithT(t), rt.Report(rt.Small("1.34")), parsed(t)
	certified.Options.Watch, certified.Options.Kinds = "1m0s", []string{"Pod"}
	g.Expect(flags.adopt(certified)).To(Succeed())
	g.Expect(planOf(t, "watch: 2m", flags).Plan).To(And(HaveField("Watch", time.Minute), HaveField("Kinds", ConsistOf("Pod"))))
}

func TestKindsNarrowTheResultsAndNotTheListOfChecks(t *testing.T) {
	g := NewWithT(t)
	whole, narrowed := planOf(t, "", parsed(t)), planOf(t, "", parsed(t, "--kinds", "Pod"))
	g.Expect(narrowed.checks).To(Equal(whole.checks))
	isOtherKind := func(one result.Identity) bool { return one.Kind != "" && one.Kind != "Pod" }
	g.Expect(narrowed.selected).To(Equal(slices.DeleteFunc(whole.selected, isOtherKind)))

	refusal := func(args ...string) string { return expectExit(t, exitUsage, append([]string{"run", "."}, args...)...) }
	g.Expect(refusal("--kinds", "Pod,Job")).To(ContainSubstring(`does not test "Job"; its kinds are Deployment, Pod, Service`))
	g.Expect(refusal("--kinds", ",")).To(ContainSubstring("names no kind"))
	g.Expect(refusal("--kinds", "Service", "--checks", "prestop-sleep")).To(ContainSubstring("none of these kinds"))
}

func TestTheListOfChecksTellsNewFieldsFromOld(t *testing.T) {
	NewWithT(t).Expect(planOf(t, "", parsed(t)).checks).To(ContainElements(
		And(HaveField("ID", rt.Sleep), HaveField("NewField", true), HaveField("Fields", ContainElement(rt.SleepField))),
		And(HaveField("ID", "preserve.replicas-zero"), HaveField("NewField", false), HaveField("Fields", ConsistOf("spec.replicas"))),
		And(HaveField("ID", rt.Plain), HaveField("Fields", BeEmpty())),
	))
}
