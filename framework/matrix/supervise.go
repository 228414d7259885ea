package matrix

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// EventsFD is where a worker writes its events: Ginkgo has standard output.
const EventsFD = 3

// workerGrace is how long an interrupted worker has to stop its tool and clean up.
const workerGrace = 20 * time.Second

// supervise runs one worker to its end, and returns the results that it got to.
func (m *Matrix) supervise(ctx context.Context, job *plan.Job, cluster clusters.Cluster, progress clusters.Progress) (results []result.Result, end *ending, err error) {
	input, err := json.Marshal(job)
	if err != nil {
		return nil, nil, err
	}
	log, err := os.Create(filepath.Join(job.Root, job.Dir, "worker.log"))
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		// Ginkgo's own account matters only if the worker itself went wrong.
		if log.Close(); err == nil && !panicked(results) {
			err = os.Remove(log.Name())
		}
	}()
	events, eventsWriter, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer events.Close()

	cmd := exec.Command(m.Worker[0], m.Worker[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(input), log, log, []*os.File{eventsWriter}
	worker, err := process.Start(cmd)
	eventsWriter.Close()
	if err != nil {
		return nil, nil, err
	}

	cause := make(chan error, 1)
	go func() {
		select {
		case <-worker.Done():
			cause <- nil
		case <-ctx.Done():
			cause <- errInterrupted
		case lost := <-cluster.Lost():
			cause <- fmt.Errorf("the cluster died: %w", lost)
		}
		worker.Stop(workerGrace)
	}()

	for decoder := json.NewDecoder(events); ; {
		var e event
		if decoder.Decode(&e) != nil {
			break
		}
		switch {
		case e.Result != nil:
			results = append(results, *e.Result)
		case e.End != nil:
			end = e.End
		default:
			progress(e.Progress)
		}
	}
	<-worker.Done()
	if err = <-cause; err == nil && end == nil {
		err = errors.Join(errors.New("the worker ended early; see worker.log"), worker.Err())
	}
	return results, end, err
}

var errInterrupted = errors.New("the run was interrupted")

func panicked(results []result.Result) bool {
	for _, r := range results {
		if r.Reason == result.Harness {
			return true
		}
	}
	return false
}
