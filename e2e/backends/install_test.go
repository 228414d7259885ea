package backends

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/kind/kindtest"
	"github.com/kubeskew/kubeskew/e2e/harness"
)

const installKeys = `
install:
  images: ["example.test/specimen:1"]
  from: `

const waitForSpecimen = `
  waitFor:
    - {apiVersion: apps/v1, kind: Deployment, name: specimen, path: status.readyReplicas, equals: 1}
`

func TestInstalledToolGetsTheVerdictsOfTheProxy(t *testing.T) {
	image := map[string]string{"example.test/specimen:1": harness.SpecimenProgram(t, "v0.28")}
	proxied := map[string]*harness.Outcome{}
	for _, fault := range []string{"put", "patch"} {
		proxied[fault] = harness.Run(t, harness.Specimen(t, "deployment", "v0.28", fault), "--k8s=1.30", twoFields)
	}
	proxied["put"].Want(t, typedPut...)
	proxied["patch"].WantClean(t)

	for _, c := range []struct {
		name, from, fault string
		options           kindtest.Options
	}{
		{"manifests", "[TESTDATA/manifests]" + waitForSpecimen, "put", kindtest.Options{Name: "docker", Images: image}},
		{"kustomization", "[TESTDATA/kustomization]" + waitForSpecimen, "patch", kindtest.Options{Name: "podman", Images: image}},
		{"chart", `[{path: TESTDATA/chart, values: {fault: put}}]`, "put", kindtest.Options{Name: "docker", Registry: image}},
	} {
		t.Run(c.name, func(t *testing.T) {
			engine := kindtest.Start(t, c.options)
			// The local command would exit at once, so only the installed tool can act.
			outcome := startOnKind(t, engine, extend(t, "deployment", "exit", installKeys+c.from), "--k8s=1.30", twoFields).Finish(t)
			outcome.WantExit(t, proxied[c.fault].Exit)
			wantSameVerdicts(t, outcome, proxied[c.fault])

			g := NewWithT(t)
			logs, err := filepath.Glob(filepath.Join(outcome.Dir, "kind-1.30", "kind", "*", "*_specimen.log"))
			g.Expect(err).NotTo(HaveOccurred())
			if c.fault == "put" {
				outcome.Want(t, typedPut...)
				g.Expect(logs).To(HaveLen(1), "a failure collects the node's logs")
			} else {
				g.Expect(logs).To(BeEmpty())
			}
			g.Expect(engine.Clusters()).To(BeEmpty())
		})
	}
}
