package owner

import "context"

// A Holding is something that a run made and that can outlive it.
type Holding struct {
	// Owner is the ID of the run.
	Owner  string
	Name   string
	Remove func(context.Context) error
}
