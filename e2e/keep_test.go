//go:build e2e && linux

package e2e

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A kept run has failed, and waits for Ctrl-C.
type kept struct {
	*harness.Watched
	t   *testing.T
	env []string
}

func keep(t *testing.T, specimen []string) kept {
	t.Helper()
	running := harness.StartWatched(t, nil, slices.Concat([]string{"run"}, specimen, []string{"--k8s", "1.30", "--checks", "apparmor-profile", "--keep"})...)
	return keptBy(t, running)
}

func keptBy(t *testing.T, running *harness.Watched) kept {
	t.Helper()
	running.AwaitOutput(t, "Press Ctrl-C")
	return kept{running, t, append(os.Environ(), regexp.MustCompile(`KUBECONFIG=.*`).FindString(running.Output()), "KUBECACHEDIR="+t.TempDir())}
}

func (k kept) shell(script string) string {
	k.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Env, cmd.Dir = k.env, filepath.Join(k.Dir, "apiserver-1.30", "evidence")
	output, err := cmd.CombinedOutput()
	if err != nil {
		k.t.Fatalf("%s: %v\n%s\n%s", script, err, output, k.Output())
	}
	return string(output)
}

// follow runs the commands at the top of a finding's manifest.
func (k kept) follow(suffix string) {
	k.t.Helper()
	k.shell(k.shell("sed -n 's/^#  *\\(kubectl \\)/\\1/p' preserve.apparmor-profile_" + suffix + ".yaml"))
}

func TestAKeptControllerShowsItsFindingUntilCtrlC(t *testing.T) {
	t.Parallel()
	k := keep(t, edited(t, harness.Specimen(t, "deployment", "v0.28", "put"), "trigger:\n  - apply:", `setup:
  - `+filepath.Join(filepath.Dir(specimens.Profile("operator")), "manifests", "widgets.yaml")+`
  - object: {apiVersion: specimen.kubeskew.io/v1, kind: Widget, metadata: {name: shared}}
trigger:
  - patch: {apiVersion: specimen.kubeskew.io/v1, kind: Widget, name: shared, merge: {spec: {template: {note: "it's ${case}"}}}}
  - patch: {status: true, merge: {status: {observedGeneration: 1}}}
  - apply:`))
	g := NewWithT(t)
	g.Expect(k.shell("kubectl get deployments")).To(ContainSubstring("deployment-0"))
	k.follow("deployment")
	g.Expect(k.shell("kubectl get widget shared -o jsonpath={.spec.template.note}")).To(Equal("it's kubeskew-repro"))
	k.Await(t, "the loss", func() bool {
		return k.shell("kubectl get deployment kubeskew-repro -o jsonpath={.spec.template.spec.securityContext.appArmorProfile}") == ""
	})
	k.Send(t, syscall.SIGINT)
	k.Finish(t).WantExit(t, 1)
}

func TestAKeptWebhookShowsItsFindingUntilKilled(t *testing.T) {
	t.Parallel()
	k := keep(t, edited(t, harness.Narrowed(t, harness.Specimen(t, "webhook", "v0.28", "typed-diff"), "Deployment"), "owns:", `setup:
  - object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: runner, annotations: {role: reader}}}
set: {pod.spec.serviceAccountName: runner}
owns:`))
	g := NewWithT(t)
	for _, name := range []string{"deployment_create", "deployment_update"} {
		g.Expect(k.shell("cat preserve.apparmor-profile_" + name + ".yaml")).To(And(ContainSubstring("role: reader"), ContainSubstring("appArmorProfile")))
		k.follow(name)
		g.Expect(k.shell("kubectl get deployment kubeskew-repro -o jsonpath={.spec}")).To(And(ContainSubstring("SPECIMEN_"), Not(ContainSubstring("appArmorProfile"))), name)
		k.shell("kubectl delete deployment kubeskew-repro")
	}
	k.Send(t, syscall.SIGKILL)
	k.Finish(t)
}

func TestAFindingsCommandAndStepsShowItAgain(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	first := harness.Run(t, harness.Specimen(t, "deployment", "v0.28", "put"), "--k8s", "1.29,1.30", "--checks", "plain,apparmor-profile,prestop-sleep")
	page, err := os.ReadFile(filepath.Join(first.Dir, "report.html"))
	g.Expect(err).NotTo(HaveOccurred())
	inPage := func(pattern string) string {
		found := regexp.MustCompile(`(?s)<article.*?` + pattern).FindSubmatch(page)
		g.Expect(found).NotTo(BeEmpty(), pattern)
		return html.UnescapeString(string(found[1]))
	}
	g.Expect(inPage(`class="timeline">(.*?)</dl>`)).To(MatchRegexp(`(?s)Stored.*sleep: \{.*read.*GET /apis/apps.*Sent.*PUT .*: 422.*Left.*refused`))
	linked := func(text string) string {
		content, err := os.ReadFile(filepath.Join(first.Dir, inPage(`<a href="([^"]*)">`+text+`</a>`)))
		g.Expect(err).NotTo(HaveOccurred())
		return string(content)
	}
	g.Expect(linked("The whole request")).To(ContainSubstring(`"preStop": {}`))
	g.Expect(string(page)).To(MatchRegexp(`"Text":" +sleep: \{\\"seconds\\":\d+\}","Style":"missing"`))

	// Without its --out, the report goes to a temporary folder.
	command := strings.Fields(inPage(`verbatim command"><div>([^<]*) --out kubeskew-rerun</div>`))
	running := harness.StartWatched(t, nil, append(command[1:], "--keep")...)
	k := keptBy(t, running)
	steps := linked("The manifest")
	g.Expect(k.shell("cat preserve.prestop-sleep_deployment.yaml")).To(Equal(steps))
	k.shell(strings.Join(regexp.MustCompile(`kubectl .*`).FindAllString(steps, -1), "\n"))
	log := regexp.MustCompile(`Its log is (.*)`).FindStringSubmatch(k.Output())[1]
	k.Await(t, "the refusal", func() bool {
		text, _ := os.ReadFile(log)
		return regexp.MustCompile(`kubeskew-repro.*must specify a handler type`).Match(text)
	})
	k.Send(t, syscall.SIGINT)
	want := harness.Want{Check: "preserve.prestop-sleep", Outcome: result.Fail, Reason: result.Rejected, Mechanism: "typed-put"}
	k.Finish(t).Want(t, want)

	t.Log("as a baseline, the first report lets the fault pass, and tells when it is fixed")
	baseline := filepath.Join(t.TempDir(), "baseline.yaml")
	harness.Command(t, "report", first.Dir, "--format", "baseline", "--out", baseline).WantExit(t, 0)
	for fault, standing := range map[string]string{"put": "still fails entry 1", "patch": "fixed +entry 1"} {
		later := harness.Run(t, harness.Specimen(t, "deployment", "v0.28", fault), "--k8s", "1.30", "--checks", "plain,apparmor-profile,prestop-sleep", "--baseline", baseline,
			"--out", k.Dir) // a kept cluster's logs must not stand in the next run's way
		later.WantExit(t, 0)
		g.Expect(later.Output).To(MatchRegexp(standing))
	}
}
