package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
)

// A host serves files over HTTP, below an address.
type host struct {
	address string
	// probeLimit bounds the first answer, and stallLimit a silence in a download.
	probeLimit, stallLimit time.Duration
	// firstRetry is the wait before a second try. Each further wait is twice as long.
	firstRetry time.Duration
}

func newHost(address string) host {
	return host{address: address, probeLimit: 8 * time.Second, stallLimit: 20 * time.Second, firstRetry: time.Second}
}

func (h *host) get(ctx context.Context, file string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(h.address, "/")+"/"+file, nil)
	if err != nil {
		return nil, err
	}
	// The hash is of the compressed bytes, which the client must not unpack for us.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The whole URL would push the cause off the end of a line.
		err = fmt.Errorf("%s: %w", request.URL.Host, failure.Err)
	}
	return response, err
}

// reach says whether the host answers a request for a file.
func (h *host) reach(ctx context.Context, file string) error {
	return h.retry(ctx, func(string) {}, func() error { return h.askFor(ctx, file) })
}

func (h *host) askFor(ctx context.Context, file string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, h.probeLimit, fmt.Errorf("no answer in %s", h.probeLimit))
	defer cancel()
	response, err := h.get(ctx, file)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// A mirror need not have every release.
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		return statusError{response}
	}
	return nil
}

var errCut = errors.New("the download was cut")

// download passes a file to read, from its start again after each failure that may pass.
func (h *host) download(ctx context.Context, file string, progress clusters.Progress, read func(io.Reader) error) error {
	progress("downloading " + path.Base(file))
	return h.retry(ctx, progress, func() error { return h.downloadOnce(ctx, file, progress, read) })
}

func (h *host) downloadOnce(ctx context.Context, file string, progress clusters.Progress, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(h.stallLimit, func() { cancel(fmt.Errorf("nothing came for %s", h.stallLimit)) })
	defer stall.Stop()
	response, err := h.get(ctx, file)
	if err != nil {
		return fmt.Errorf("%w: %w", errCut, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%w for %s", statusError{response}, file)
	}

	reported := time.Now()
	return read(&watchedBody{Reader: response.Body, onRead: func(bytes int64) {
		stall.Reset(h.stallLimit)
		if time.Since(reported) > 5*time.Second {
			reported = time.Now()
			progress(fmt.Sprintf("downloading %s: %d MB", path.Base(file), bytes/1e6))
		}
	}})
}

// A watchedBody counts what comes, and tells the network's errors from the archive's.
type watchedBody struct {
	io.Reader
	total  int64
	onRead func(total int64)
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	n, err := b.Reader.Read(buffer)
	b.total += int64(n)
	b.onRead(b.total)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errCut, err)
	}
	return n, err
}
