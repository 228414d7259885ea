package steps

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// conflictBackoff goes on for about ten seconds. During a rollout, the tool and the controllers may write
// a status so often that client-go's usual four tries all meet a conflict.
var conflictBackoff = wait.Backoff{Steps: 50, Duration: 5 * time.Millisecond, Factor: 1.1, Jitter: 1}

// RetryOnConflict repeats a write of kubeskew's own until the object holds still for it.
func RetryOnConflict(write func() error) error { return retry.RetryOnConflict(conflictBackoff, write) }
