package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// machineWithoutSources has no clients on PATH, a mirror that refuses, an
// empty cache, and assets of the versions given.
func machineWithoutSources(t *testing.T, assets ...clusters.Version) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(mirror.Close)
	t.Setenv("KUBESKEW_ENVTEST_MIRROR", mirror.URL)
	t.Setenv("KUBESKEW_RELEASE_MIRROR", mirror.URL)
	for _, variable := range []string{"PATH", "KUBESKEW_CACHE", "KUBESKEW_ASSETS"} {
		t.Setenv(variable, t.TempDir())
	}
	for _, version := range assets {
		dir := filepath.Join(os.Getenv("KUBESKEW_ASSETS"), version.String()+".1")
		if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "kube-apiserver"), nil, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
}

// outputAndExitCode runs a command line, and gives what it printed with its error last.
func outputAndExitCode(t *testing.T, line string) (string, int) {
	var output strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&output)
	root.SetErr(&output)
	err := root.ExecuteContext(t.Context())
	if err == nil {
		return output.String(), exitPass
	}
	exit := exitError{code: exitUsage}
	errors.As(err, &exit)
	return output.String() + err.Error(), exit.code
}

func TestVersionsAndDoctor(t *testing.T) {
	machineWithoutSources(t, clusters.Version{Minor: 30})
	for _, c := range []struct {
		line, output string
		code         int
	}{
		{"versions --k8s 1.30-1.31", `^K8S.*\n1.30 +1.30.1 +assets +/.*\n1.31 +1.31.\d+ +envtest +\(not fetched yet\)\n$`, exitPass},
		{"versions --k8s 1.31.99", `none +\(see kubeskew doctor\)`, exitPass},
		{"versions", `\n1.34 .*\nThe default is .* --k8s all .*\n$`, exitPass},
		{"versions --k8s all", `\n1.37 +1.37.0 +envtest .*\n`, exitPass},
		{"versions pull --k8s 1.60", `found no kube-apiserver 1.60 .* not be released yet`, exitInconclusive},
		{"versions --k8s 1.3", `did you mean "1.30"`, exitUsage},
		{"versions --assets /no/such/folder", `--assets.*/no/such/folder`, exitUsage},
		{"versions pul", `unknown command`, exitUsage},
		{"versions pull --k8s 1.30", `1.30: ready`, exitPass},
		{"versions pull --k8s 1.30-1.31", `(?s)1.30: ready.*found no kube-apiserver 1.31.*403`, exitInconclusive},
		{"versions pull --k8s 1.30 --controllers", `(?s)1.30: ready.*found no kube-controller-manager 1.30.*dl.k8s.io`, exitInconclusive},
		{"versions --k8s 1.30 --controllers", `\n1.30 +\S+ +\S+ +\((not fetched yet|see kubeskew doctor)\)\n$`, exitPass},
		{"doctor", `(?s)\nlimited +controllers +0 of 12 .*no source for 1.23 .*KUBESKEW_RELEASE_MIRROR`, exitInconclusive},
		{"versions prune --all", `^freed 0 MB`, exitPass},
		{"doctor", `(?s)^missing +API servers +1 of 12 .* 1.29 1.31 .*--assets.*403.*micromamba.*go.dev.*container engine.*user namespaces`, exitInconclusive},
	} {
		output, code := outputAndExitCode(t, c.line)
		gomega.NewWithT(t).Expect(output).To(gomega.MatchRegexp(c.output), c.line)
		gomega.NewWithT(t).Expect(code).To(gomega.Equal(c.code), c.line)
	}
}

func TestPruneReachesEveryCachedMinor(t *testing.T) {
	machineWithoutSources(t)
	store, err := binaries.OpenStore("")
	gomega.NewWithT(t).Expect(errors.Join(err, os.MkdirAll(filepath.Join(store.Dir(), "1.60.1"), 0o755))).To(gomega.Succeed())
	output, _ := outputAndExitCode(t, "versions prune")
	gomega.NewWithT(t).Expect(output).To(gomega.HavePrefix("removed 1.60.1 (kube-apiserver)\n"))
}

func TestVersionsJSONIsAOneLineMatrix(t *testing.T) {
	g := gomega.NewWithT(t)
	machineWithoutSources(t, clusters.Version{Minor: 30})
	output, _ := outputAndExitCode(t, "versions --json")
	var matrix []map[string]any
	g.Expect(json.Unmarshal([]byte(output), &matrix)).To(gomega.Succeed())
	g.Expect(strings.Count(output, "\n")).To(gomega.Equal(1))
	g.Expect(matrix).To(gomega.HaveLen(len(clusters.DefaultVersions())))
	g.Expect(matrix).To(gomega.ContainElement(gomega.And(gomega.HaveKeyWithValue("k8s", "1.30"), gomega.HaveKeyWithValue("ready", true))))
}

func TestDoctorIsContentWithAssetsAlone(t *testing.T) {
	machineWithoutSources(t, clusters.DefaultVersions()...)
	if output, code := outputAndExitCode(t, "doctor"); code != exitPass || !strings.HasPrefix(output, "ok ") {
		t.Errorf("exit %d:\n%s", code, output)
	}
}
