package binaries

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/kubeskew/kubeskew/clusters"
)

const (
	maxTries      = 4
	maxRetryAfter = time.Minute
)

// A statusError is an HTTP answer other than the one that was wanted.
type statusError struct{ response *http.Response }

func (e statusError) Error() string {
	return fmt.Sprintf("%s answered %s", e.response.Request.URL.Host, e.response.Status)
}

// Unwrap tells backoff.Retry how long the server asked us to wait.
func (e statusError) Unwrap() error {
	seconds, err := strconv.ParseUint(e.response.Header.Get("Retry-After"), 10, 32)
	if err != nil {
		return nil //nolint:nilerr // it named no wait, so there is nothing to unwrap
	}
	return &backoff.RetryAfterError{Duration: min(time.Duration(seconds)*time.Second, maxRetryAfter)}
}

func isTransient(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		code := status.response.StatusCode
		return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
	}
	return errors.Is(err, errCut)
}

// retry repeats a request while the server is busy or the download is cut.
func (h *host) retry(ctx context.Context, progress clusters.Progress, try func() error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = h.firstRetry, 2
	tell := func(err error, wait time.Duration) {
		progress(fmt.Sprintf("%v; trying again in %s", err, wait.Round(time.Second)))
	}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if err != nil && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries), backoff.WithNotify(tell))
	return err
}
