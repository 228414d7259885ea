//go:build e2e

package tool

import (
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

// withKubeconfigs gives the user a default kubeconfig, and another that KUBECONFIG names through a link.
func withKubeconfigs(t *testing.T) (inHome, named string) {
	g, home := NewWithT(t), t.TempDir()
	g.Expect(writeFiles(filepath.Join(home, ".kube"), map[string]string{"config": "theirs", "work": "theirs"})).To(Succeed())
	g.Expect(os.Symlink(".kube/work", filepath.Join(home, "link"))).To(Succeed())
	t.Setenv("HOME", home)
	t.Setenv("KUBECONFIG", filepath.Join(home, "missing")+":"+os.DevNull+":"+filepath.Join(home, "link"))
	return kubeconfigIn(home), filepath.Join(home, ".kube", "work")
}

func TestTheUsersKubeconfigLeadsToTheProxy(t *testing.T) {
	inHome, named := withKubeconfigs(t)
	for _, p := range []profile.Profile{{}, {InCluster: true}} {
		g, config := NewWithT(t), configFor(t, p)
		config.StepProxy = proxy.Access{Address: "127.0.0.1:0", Token: "the-step-token"}
		host := newHost(t, config)
		for _, file := range []string{inHome, named} {
			g.Expect(output(t, host, "cat", file)).To(ContainSubstring(token))
			g.Expect(host.Exec(t.Context(), Exec{Args: []string{"cat", file}, Direct: true})).To(ContainSubstring("the-step-token"))
			g.Expect(os.ReadFile(file)).To(BeEquivalentTo("theirs"))
		}
	}
}

func TestTheUserDatabaseIsAskedForTheHomeFolder(t *testing.T) {
	withKubeconfigs(t)
	account, err := user.LookupId(fmt.Sprint(os.Getuid()))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(kubeconfigPlaces()).To(ContainElement(kubeconfigIn(account.HomeDir)))
}

func TestHidingAKubeconfigChangesNothingElse(t *testing.T) {
	withKubeconfigs(t)
	g, host := NewWithT(t), newHost(t, configFor(t, profile.Profile{
		Command: []string{self, "serve", "${port}"},
		Ready:   &profile.Ready{URL: "http://127.0.0.1:${port}"},
		Files:   map[string]string{"broken": "#!/no/such/shell"},
	}))
	g.Expect(host.Start(t.Context())).To(Succeed())
	g.Expect(get(http.DefaultClient, fmt.Sprint("http://127.0.0.1:", host.Vars()["port"]))).To(Equal("200 served"))
	g.Expect(output(t, host, shell("echo $PPID $(id -u)")...)).To(Equal(fmt.Sprintln(os.Getpid(), os.Getuid())))
	g.Expect(host.Exec(t.Context(), Exec{Args: shell("exit 4")})).Error().To(MatchError("sh: exit status 4"))
	g.Expect(host.Exec(t.Context(), Exec{Args: []string{fmt.Sprint(host.Vars()["workDir"], "/broken")}})).Error().
		To(MatchError(ContainSubstring("broken: no such file")))
}

func TestAProgramThatNeedsTheHostsUsersGetsNoNamespace(t *testing.T) {
	inHome, _ := withKubeconfigs(t)
	g, script := NewWithT(t), "#!/bin/sh\ncat "+inHome
	host := newHost(t, configFor(t, profile.Profile{Files: map[string]string{"snap": script}}))
	g.Expect(output(t, host, fmt.Sprint(host.Vars()["workDir"], "/snap"))).To(Equal("theirs"))

	host = newHost(t, configFor(t, profile.Profile{Env: map[string]string{"KUBESKEW_SHOW_KUBECONFIG": "true"}}))
	g.Expect(output(t, host, "cat", inHome)).To(Equal("theirs"))
}
