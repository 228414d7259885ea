//go:build e2e

package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

func TestMain(m *testing.M) {
	Main()
	if len(os.Args) == 3 && os.Args[1] == "tool" {
		fmt.Println(beTool(os.Args[2]))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// beTool tells whoever connects to port 443 what it finds around it.
func beTool(unroutedAddress string) error {
	listener, err := net.Listen("tcp", ":443")
	if err != nil {
		return err
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		token, _ := os.ReadFile(ServiceAccountDir + "/token")
		var routed []byte
		if out, err := net.Dial("tcp", "127.0.0.1:8080"); err == nil {
			routed, _ = io.ReadAll(out)
		}
		_, unrouted := net.Dial("tcp", unroutedAddress)
		fmt.Fprintf(conn, "uid %d, token %s, routed %s, unrouted refused %t", os.Getuid(), token, routed, unrouted != nil)
		conn.Close()
	}
}

func start(t *testing.T, cmd *exec.Cmd, config Config) *Box {
	box, err := Start(cmd, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Stop(0) })
	return box
}

func TestBoxesHaveTheirOwnPortsAndCredentials(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Available()).To(Succeed())
	outside, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer outside.Close()
	go func() {
		for conn, err := outside.Accept(); err == nil; conn, err = outside.Accept() {
			io.WriteString(conn, "hello")
			conn.Close()
		}
	}()
	self, _ := os.Executable()
	_, before := os.Stat(ServiceAccountDir)

	for _, token := range []string{"one", "two"} {
		box := start(t, exec.Command(self, "tool", outside.Addr().String()), Config{
			ServiceAccount: map[string][]byte{"token": []byte(token)},
			Routes:         map[int]Route{8080: func() (net.Conn, error) { return net.Dial("tcp", outside.Addr().String()) }},
		})
		var conn net.Conn
		g.Eventually(func() (err error) { conn, err = box.Dial("127.0.0.1:443"); return err }, time.Minute).Should(Succeed())
		g.Expect(io.ReadAll(conn)).To(BeEquivalentTo(fmt.Sprintf("uid %d, token %s, routed hello, unrouted refused true", os.Getuid(), token)))
		conn.Close()
	}
	_, after := os.Stat(ServiceAccountDir)
	g.Expect(after == nil).To(Equal(before == nil))
}

func TestBoxPassesStreamsAndExitStatus(t *testing.T) {
	g := NewWithT(t)
	var output bytes.Buffer
	cmd := exec.Command("sh", "-c", `cat; tail -n +3 /proc/self/net/dev | cut -d: -f1; grep CapAmb /proc/self/status; exit 7`)
	cmd.Stdin, cmd.Stdout = strings.NewReader("input\n"), &output
	box := start(t, cmd, Config{})
	<-box.Done()
	g.Expect(box.Err()).To(MatchError("exit status 7"))
	g.Expect(strings.Fields(output.String())).To(ContainElements("input", "lo", "0000000000000400"))
	g.Expect(output.String()).NotTo(ContainSubstring("eth"))
	g.Expect(box.Dial("127.0.0.1:443")).Error().To(MatchError(errEnded))

	g.Expect(Start(exec.Command(filepath.Join(t.TempDir(), "missing")), Config{})).Error().To(MatchError(ContainSubstring("no such file")))
}

func TestBoxLetsAProgramShutDownAndLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	// The pipe ends only when all who hold it are dead, the child with no group and no environment too.
	reader, writer, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	defer reader.Close()
	cmd := exec.Command("sh", "-c", `trap 'echo goodbye; exit' TERM; env -i setsid sh -c 'echo forked; exec sleep 600' & wait`)
	cmd.Stdout = writer
	box := start(t, cmd, Config{})
	writer.Close()
	output := gbytes.BufferReader(reader)
	g.Eventually(output, time.Minute).Should(gbytes.Say("forked"))
	box.Stop(time.Minute)
	g.Eventually(output.Closed, time.Minute).Should(BeTrue())
	g.Expect(output).To(gbytes.Say("goodbye"))
}

// Root keeps its capabilities across exec, so it alone would prove too little.
func TestAsAnOrdinaryUser(t *testing.T) {
	g := NewWithT(t)
	self, _ := os.Executable()
	program, err := os.ReadFile(self)
	g.Expect(err).NotTo(HaveOccurred())
	dir, err := os.MkdirTemp("", "sandbox-test-")
	g.Expect(err).NotTo(HaveOccurred())
	defer os.RemoveAll(dir)
	g.Expect(os.Chmod(dir, 0o755)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "test"), program, 0o755)).To(Succeed())

	cmd := exec.Command("./test", "-test.run=^TestBox", "-test.v")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR=/tmp")
	if os.Getuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(bytes.Count(output, []byte("--- PASS"))).To(Equal(3))
}
