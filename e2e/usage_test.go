//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// edited is a specimen's profile with one text replaced.
func edited(t *testing.T, specimen []string, old, new string) []string {
	t.Helper()
	text, err := os.ReadFile(specimen[0])
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s lacks %q: %v", specimen[0], old, err)
	}
	return append([]string{write(t, "profile.yaml", strings.Replace(string(text), old, new, 1))}, specimen[1:]...)
}

func TestBadUsageStartsNothing(t *testing.T) {
	t.Parallel()
	good := harness.Specimen(t, "deployment", "v0.28", "patch")
	mine := write(t, "profile.yaml", "not a report")
	for says, args := range map[string][]string{
		"profile.yaml:":        edited(t, good, "trigger:", "triger:"),
		"nonesuch":             edited(t, good, "${namespace}", "${nonesuch}"),
		"expected ]":           edited(t, good, "env[name=SPECIMEN_*]", "env[name=SPECIMEN_*"),
		"no/such/binary":       slices.Concat(good, []string{"--set", "binary=no/such/binary"}),
		"1.30":                 slices.Concat(good, []string{"--k8s", "1.3"}),
		"one release of each":  slices.Concat(good, []string{"--k8s", "1.30.1,1.30.2"}),
		"names no check":       slices.Concat(good, []string{"--checks", "sleep"}),
		"use all or default":   slices.Concat(good, []string{"--gates", "some"}),
		"would be overwritten": slices.Concat(good, []string{"--out", filepath.Dir(mine)}),
	} {
		outcome := harness.Run(t, args)
		outcome.WantExit(t, 2)
		outcome.WantOutput(t, says)
		if strings.Contains(outcome.Output, "starting") {
			t.Errorf("%s: something was started", says)
		}
	}
}

func TestStarterProfilesRun(t *testing.T) {
	t.Parallel()
	for _, kind := range profile.Types() {
		file := filepath.Join(t.TempDir(), "kubeskew.yaml")
		harness.Command(t, "init", kind, "--out", file).WantExit(t, 0)
		harness.Run(t, []string{file}, "--k8s", "1.34").WantClean(t)
	}
}

func TestActingOutsideOwnsPrintsTheLineToAdd(t *testing.T) {
	t.Parallel()
	specimen := edited(t, harness.Specimen(t, "deployment", "v0.28", "patch"), "env[name=SPECIMEN_*]", "env[name=OTHER]")
	outcome := harness.Run(t, specimen, "--k8s", "1.30", "--checks", "plain", "--timeout", "5s")
	outcome.WantExit(t, 3)
	outcome.Want(t, want{Outcome: inconclusive, Reason: result.NeverActed, Says: []string{"- pod.spec.containers[*].env[name=SPECIMEN_"}})
	outcome.WantOutput(t, "PATCH /apis/apps/v1/")
}

func TestOwningAParentExcusesNoLoss(t *testing.T) {
	t.Parallel()
	specimen := edited(t, harness.Specimen(t, "deployment", "v0.28", "put"), "owns:", `unsupported:
  - {field: "pod.spec.containers[*].lifecycle.postStart", reason: it has no use for them}
owns:
  - pod.spec.securityContext.*
  - pod.spec`)
	harness.Run(t, specimen, "--k8s", "1.30", "--checks", headline).Want(t,
		want{Check: "*.apparmor-profile", Outcome: fail, Reason: result.Lost, Names: []string{"spec.template.spec.securityContext.appArmorProfile"}},
		want{Check: "*.poststart-sleep", Outcome: notApplicable, Reason: result.Excluded, Says: []string{"no use for them"}},
	)
	named := edited(t, specimen, "  - pod.spec\n", "  - pod.spec.securityContext.appArmorProfile\n  - pod.spec.*ontainers[*].securityContext.appArmorProfile\n")
	harness.Run(t, named, "--k8s", "1.30", "--checks", "apparmor-profile").Want(t, want{Outcome: notApplicable, Reason: result.Owned})
}

