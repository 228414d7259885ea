package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/proxy"
)

// roles are the tools that this test executable can play.
var roles = map[string]func(argument string) error{
	"serve": func(port string) error {
		return http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "served") }))
	},
	"get": func(url string) error {
		body, err := get(http.DefaultClient, url)
		fmt.Print(body)
		return err
	},
}

func TestMain(m *testing.M) {
	Main()
	if len(os.Args) == 3 && roles[os.Args[1]] != nil {
		if err := roles[os.Args[1]](os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

var self, _ = os.Executable()

func get(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

const token = "the-proxy-token"

func configFor(t *testing.T, p profile.Profile) HostConfig {
	dir := t.TempDir()
	return HostConfig{
		Profile:  &profile.Loaded{Profile: p, Dir: dir, Source: "tool.yaml"},
		Vars:     profile.Vars{"namespace": "space"},
		Proxy:    proxy.Access{Address: "127.0.0.1:0", Token: token},
		LogFile:  filepath.Join(dir, "tool.log"),
		CacheDir: dir,
	}
}

func newHost(t *testing.T, config HostConfig) *Host {
	host, err := NewHost(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return host
}

func shell(script string) []string { return []string{"sh", "-c", script} }

func output(t *testing.T, host *Host, args ...string) string {
	t.Helper()
	stdout, err := host.Exec(t.Context(), Exec{Args: args})
	if err != nil {
		t.Fatal(err)
	}
	return string(stdout)
}

func TestNothingLeadsToTheUsersCluster(t *testing.T) {
	g, home := NewWithT(t), t.TempDir()
	g.Expect(writeFiles(filepath.Join(home, ".kube"), map[string]string{"config": "theirs"})).To(Succeed())
	g.Expect(writeFiles(filepath.Join(home, "go"), map[string]string{"file": "kept"})).To(Succeed())
	for _, name := range []string{"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "KUBERNETES_MASTER", "HELM_KUBEAPISERVER", "KUBE_CONFIG_PATH"} {
		t.Setenv(name, "theirs")
	}
	for name, value := range map[string]string{"HOME": home, "GOPATH": "", "NO_PROXY": "intranet", "OTHER": "kept"} {
		t.Setenv(name, value)
	}
	host := newHost(t, configFor(t, profile.Profile{Env: map[string]string{"OWN": "${namespace}", "KUBERNETES_SERVICE_PORT": "theirs"}}))

	env := strings.Split(output(t, host, "env"), "\n")
	g.Expect(env).To(ContainElements("OTHER=kept", "OWN=space", fmt.Sprint("KUBECONFIG=", host.Vars()["kubeconfig"]),
		"GOPATH="+filepath.Join(home, "go"), "no_proxy=intranet,127.0.0.1,localhost,::1"))
	g.Expect(env).NotTo(ContainElement(HaveSuffix("=theirs")))
	g.Expect(output(t, host, shell("cat ~/go/file")...)).To(Equal("kept"))
	kubeconfig, err := clientcmd.Load([]byte(output(t, host, shell("cat ~/.kube/config")...)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace).To(Equal("space"))
	g.Expect(kubeconfig.AuthInfos).To(ConsistOf(HaveField("Token", token)))

	g.Expect(host.Close()).To(Succeed())
	g.Expect(host.Vars()["workDir"]).NotTo(BeADirectory())
	g.Expect(filepath.Join(home, "go", "file")).To(BeARegularFile())
}

func TestFilesAndStubs(t *testing.T) {
	g := NewWithT(t)
	config := configFor(t, profile.Profile{
		Command: []string{"${workDir}/bin/run"},
		Files:   map[string]string{"bin/run": "#!/bin/sh\necho ready in ${namespace}; sleep 600"},
		Ready:   &profile.Ready{Log: "^ready in space$"},
		Stubs:   map[string][]profile.Stub{"vault": {{Method: "POST", Path: "/items/*"}, {Path: "/items/*", Status: 202, Body: "${namespace}"}}},
	})
	g.Expect(Resolve(t.Context(), config.Profile, config.CacheDir, nil)).To(BeEmpty())
	host := newHost(t, config)
	g.Expect(host.Start(t.Context())).To(Succeed())
	stub := fmt.Sprint("http://127.0.0.1:", host.Vars()["port.vault"])
	g.Expect(get(http.DefaultClient, stub+"/items/1")).To(Equal("202 space"))
	g.Expect(get(http.DefaultClient, stub+"/other")).To(HavePrefix("404"))
	g.Expect(host.LogTail()).To(ContainSubstring(`the stub vault has no answer to GET "/other"`))

	g.Expect(NewHost(t.Context(), configFor(t, profile.Profile{Files: map[string]string{"../out": ""}}))).Error().
		To(MatchError(ContainSubstring("not a name inside")))
}

func TestAToolThatExitsOrHangs(t *testing.T) {
	g := NewWithT(t)
	host := newHost(t, configFor(t, profile.Profile{Command: shell("echo bad flag >&2; exit 3"), Ready: &profile.Ready{Log: "never"}}))
	g.Expect(host.Start(t.Context())).To(MatchError("the tool exited: exit status 3, before it was ready"))
	g.Expect(host.LogTail()).To(Equal("bad flag"))

	host = newHost(t, configFor(t, profile.Profile{Command: []string{"true"}}))
	g.Expect(host.Start(t.Context())).To(Succeed())
	<-host.Exited()
	host.Stop()
	g.Expect(host.ExitError()).To(MatchError(ContainSubstring("exit status 0")))

	host = newHost(t, configFor(t, profile.Profile{Command: []string{"sleep", "600"}, Ready: &profile.Ready{Log: "never"}}))
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	g.Expect(host.Start(ctx)).To(MatchError(ContainSubstring(`no line of its log matches "never"`)))
	g.Expect(host.Exited()).To(BeClosed())
}

func TestStopEndsAStubbornToolAndItsChildren(t *testing.T) {
	g := NewWithT(t)
	host := newHost(t, configFor(t, profile.Profile{
		Command: shell("trap '' TERM; " + self + " serve ${port} & while :; do sleep 1; done"),
		Ready:   &profile.Ready{URL: "http://127.0.0.1:${port}"},
	}))
	g.Expect(host.Start(t.Context())).To(Succeed())
	host.Stop()
	g.Expect(host.Exited()).To(BeClosed())
	g.Expect(host.ExitError()).NotTo(HaveOccurred())
	g.Expect(host.Dial(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", host.Vars()["port"]))).Error().To(HaveOccurred())
}

func TestAFloodOfOutputKeepsItsHeadAndTail(t *testing.T) {
	g := NewWithT(t)
	config := configFor(t, profile.Profile{Command: shell("echo first; yes a line of the log | head -c 100000000; echo; echo last")})
	host := newHost(t, config)
	g.Expect(host.Start(t.Context())).To(Succeed())
	<-host.Exited()
	g.Expect(cap(host.log.end.buffer)).To(BeNumerically("<", 4*logPart))
	g.Expect(host.Close()).To(Succeed())
	log, _ := os.ReadFile(config.LogFile)
	head, end, _ := strings.Cut(string(log), fmt.Sprintf("\nkubeskew: %d bytes of output are left out here\n", 100000012-2*logPart))
	g.Expect([]int{len(head), len(end)}).To(HaveEach(logPart))
	g.Expect(head[:6] + end[logPart-5:]).To(Equal("first\nlast\n"))
}

func TestExec(t *testing.T) {
	g, host := NewWithT(t), newHost(t, configFor(t, profile.Profile{}))
	g.Expect(host.Exec(t.Context(), Exec{Args: shell("cat; printf out"), Stdin: []byte("in ")})).To(BeEquivalentTo("in out"))

	_, err := host.Exec(t.Context(), Exec{Args: shell("echo refused >&2; exit 4")})
	g.Expect(err).To(MatchError("sh: exit status 4: refused"))
	_, isExit := errors.AsType[*exec.ExitError](err)
	g.Expect(isExit).To(BeTrue())
	g.Expect(host.Exec(t.Context(), Exec{Args: []string{"yes"}})).Error().To(MatchError(ErrTooMuchOutput))
	g.Expect(host.Exec(t.Context(), Exec{Args: []string{"./missing"}})).Error().To(MatchError(os.ErrNotExist))

	ended := make(chan error)
	go func() {
		_, err := host.Exec(t.Context(), Exec{Args: shell("echo hanging >&2; sleep 600")})
		ended <- err
	}()
	g.Eventually(host.LogTail, time.Minute).Should(HaveSuffix("hanging"))
	g.Expect(host.Close()).To(Succeed())
	g.Expect(<-ended).To(MatchError(errClosed))
}

func TestDialReachesOnlyLoopback(t *testing.T) {
	host := newHost(t, configFor(t, profile.Profile{}))
	NewWithT(t).Expect(host.Dial(t.Context(), "tcp", ":0")).Error().To(MatchError(ContainSubstring("not one of the tool's ports")))
}

func servingOn(port int) profile.Profile {
	return profile.Profile{
		Command:    []string{self, "serve", fmt.Sprint(port)},
		FixedPorts: []int{port},
		Ready:      &profile.Ready{URL: "http://" + loopback(port)},
	}
}

func noSandbox() error { return errors.New("not allowed") }

func TestWithoutASandboxRunsTakeTurns(t *testing.T) {
	g := NewWithT(t)
	port, err := process.FreePort()
	g.Expect(err).NotTo(HaveOccurred())
	config := configFor(t, servingOn(port))
	config.sandboxAvailable = noSandbox
	first := newHost(t, config)
	g.Expect(first.Start(t.Context())).To(Succeed())

	var waited string
	config.Progress = func(message string) { waited = message; first.Stop() }
	second := newHost(t, config)
	g.Expect(waited).To(ContainSubstring("waiting for another run"))
	g.Expect(second.Start(t.Context())).To(Succeed())
	second.Stop()

	stranger, err := net.Listen("tcp", loopback(port))
	g.Expect(err).NotTo(HaveOccurred())
	defer stranger.Close()
	g.Expect(NewHost(t.Context(), config)).Error().To(MatchError(ContainSubstring("another program has it")))
}

func TestWithoutASandboxInClusterHasTwoWaysOut(t *testing.T) {
	config := configFor(t, profile.Profile{InCluster: true})
	config.sandboxAvailable = noSandbox
	NewWithT(t).Expect(NewHost(t.Context(), config)).Error().To(MatchError(And(ContainSubstring("sysctl"), ContainSubstring("--backend kind"))))
}

func TestAWebhookFindsItsCertificateInTheDefaultFolder(t *testing.T) {
	g, host := NewWithT(t), newHost(t, configFor(t, profile.Profile{Type: profile.Webhook}))
	g.Expect(output(t, host, shell("echo $TMPDIR")...)).NotTo(Equal(os.TempDir() + "\n"))
	output(t, host, shell(fmt.Sprint("diff -r $TMPDIR/k8s-webhook-server/serving-certs ", host.Vars()["certDir"]))...)
}

func TestAWebProxyIsKeptFromAClientThatIgnoresNoProxy(t *testing.T) {
	const script = "#!/bin/sh\necho $HTTPS_PROXY $https_proxy # "
	t.Setenv("HTTPS_PROXY", "inherited")
	g, host := NewWithT(t), newHost(t, configFor(t, profile.Profile{
		Env:   map[string]string{"https_proxy": "own"},
		Files: map[string]string{"rust": script + "kube_client::client", "other": script},
	}))
	g.Expect(output(t, host, fmt.Sprint(host.Vars()["workDir"], "/rust"))).To(Equal("own\n"))
	g.Expect(output(t, host, fmt.Sprint(host.Vars()["workDir"], "/other"))).To(Equal("inherited own\n"))
}
