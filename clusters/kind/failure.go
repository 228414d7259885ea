package kind

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const raiseTheLimit = "On a slow machine, raise --cluster-timeout."

var (
	// kind runs kubeadm at a verbosity that prints every request, and a stack after each layer of an error.
	logLine    = regexp.MustCompile(`^[IWEF]\d{4} \d\d:\d\d:\d\d`)
	stackFrame = regexp.MustCompile(`(?m)^\S+\n\t\S+:\d+$`)
	// The kubelet logs errors all the time while it waits for a server. These are the ones that end it, or a pod of the control plane.
	kubeletFailure = regexp.MustCompile(`"command failed".*|"Failed to start ContainerManager".*|"Error syncing pod, skipping".*`)
)

// causeIn picks, from what a failed command printed, the line that says why.
func causeIn(output string) string {
	if stack := stackFrame.FindStringIndex(output); stack != nil {
		output = output[:stack[0]]
	}
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" || logLine.MatchString(line) })
	if len(lines) == 0 {
		return ""
	}
	return strings.TrimSpace(lines[len(lines)-1])
}

// withLogs adds what the node itself says of a failed start, and where its logs are.
func withLogs(err error, logDir string) error {
	read := func(name string) string {
		var text []byte
		if found, _ := filepath.Glob(filepath.Join(logDir, "kind", "*", name)); len(found) > 0 {
			text, _ = os.ReadFile(found[0])
		}
		return strings.TrimSpace(string(text))
	}
	if failures := kubeletFailure.FindAllString(read("kubelet.log"), -1); len(failures) > 0 {
		err = fmt.Errorf("%w\nThe kubelet says: %s", err, failures[len(failures)-1])
	} else if console := read("serial.log"); console != "" && !strings.Contains(console, "Multi-User System") {
		err = fmt.Errorf("%w\nThe node did not finish booting:\n%s", err, lastLines(console, 5))
	}
	return fmt.Errorf("%w\nThe logs are in %s", err, logDir)
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
