package tool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/kubeskew/kubeskew/framework/profile"
)

const (
	probeLimit   = 2 * time.Second
	probePause   = 25 * time.Millisecond
	maxReadyLine = 16 << 10
)

// readiness waits for the profile's log line, and then for its URL.
type readiness struct {
	url     string
	client  *http.Client
	pattern *regexp.Regexp
	// logged is set once a line matches pattern.
	logged atomic.Bool
	line   []byte
}

func (h *Host) newReadiness() (*readiness, error) {
	r := &readiness{client: h.HTTPClient()}
	ready, err := profile.Expand(h.config.Profile.Ready, h.vars)
	if err != nil {
		return nil, fmt.Errorf("ready: %w", err)
	}
	if ready == nil {
		ready = &profile.Ready{}
	}
	if r.url = ready.URL; ready.Log == "" {
		r.logged.Store(true)
	} else if r.pattern, err = regexp.Compile(ready.Log); err != nil {
		return nil, fmt.Errorf("ready.log: %w", err)
	}
	return r, nil
}

// Write takes the tool's output. A line need not have ended to match.
func (r *readiness) Write(output []byte) (int, error) {
	if r.logged.Load() {
		return len(output), nil
	}
	for piece := range bytes.Lines(output) {
		if room := maxReadyLine - len(r.line); room > 0 {
			r.line = append(r.line, piece[:min(len(piece), room)]...)
			if r.pattern.Match(bytes.TrimRight(r.line, "\r\n")) {
				r.logged.Store(true)
				break
			}
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			r.line = r.line[:0]
		}
	}
	return len(output), nil
}

func (r *readiness) wait(ctx context.Context, tool *run) error {
	var missing error
	for {
		// A probe that the deadline cut short says less than the one before it.
		if err := r.check(ctx); err == nil {
			return nil
		} else if missing == nil || ctx.Err() == nil {
			missing = err
		}
		select {
		case <-tool.exited:
			return fmt.Errorf("%w, before it was ready", cmp.Or(tool.err, errors.New("the tool was stopped")))
		case <-ctx.Done():
			return fmt.Errorf("the tool did not become ready (%w): %w", context.Cause(ctx), missing)
		case <-time.After(probePause):
		}
	}
}

func (r *readiness) check(ctx context.Context) error {
	if !r.logged.Load() {
		return fmt.Errorf("no line of its log matches %q", r.pattern)
	}
	if r.url == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s answers %s", r.url, response.Status)
	}
	return nil
}
