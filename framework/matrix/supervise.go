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
	"slices"
	"time"

	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// EventsFD is where a worker writes its events: Ginkgo has standard output.
const EventsFD = 3

// workerGrace is how long an interrupted worker has to stop its tool and clean up.
const workerGrace = 20 * time.Second

// supervise runs one worker to its end, or until its cluster is lost.
func supervise(ctx context.Context, command []string, job *plan.Job, about *result.Cluster, lost <-chan error, progress func(string)) (results []result.Result, err error) {
	input, err := json.Marshal(order{job, *about})
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(job.Root, job.Dir, "worker.log"))
	if err != nil {
		return nil, err
	}
	defer func() {
		// Ginkgo's own account matters only if the worker itself went wrong.
		if log.Close(); err == nil && !slices.ContainsFunc(results, func(r result.Result) bool { return r.Reason == result.Harness }) {
			err = os.Remove(log.Name())
		}
	}()
	events, eventsWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer events.Close()

	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(input), log, log, []*os.File{eventsWriter}
	if job.Recorded {
		cmd.Env = append(os.Environ(), "GOGC=400") // rejudging runs no server, so there is memory to spare
	}
	worker, err := process.Start(cmd)
	eventsWriter.Close()
	if err != nil {
		return nil, err
	}

	cause := make(chan error, 1)
	go func() {
		select {
		case <-worker.Done():
			cause <- nil
		case <-ctx.Done():
			cause <- errInterrupted
		case why := <-lost:
			cause <- fmt.Errorf("the cluster died: %w", why)
		}
		worker.Stop(workerGrace)
	}()

	var last event
	for decoder := json.NewDecoder(events); last.End == nil && decoder.Decode(&last) == nil; {
		if last.End == nil {
			progress(last.Progress)
		}
	}
	<-worker.Done()
	switch err := <-cause; {
	case err != nil:
		return nil, err
	case last.End == nil:
		return nil, errors.Join(errors.New("the worker ended early; see worker.log"), worker.Err())
	case last.End.Error != "":
		return nil, errors.New(last.End.Error)
	}
	*about = last.End.Cluster
	return last.End.Results, nil
}

var errInterrupted = errors.New("the run was interrupted")
