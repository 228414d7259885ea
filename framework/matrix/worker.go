package matrix

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An event is one line from a worker to the parent. The last has End, which shows that the worker finished.
type event struct {
	Progress string  `json:",omitempty"`
	End      *ending `json:",omitempty"`
}

type ending struct {
	Cluster result.Cluster
	Results []result.Result
	Error   string
}

// RunSpecs gives a job's results, and adds to what the report says of its cluster.
type RunSpecs func(ctx context.Context, job *plan.Job, progress func(string), about *result.Cluster) ([]result.Result, error)

// An order is what the parent sends to a worker.
type order struct {
	Job     *plan.Job
	Cluster result.Cluster
}

// Work is the whole life of a worker: it reads a job, runs its specs, and sends the results.
func Work(ctx context.Context, in io.Reader, out io.Writer, run RunSpecs) error {
	text, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	var asked order
	// Unlike encoding/json, this keeps a manifest's integers whole.
	if err := kubejson.Unmarshal(text, &asked); err != nil {
		return err
	}
	var turn sync.Mutex
	encoder := json.NewEncoder(out)
	send := func(e event) error {
		turn.Lock()
		defer turn.Unlock()
		return encoder.Encode(e)
	}
	end := &ending{Cluster: asked.Cluster}
	if end.Results, err = run(ctx, asked.Job, func(message string) { _ = send(event{Progress: message}) }, &end.Cluster); err != nil {
		end.Error = err.Error()
	}
	return send(event{End: end})
}
