//go:build e2e

package ci

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A job runs steps in a workspace, and knows the values of their expressions.
type job struct {
	t               *testing.T
	workspace, temp string
	values          map[string]string
	log, summary    string
	// actionPath is where the runner unpacked the action. It is this checkout if empty.
	actionPath string
	// env overrides the runner's variables.
	env []string
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (j *job) run(s step) (exit int) {
	g, files := NewWithT(j.t), j.t.TempDir()
	outputs, summary := filepath.Join(files, "outputs"), filepath.Join(files, "summary")
	cmd := exec.CommandContext(j.t.Context(), "bash", "-eo", "pipefail", "-c", s.Run)
	cmd.Dir = j.workspace
	cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+cmp.Or(j.actionPath, specimens.Checkout),
		"GITHUB_OUTPUT="+outputs, "GITHUB_STEP_SUMMARY="+summary,
		"RUNNER_TEMP="+j.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64")
	cmd.Env = append(cmd.Env, j.env...)
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+expression.ReplaceAllStringFunc(value, func(match string) string {
			key := expression.FindStringSubmatch(match)[1]
			g.Expect(j.values).To(HaveKey(key))
			return j.values[key]
		}))
	}
	log, _ := cmd.CombinedOutput()
	j.log = string(log)
	j.t.Logf("%s\n%s", s.Run, log)

	text, _ := os.ReadFile(summary)
	j.summary += string(text)
	text, _ = os.ReadFile(outputs)
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		j.values["steps."+s.ID+".outputs."+name] = value
	}
	return cmd.ProcessState.ExitCode()
}

// action runs the action's own steps until one fails.
func (j *job) action(with map[string]string) (exit int) {
	if exit := j.install(with); exit != 0 {
		return exit
	}
	j.restoreServer()
	steps := read(j.t, "action.yml").Runs.Steps
	return j.run(steps[slices.IndexFunc(steps, func(s step) bool { return s.ID == "run" })])
}

// install runs the action's own steps that come before the run, until one fails.
func (j *job) install(with map[string]string) (exit int) {
	action := read(j.t, "action.yml")
	j.values, j.summary = map[string]string{}, ""
	for name, input := range action.Inputs {
		j.values["inputs."+name] = input.Default
	}
	for name, value := range with {
		NewWithT(j.t).Expect(action.Inputs).To(HaveKey(name))
		j.values["inputs."+name] = value
	}
	for _, s := range action.Runs.Steps {
		if s.ID == "run" || exit != 0 {
			break
		}
		if s.Run != "" && j.holds(s.If) {
			exit = j.run(s)
		}
	}
	return exit
}

// holds evaluates a step's condition, which is empty or of the form NAME != 'VALUE'.
func (j *job) holds(condition string) bool {
	if condition == "" {
		return true
	}
	name, quoted, _ := strings.Cut(condition, " != ")
	NewWithT(j.t).Expect(j.values).To(HaveKey(name))
	return j.values[name] != strings.Trim(quoted, "'")
}

// restoreServer spares the action's empty cache a download.
func (j *job) restoreServer() {
	server := clustertest.Program(j.t, clusters.Version{Minor: 30}, "kube-apiserver")
	assets := j.t.TempDir()
	NewWithT(j.t).Expect(errors.Join(os.Mkdir(filepath.Join(assets, "1.30"), 0o700), os.Symlink(server, filepath.Join(assets, "1.30", "kube-apiserver")))).To(Succeed())
	j.t.Setenv("KUBESKEW_ASSETS", assets)
}

// workflowStep runs the one step of a job that calls a script.
func (j *job) workflowStep(name string) (exit int) {
	steps := read(j.t, ".github/workflows/ci.yml").Jobs[name].Steps
	return j.run(steps[slices.IndexFunc(steps, func(s step) bool { return strings.HasPrefix(s.Run, "scripts/ci/") })])
}

