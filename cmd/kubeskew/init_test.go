package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/profile"
)

func profileCommandOutput(command *cobra.Command, args ...string) (string, error) {
	var output strings.Builder
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetOut(&output)
	command.SetArgs(append([]string{}, args...))
	err := command.Execute()
	return output.String(), err
}

func TestInitWritesEachTypeAndOverwritesNothing(t *testing.T) {
	g := NewWithT(t)
	for _, toolType := range profile.Types() {
		t.Chdir(t.TempDir())
		g.Expect(profileCommandOutput(initCommand(), toolType)).To(ContainSubstring("kubeskew run kubeskew.yaml"))
		g.Expect(profileCommandOutput(initCommand(), "filter")).Error().To(MatchError(ContainSubstring("exists already")))

		loaded, err := profile.Load("kubeskew.yaml", nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(loaded.Type).To(BeEquivalentTo(toolType))
		g.Expect(profileCommandOutput(initCommand(), toolType, "-o", "-")).To(Equal(string(loaded.Raw)))
	}
	g.Expect(profileCommandOutput(initCommand(), "webhooks")).Error().To(MatchError(ContainSubstring(`did you mean "webhook"?`)))
	g.Expect(profileCommandOutput(initCommand())).Error().To(MatchError(ContainSubstring("choose from controller")))
}

func TestProfilesListsPrintsAndCopies(t *testing.T) {
	g := NewWithT(t)
	for _, name := range profiles.Names() {
		g.Expect(profileCommandOutput(profilesCommand())).To(ContainSubstring("\n" + name + " "))
		dir := t.TempDir()
		g.Expect(profileCommandOutput(profilesCommand(), name, "--out", dir)).To(BeEmpty())
		g.Expect(profileCommandOutput(profilesCommand(), name, "--out", dir)).Error().To(MatchError(os.ErrExist))
		copied, err := os.ReadFile(filepath.Join(dir, profiles.File))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(profileCommandOutput(profilesCommand(), name)).To(Equal(string(copied)))
	}
	g.Expect(profileCommandOutput(profilesCommand(), "../x")).Error().To(MatchError(ContainSubstring("no built-in profile")))
}

func TestInitWritesNothingForAToolThatCannotWriteAWorkload(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [apps], resources: [daemonsets], verbs: [list]}]}"
	g.Expect(os.WriteFile("role.yaml", []byte(role), 0o600)).To(Succeed())
	g.Expect(profileCommandOutput(initCommand(), "--from", ".")).To(ContainSubstring("cannot damage your workloads"))
	g.Expect("kubeskew.yaml").NotTo(BeAnExistingFile())
}

func TestInitDraftsFromAFolderAndOverwritesNothing(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [apps], resources: [daemonsets], verbs: [patch]}]}"
	g.Expect(os.WriteFile("role.yaml", []byte(role), 0o600)).To(Succeed())
	g.Expect(profileCommandOutput(initCommand(), "--from", ".")).To(ContainSubstring("Check each guess"))
	g.Expect(profile.Load("kubeskew.yaml", nil)).To(HaveField("Kinds", []string{"DaemonSet"}))
	g.Expect(profileCommandOutput(initCommand(), "--from", ".", "-o", "role.yaml")).Error().To(MatchError(ContainSubstring("exists already")))
	g.Expect(os.ReadFile("role.yaml")).To(BeEquivalentTo(role))
}
