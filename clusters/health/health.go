// Package health finds the version of an API server that is not our child process, and whether it is still alive.
package health

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/rest"
)

const (
	interval = 2 * time.Second
	// patience is how many probes in a row may fail: a busy server misses one now and then.
	patience     = 5
	probeTimeout = 10 * time.Second
)

// Watch probes a server until stop is called, and yields the cause if it stays silent.
func Watch(server rest.Interface) (lost <-chan error, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	cause := make(chan error, 1)
	go func() {
		var err error
		for failures := 0; failures < patience; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
			failures++
			if err = server.Get().AbsPath("/version").Timeout(probeTimeout).MaxRetries(0).Do(ctx).Error(); err == nil {
				failures = 0
			}
		}
		if ctx.Err() == nil {
			cause <- fmt.Errorf("the API server stopped answering: %w", err)
		}
	}()
	return cause, stop
}
