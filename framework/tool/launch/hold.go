package launch

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
)

// Hold runs a job's local tool, with its webhooks and unrecorded, until ctx ends. It calls ready once the tool is at work.
func Hold(ctx context.Context, job *plan.Job, ready func()) (err error) {
	namespace, err := Open(ctx, job, func(string) {})
	if err != nil {
		return err
	}
	t := &Tool{Namespace: namespace, Build: &job.Build, Recorder: unrecorded{}, LogName: "tool"}
	defer func() { err = errors.Join(err, t.Stop(ctx)) }()
	if err := t.Start(ctx); err != nil {
		return err
	}
	ready()
	select {
	case <-ctx.Done():
		return nil
	case <-t.Exited:
		return fmt.Errorf("%w\n%s", t.Host.ExitError(), t.Host.LogTail())
	}
}

type unrecorded struct{}

func (unrecorded) Add(record.Event) {}

func (unrecorded) Request(record.Request) {}

func (unrecorded) Admission(record.Admission) {}

func (unrecorded) Position() int { return 0 }