func TestShardsAndTheirMerge(t *testing.T) {
	g := NewWithT(t)
	j := &job{t: t, workspace: t.TempDir(), temp: t.TempDir()}
	g.Expect(os.Symlink(filepath.Dir(harness.Program(t)), filepath.Join(j.workspace, "bin"))).To(Succeed())
	g.Expect(os.Symlink(filepath.Join(specimens.Checkout, "scripts"), filepath.Join(j.workspace, "scripts"))).To(Succeed())

	const shard = "shards/it's $(touch injected) `touch injected`"
	with := map[string]string{
		"profile": specimens.Profile("deployment"), "k8s": "1.30", "checks": "preserve.plain,preserve.prestop-sleep", "out": shard,
		"set": "binary=" + harness.SpecimenProgram(t, "v0.28") + "\r\n\r\nfault=put\n", "kinds": "Deployment", "watch": "0s",
	}
	g.Expect(j.action(with)).To(Equal(1))
	g.Expect(j.values).To(HaveKeyWithValue("steps.run.outputs.verdict", "fail"))
	g.Expect(j.summary).To(And(ContainSubstring("prestop-sleep"), MatchRegexp(`watch +\D*0s`)))
	g.Expect(j.log).To(MatchRegexp(`(?ms)\A::stop-commands::[0-9a-f]{32}$.*^::[0-9a-f]{32}::$.*^::error .*prestop-sleep`))
	g.Expect(filepath.Join(j.workspace, "injected")).NotTo(BeAnExistingFile())
	key := j.values["steps.locate.outputs.key"]

	// The report of the run above is still there, and must not be taken for this one's.
	bad := maps.Clone(with)
	bad["profile"], bad["k8s"] = "--help", "1.23,1.30"
	g.Expect(j.action(bad)).To(Equal(2))
	g.Expect(j.values).NotTo(HaveKey("steps.run.outputs.verdict"))
	g.Expect(j.summary).To(BeEmpty())
	g.Expect(j.values["steps.locate.outputs.key"]).NotTo(Or(Equal(key), ContainSubstring(",")))

	known := maps.Clone(with)
	known["baseline"], known["out"] = shard+"/report.json", "again"
	g.Expect(j.action(known)).To(Equal(0))
	g.Expect(j.values).To(HaveKeyWithValue("steps.locate.outputs.key", key))

	g.Expect(j.workflowStep("test")).To(Equal(0))
	var versions []string
	g.Expect(json.Unmarshal([]byte(j.values["steps.versions.outputs.versions"]), &versions)).To(Succeed())
	g.Expect(versions).To(And(HaveLen(len(clusters.AllVersions())), ContainElements("1.23", "1.30", "1.37")))

	j.values["join(fromJSON(needs.test.outputs.versions), ',')"] = strings.Join(versions, ",")
	g.Expect(j.workflowStep("report")).To(Equal(1))
	merged, err := result.Read(filepath.Join(j.workspace, "kubeskew-report"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merged.Clusters).To(HaveLen(2 * len(versions)))
	g.Expect(merged.Results).To(ContainElements(HaveField("Reason", result.Rejected), HaveField("Reason", result.Missing)))

	g.Expect(os.RemoveAll(filepath.Join(j.workspace, "shards"))).To(Succeed())
	g.Expect(j.workflowStep("report")).To(Equal(3))
}

func TestGoIsSetUpOnlyWhereThereIsNoneToUse(t *testing.T) {
	for version, want := range map[string]string{"go1.21.0": "true", "go1.30.2": "true", "go1.20.14": "false", "": "false"} {
		g, tools := NewWithT(t), t.TempDir()
		g.Expect(os.WriteFile(filepath.Join(tools, "go"), []byte("#!/bin/sh\necho go version "+version+"; test -n '"+version+"'"), 0o700)).To(Succeed())
		j := &job{t: t, workspace: tools, temp: tools, values: map[string]string{}}
		locate := read(t, "action.yml").Runs.Steps[0]
		locate.Env = map[string]string{"PATH": tools + ":" + os.Getenv("PATH"), "GOTOOLCHAIN": "path"}
		g.Expect(j.run(locate)).To(BeZero())
		g.Expect(j.values).To(And(HaveKeyWithValue("steps.locate.outputs.has-go", want), HaveKeyWithValue("steps.locate.outputs.toolchain", "path")))
	}
}

func TestTheVerdictNeedsNoJq(t *testing.T) {
	for exit, verdict := range map[int]string{0: "pass", 1: "fail", 3: "inconclusive"} {
		g, tools := NewWithT(t), t.TempDir()
		kubeskew := fmt.Sprintf("#!/bin/sh\nif [ $1 = run ]; then echo {} >report.json; exit %d; fi", exit)
		g.Expect(os.WriteFile(filepath.Join(tools, "kubeskew"), []byte(kubeskew), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(tools, "jq"), []byte("#!/bin/sh\nexit 127"), 0o700)).To(Succeed())
		j := &job{t: t, workspace: tools, temp: tools, values: map[string]string{}}
		g.Expect(j.run(step{
			ID: "run", Run: `"$GITHUB_ACTION_PATH/scripts/ci/publish.sh" run`,
			Env: map[string]string{"PATH": tools + ":" + os.Getenv("PATH"), "KUBESKEW": "kubeskew", "INPUT_OUT": "."},
		})).To(Equal(exit))
		g.Expect(j.values).To(HaveKeyWithValue("steps.run.outputs.verdict", verdict))
	}
}

func TestTheCacheKeyFollowsTheProfilesVersions(t *testing.T) {
	for _, profile := range []string{"kubeskew.yaml", "."} {
		g := NewWithT(t)
		j := &job{t: t, workspace: t.TempDir(), temp: t.TempDir(), values: map[string]string{}}
		locate := read(t, "action.yml").Runs.Steps[0]
		locate.Env = map[string]string{"INPUT_PROFILE": profile}
		keyFor := func(k8s string) string {
			g.Expect(os.WriteFile(filepath.Join(j.workspace, "kubeskew.yaml"), []byte("k8s: "+k8s), 0o600)).To(Succeed())
			g.Expect(j.run(locate)).To(BeZero())
			return j.values["steps.locate.outputs.key"]
		}
		g.Expect(keyFor("1.30-1.31")).To(And(Equal(keyFor("1.30-1.31")), Not(Equal(keyFor("1.30-1.34")))))
	}
}

// guidesWorkflow saves the first workflow in docs/running.md, as its reader would.
func guidesWorkflow(t *testing.T) string {
	g := NewWithT(t)
	guide, err := os.ReadFile(filepath.Join(specimens.Checkout, "docs", "running.md"))
	g.Expect(err).NotTo(HaveOccurred())
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(guide)[1]
	path := filepath.Join(t.TempDir(), "kubeskew.yml")
	g.Expect(os.WriteFile(path, example, 0o600)).To(Succeed())
	return path
}

func TestLinters(t *testing.T) {
	g := NewWithT(t)
	scripts, err := filepath.Glob("*.sh")
	g.Expect(err).NotTo(HaveOccurred())
	actionlint := []string{"actionlint", guidesWorkflow(t)}
	for _, workflow := range workflows {
		actionlint = append(actionlint, filepath.Join(specimens.Checkout, workflow))
	}
	for _, command := range [][]string{append([]string{"shellcheck"}, scripts...), actionlint} {
		output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	}
}
