package binaries

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sync/semaphore"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// A source is a place that binaries are fetched from.
type source interface {
	name() string
	// remedy tells a user how to make the source work.
	remedy() string
	// offer names the release that fetch would try, without touching the network.
	offer(want request) (release clusters.Version, err error)
	// probe says within seconds whether the source can be reached.
	probe(ctx context.Context) error
	// fetch puts a program somewhere in the folder scratch.
	fetch(ctx context.Context, want request, scratch string, progress clusters.Progress) (fetched, error)
}

type fetched struct {
	path    string
	release clusters.Version
}

var errNotOffered = errors.New("has no such release")

// A sharedSource is probed once for all versions, and fetches few at a time.
type sharedSource struct {
	source
	turns *semaphore.Weighted

	probing     *semaphore.Weighted
	probed      bool
	unreachable error
}

func share(s source, atOnce int64) *sharedSource {
	return &sharedSource{source: s, turns: semaphore.NewWeighted(atOnce), probing: semaphore.NewWeighted(1)}
}

func (s *sharedSource) reach(ctx context.Context) error {
	if err := s.probing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.probing.Release(1)
	if !s.probed {
		s.unreachable = nil
		if err := s.probe(ctx); err != nil {
			s.unreachable = fmt.Errorf("unreachable: %w", err)
		}
		// A probe that its caller gave up on says nothing of the source.
		s.probed = ctx.Err() == nil
	}
	return s.unreachable
}

func (s *sharedSource) fetchInto(ctx context.Context, cache cache, want request, progress clusters.Progress) (Binary, error) {
	release, err := s.offer(want)
	if err != nil {
		return Binary{}, err
	}
	if err := s.reach(ctx); err != nil {
		return Binary{}, err
	}
	progress(fmt.Sprintf("%s %s is queued (source: %s)", want.program, release, s.name()))
	if err := s.turns.Acquire(ctx, 1); err != nil {
		return Binary{}, err
	}
	defer s.turns.Release(1)

	// From this folder, a rename reaches the cache.
	scratch, remove, err := process.TempDirIn(cache.dir, scratchPrefix(release.Minor))
	if err != nil {
		return Binary{}, err
	}
	defer remove()
	got, err := s.fetch(ctx, request{program: want.program, version: release}, scratch, progress)
	if err != nil {
		if ctx.Err() == nil {
			progress(fmt.Sprintf("not to be had from %s: %v", s.name(), err))
		}
		return Binary{}, err
	}
	return cache.add(got, s.name(), scratch)
}

// runQuietly runs a command, and explains a failure by the end of its error output.
func runQuietly(ctx context.Context, cmd *exec.Cmd) error {
	var output strings.Builder
	cmd.Stderr = &output
	err := process.Run(ctx, cmd)
	if err == nil || ctx.Err() != nil {
		return err
	}
	words := strings.Join(strings.Fields(output.String()), " ")
	if strings.Contains(strings.ToLower(words), syscall.ENOSPC.Error()) {
		err = syscall.ENOSPC
	}
	return fmt.Errorf("%w: %s", err, strings.ToValidUTF8(words[max(0, len(words)-400):], ""))
}
