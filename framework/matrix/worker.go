package matrix

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// Suites picks the suites of a plan.
type Suites func(*plan.Plan) []suite.Suite

// An event is one line from a worker to the parent.
type event struct {
	Progress string         `json:"progress,omitempty"`
	Result   *result.Result `json:"result,omitempty"`
	// End comes last, and shows that the worker finished.
	End *ending `json:"end,omitempty"`
}

type ending struct {
	Notes        []string
	ToolLog      string
	LastRequests []string
}

const cleanTimeout = time.Minute

// Work is the whole life of a worker: it reads a job, runs its specs, and streams the results.
func Work(ctx context.Context, in io.Reader, out io.Writer, suites Suites) error {
	text, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	var job plan.Job
	// Unlike encoding/json, this keeps a manifest's integers whole.
	if err := kubejson.Unmarshal(text, &job); err != nil {
		return err
	}

	var turn sync.Mutex
	var sendErr error
	encoder := json.NewEncoder(out)
	send := func(e event) {
		turn.Lock()
		defer turn.Unlock()
		if sendErr == nil {
			sendErr = encoder.Encode(e)
		}
	}

	lab := trial.NewLab(&job, func(message string) { send(event{Progress: message}) })
	var failed, unsure bool
	suite.Run(ctx, lab, suite.Selected(suite.All(suites(&job.Plan), &job.Plan), &job.Plan), func(r result.Result) {
		failed, unsure = failed || r.Outcome == result.Fail, unsure || r.Outcome == result.Inconclusive
		send(event{Result: &r})
	})

	end := &ending{}
	for _, session := range lab.Sessions() {
		if end.Notes == nil {
			end.Notes = session.Notes()
		}
		if unsure && end.ToolLog == "" && end.LastRequests == nil {
			end.ToolLog, end.LastRequests = job.Redact(session.LogTail()), session.LastRequests()
		}
	}
	var cleanErr error
	if !job.Keep || !failed && !unsure {
		cleaning, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanTimeout)
		defer cancel()
		if cleanErr = lab.Clean(cleaning); cleanErr != nil {
			end.Notes = append(end.Notes, "not all was removed from the cluster; try kubeskew clean: "+cleanErr.Error())
		}
	}
	send(event{End: end})
	return errors.Join(sendErr, cleanErr)
}
