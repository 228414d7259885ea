// Package ci tests the action and the workflows by running their steps as a runner would.
package ci

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/kubeskew/kubeskew/fixtures/specimens"
)

var workflows = []string{".github/workflows/ci.yml", ".github/workflows/release.yml"}

type step struct {
	ID, If, Run string
	Env         map[string]string
}

type definition struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
	Jobs   map[string]struct{ Steps []step }
}

func read(t *testing.T, path string) (d definition) {
	text, err := os.ReadFile(filepath.Join(specimens.Checkout, path))
	NewWithT(t).Expect(errors.Join(err, yaml.Unmarshal(text, &d))).To(Succeed())
	return d
}

func TestTheCacheKeyCoversEveryPackageOfTheProgram(t *testing.T) {
	g := NewWithT(t)
	script, err := os.ReadFile("locate-cache.sh")
	g.Expect(err).NotTo(HaveOccurred())
	hashed := strings.Fields(string(regexp.MustCompile(`find (.*) -type f`).FindSubmatch(script)[1]))
	packages, err := exec.Command("go", "list", "-deps", "../../cmd/kubeskew").Output()
	g.Expect(err).NotTo(HaveOccurred())
	for path := range strings.FieldsSeq(string(packages)) {
		if dir, ours := strings.CutPrefix(path, "github.com/kubeskew/kubeskew/"); ours {
			covers := func(folder string) bool { return strings.HasPrefix(dir+"/", folder+"/") }
			g.Expect(slices.ContainsFunc(hashed, covers)).To(BeTrue(), dir)
		}
	}
}

func TestNoExpressionIsScriptText(t *testing.T) {
	steps := read(t, "action.yml").Runs.Steps
	for _, workflow := range workflows {
		for _, job := range read(t, workflow).Jobs {
			steps = append(steps, job.Steps...)
		}
	}
	NewWithT(t).Expect(steps).To(HaveEach(HaveField("Run", Not(ContainSubstring("${{")))))
}

func TestTheWorkflowRunsWhatALocalRunDoes(t *testing.T) {
	g := NewWithT(t)
	script, err := os.ReadFile(filepath.Join(specimens.Checkout, ".ci", "run"))
	g.Expect(err).NotTo(HaveOccurred())
	local := regexp.MustCompile(`(?m)^make .*`).FindAllString(string(script), -1)
	g.Expect(local).To(ContainElements("make cross", "make test", "make test-e2e"))
	var commands []string
	for _, job := range read(t, ".github/workflows/ci.yml").Jobs {
		for _, s := range job.Steps {
			commands = append(commands, s.Run)
		}
	}
	g.Expect(commands).To(ContainElements(local))
}
