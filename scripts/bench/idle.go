package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
)

// One check is done well before idleFrom. From then on, the run only waits for its --watch to pass.
const (
	idleFrom  = 25 * time.Second
	idleFor   = 30 * time.Second
	idleWatch = idleFrom + idleFor
)

// idlePercent is the share of a core that the server, the parent and the worker use while they wait. It needs Linux.
func (b *bench) idlePercent(ctx context.Context) (float64, error) {
	run := b.patchingWith(onNewest, "--checks", "prestop-sleep", "--watch", idleWatch.String())
	done := make(chan error, 1)
	go func() {
		_, err := run(ctx)
		done <- err
	}()
	var used [2]float64
	for i, wait := range []time.Duration{idleFrom, idleFor} {
		select {
		case err := <-done:
			return 0, errors.Join(errors.New("the run ended before its --watch"), err)
		case <-time.After(wait):
		}
		var err error
		if used[i], err = b.clusterCPUSeconds(); err != nil {
			return 0, errors.Join(err, <-done)
		}
	}
	return 100 * (used[1] - used[0]) / idleFor.Seconds(), <-done
}

func (b *bench) clusterCPUSeconds() (seconds float64, err error) {
	processes, err := descendants()
	if err != nil {
		return 0, err
	}
	counted := 0
	for _, process := range processes {
		if process.name != filepath.Base(b.kubeskew) && process.name != "kube-apiserver" {
			continue
		}
		proc, err := procfs.NewProc(process.pid)
		if err != nil {
			return 0, err
		}
		stat, err := proc.Stat()
		if err != nil {
			return 0, err
		}
		seconds += stat.CPUTime()
		counted++
	}
	if counted < 3 {
		return 0, fmt.Errorf("found %d processes, not a server, a parent and a worker", counted)
	}
	return seconds, nil
}