func TestATriggersOwnWriteIsNoProof(t *testing.T) {
	t.Parallel()
	specimen := edited(t, harness.Specimen(t, "deployment", "v0.28", "idle"), "trigger:", `trigger:
  - patch: {merge: {metadata: {annotations: {specimen.kubeskew.io/mark: by-the-step}}}}
  - exec: [kubectl, set, env, "deployment/${case}", "--namespace=${namespace}", SPECIMEN_X=by-the-step]`)
	harness.Run(t, specimen, "--k8s", "1.30", "--checks", "plain", "--timeout", "8s").Want(t, want{Outcome: inconclusive, Reason: result.NeverActed})
}

func wantNoFileWith(t *testing.T, dir, secret string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), secret) {
			t.Errorf("%s has the secret's value", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFiltersFindingHasItsRemedyAndNoSecrets(t *testing.T) {
	t.Parallel()
	g := gomega.NewWithT(t)
	filter := write(t, "profile.yaml", `apiVersion: kubeskew/v1
name: lossy
type: filter
kinds: [Deployment]
command: [sh, -c, "kubectl label --local -f - -o json done=true | jq 'del(.. | .sleep?, .appArmorProfile?)'"]
env: {API_TOKEN: 'it''s-hunter2', DB_PASSWORD: pässword-hunter2, MODE: fast}
owns: [metadata.labels.done]
`)
	outcome := harness.Run(t, []string{filter}, "--k8s", "1.30", "--checks", "prestop-sleep,apparmor-profile")
	outcome.Want(t, want{Check: "*sleep", Outcome: fail, Reason: result.Rejected}, want{Check: "*profile", Outcome: fail, Reason: result.Lost})
	for _, r := range outcome.Report.Results {
		g.Expect(os.ReadFile(filepath.Join(outcome.Dir, r.Diagnosis.Manifest))).To(gomega.ContainSubstring("MODE=fast"))
	}
	wantNoFileWith(t, outcome.Dir, "hunter2")
	g.Expect(outcome.Report.Results).To(gomega.HaveEach(gomega.HaveField("Diagnosis.Remedy", gomega.HavePrefix("Edit the manifest"))))
}

func TestOwnFixturesBaselineAndSecrets(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	own := write(t, "dump.yaml", "\ufeff"+strings.ReplaceAll(`apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: other}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop, uid: abc, resourceVersion: "7"}
  spec:
    selector: {matchLabels: {run: web}}
    template:
      metadata: {labels: {run: web}}
      spec:
        containers: [{name: nginx, image: nginx, securityContext: {appArmorProfile: {type: RuntimeDefault}}}]
  status: {replicas: 3}
---
`, "\n", "\r\n"))
	specimen := edited(t, harness.Specimen(t, "deployment", "v0.28", "put"), "given:", `given:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: "${case}"}, stringData: {key: `+secret+`}}`)
	args := []string{"--k8s", "1.30", "--fixtures", own, "--checks", "plain,own.*"}
	first := harness.Run(t, specimen, args...)
	first.WantExit(t, 1)
	first.Want(t, want{Check: "preserve.own.web", Outcome: fail, Reason: result.Lost, Mechanism: "typed-put", Names: []string{"[name=nginx].securityContext.appArmorProfile"}})

	wantNoFileWith(t, first.Dir, secret)

	known := harness.Run(t, specimen, append(args, "--baseline", first.Dir)...)
	known.WantExit(t, 0)
	known.Want(t, want{Check: "preserve.own.web", Outcome: fail})
}

func TestAPodWebhookGetsPodsFromOwnWorkloads(t *testing.T) {
	t.Parallel()
	own := write(t, "database.yaml", `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: database}
spec:
  selector: {matchLabels: {run: database}}
  volumeClaimTemplates: [{metadata: {name: data}}]
  template:
    metadata: {labels: {run: database}}
    spec:
      serviceAccount: database
      priorityClassName: critical
      runtimeClassName: sandboxed
      securityContext: {appArmorProfile: {type: RuntimeDefault}}
      containers: [{name: postgres, image: postgres, volumeMounts: [{name: data, mountPath: /data}]}]
`)
	specimen := edited(t, harness.Narrowed(t, harness.Specimen(t, "webhook", "v0.28", "typed-diff"), "Pod"), "CREATE, UPDATE", "CREATE")
	harness.Run(t, specimen, "--k8s", "1.30", "--fixtures", own, "--checks", "own.*").Want(t, want{Check: "preserve.own.database", Kind: "Pod", Outcome: fail, Names: []string{"spec.securityContext.appArmorProfile"}})
}
