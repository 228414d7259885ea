package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/kubeskew/kubeskew/clusters/process"
)

var errPortTaken = errors.New("its port was taken")

// A component is a kube-apiserver or kube-controller-manager process.
type component struct {
	*process.Process
	logFile string
}

func startComponent(cmd *exec.Cmd, logFile string) (*component, error) {
	log, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	started, err := process.Start(cmd)
	if err != nil {
		return nil, err
	}
	return &component{Process: started, logFile: logFile}, nil
}

// exitError explains why the process ended.
func (c *component) exitError() error {
	tail := c.logTail()
	if strings.Contains(tail, "address already in use") {
		return fmt.Errorf("%w: %s", errPortTaken, tail)
	}
	status := cmp.Or(c.Err(), errors.New("exit status 0"))
	return fmt.Errorf("it ended (%w); the end of %s:\n%s", status, c.logFile, tail)
}

func (c *component) logTail() string {
	const tailBytes, tailLines = 2000, 5
	log, err := os.Open(c.logFile)
	if err != nil {
		return err.Error()
	}
	defer log.Close()
	// This fails for a short log, which is then read whole.
	_, _ = log.Seek(-tailBytes, io.SeekEnd)
	text, _ := io.ReadAll(io.LimitReader(log, tailBytes))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
