// Package smalldisk lets a test fill a disk.
package smalldisk

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/kubeskew/kubeskew/clusters/process"
)

const mountPointVariable = "KUBESKEW_TEST_SMALL_DISK"

// Run runs a top-level test again in unprivileged namespaces, and there calls
// body with a folder on a file system of the size given.
func Run(t *testing.T, bytes int, body func(dir string)) {
	t.Helper()
	if dir := os.Getenv(mountPointVariable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%d", bytes)); err != nil {
			t.Skipf("cannot mount in a user namespace: %v", err)
		}
		body(dir)
		return
	}
	// Not t.TempDir, whose long path leaves no room for a socket's.
	dir, remove, err := process.TempDir("disk")
	if err != nil {
		t.Fatal(err)
	}
	defer remove()
	var output strings.Builder
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), mountPointVariable+"="+dir)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	err = process.Run(t.Context(), cmd)
	switch {
	case cmd.Process == nil || strings.Contains(output.String(), "--- SKIP"):
		t.Skipf("this system has no unprivileged namespaces: %v\n%s", err, &output)
	case err != nil || !strings.Contains(output.String(), "--- PASS: "+t.Name()):
		t.Fatalf("%v\n%s", err, &output)
	}
}
