// Package owner makes IDs that name the process which made them, so that
// what a dead run left behind can be told from what a live one is using.
package owner

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// State is what can be told of the process behind an ID.
type State int

// The states of an owner.
const (
	// Unknown is the state of anything that is not one of our IDs.
	Unknown State = iota
	// Elsewhere means that the process ran on another machine or in another container.
	Elsewhere
	Running
	Gone
)

var idPattern = regexp.MustCompile(`^([0-9a-f]{6})-([1-9][0-9]{0,6})-[a-z2-7]{4}$`)

// NewID returns a fresh ID of this process: at most 19 characters, valid in DNS labels.
func NewID() string {
	return fmt.Sprintf("%s-%d-%s", machine(), os.Getpid(), strings.ToLower(rand.Text()[:4]))
}

// StateOf tells whether the process that made an ID still runs. A process
// number that was used again reads as Running, which errs on the safe side.
func StateOf(id string) State {
	parts := idPattern.FindStringSubmatch(id)
	if parts == nil {
		return Unknown
	}
	if parts[1] != machine() {
		return Elsewhere
	}
	pid, _ := strconv.Atoi(parts[2])
	if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return Gone
	}
	return Running
}

// machine identifies the space in which process numbers have a meaning. CI
// jobs in separate containers often share one engine or one cluster.
func machine() string {
	host, _ := os.Hostname()
	installation, _ := os.ReadFile("/etc/machine-id")
	pidNamespace, _ := os.Readlink("/proc/self/ns/pid")
	sum := sha256.Sum256([]byte(host + "\n" + string(installation) + "\n" + pidNamespace))
	return fmt.Sprintf("%x", sum[:3])
}
