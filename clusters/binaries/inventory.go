package binaries

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/clusters"
)

// Locate says what a run with the default flags would use for a version, and fetches nothing. If
// Path is empty, Source and Release are those that it would try first.
func (s *Store) Locate(version clusters.Version) Binary {
	want := defaultRunRequest(version)
	if binary, ok := s.assets.find(want); ok {
		return binary
	}
	if binary, ok := s.cache(apiServer).find(want); ok {
		return binary
	}
	for _, source := range s.sources {
		if release, err := source.offer(want); err == nil {
			return Binary{Release: release, Source: source.name()}
		}
	}
	return Binary{Release: version}
}

// SourceStatus says whether a source can be used from this machine.
type SourceStatus struct {
	Name string
	// Problem is nil if it can.
	Problem error
	Remedy  string
	// Offers are the minors that it would be asked for.
	Offers []clusters.Version
}

// CheckSources probes all sources at once, and lists them in the order of use.
func (s *Store) CheckSources(ctx context.Context) []SourceStatus {
	statuses := make([]SourceStatus, len(s.sources))
	var probes sync.WaitGroup
	for i, source := range s.sources {
		probes.Go(func() {
			status := SourceStatus{Name: source.name(), Remedy: source.remedy()}
			for _, version := range clusters.AllVersions() {
				if _, status.Problem = source.offer(defaultRunRequest(version)); status.Problem == nil {
					status.Offers = append(status.Offers, version)
				}
			}
			if len(status.Offers) > 0 {
				status.Problem = source.reach(ctx)
			}
			statuses[i] = status
		})
	}
	probes.Wait()
	return statuses
}

// Cached lists the minors of which the cache has an API server, even a damaged one, oldest first.
func (s *Store) Cached() []clusters.Version {
	var minors []clusters.Version
	for _, folder := range slices.Backward(releaseFolders(s.Dir())) {
		minors = append(minors, clusters.Version{Minor: folder.release.Minor})
	}
	return slices.Compact(minors)
}

// Removed is a release that was taken out of the cache.
type Removed struct {
	Release clusters.Version
	Bytes   int64
}

// Prune removes from the cache the API servers of a version: all of them, or
// all but the one that a run would use. It removes the seeds of all.
func (s *Store) Prune(ctx context.Context, version clusters.Version, all bool, progress clusters.Progress) ([]Removed, error) {
	cache := s.cache(apiServer)
	if _, err := os.Stat(cache.dir); os.IsNotExist(err) {
		return nil, nil
	}
	unlock, err := cache.lock(ctx, version.Minor, progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var keep Binary
	if !all {
		keep, _ = cache.find(defaultRunRequest(version))
	}
	var removed []Removed
	for _, release := range cache.releases(version) {
		if !cache.owns(release) {
			continue
		}
		if release == keep.Release {
			// They are small and harmless, so a read-only cache may keep them.
			_ = os.RemoveAll(keep.SeedDir())
			continue
		}
		bytes := cache.size(release)
		if err := cache.remove(release); err != nil {
			return removed, err
		}
		removed = append(removed, Removed{release, bytes})
	}
	return removed, nil
}
