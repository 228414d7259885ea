package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

type runningProcess struct {
	name            string
	pid, residentKB int
}

// descendants lists the processes that we started, and those that they did.
func descendants() ([]runningProcess, error) {
	listing, err := exec.Command("ps", "-A", "-o", "pid=,ppid=,rss=,comm=").Output()
	var all []runningProcess
	parents := map[int]int{}
	for line := range strings.Lines(string(listing)) {
		var p runningProcess
		var parent int
		if _, err := fmt.Sscan(line, &p.pid, &parent, &p.residentKB, &p.name); err == nil {
			p.name = filepath.Base(p.name)
			parents[p.pid] = parent
			all = append(all, p)
		}
	}
	return slices.DeleteFunc(all, func(p runningProcess) bool {
		ancestor := parents[p.pid]
		for ancestor > 1 && ancestor != os.Getpid() {
			ancestor = parents[ancestor]
		}
		return ancestor != os.Getpid()
	}), err
}
