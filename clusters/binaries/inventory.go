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
func (s *Store) Locate(version clusters.Version) Binary { return s.locate(defaultRunRequest(version)) }

// LocateControllerManager is Locate for the controller manager that goes with that API server.
func (s *Store) LocateControllerManager(version clusters.Version) Binary {
	return s.locate(controllerManagerRequest(version, s.Locate(version)))
}

func (s *Store) locate(want request) Binary {
	if binary, ok := want.findWith(s.assets.find); ok {
		return binary
	}
	if binary, ok := want.findWith(s.cache(want.program).find); ok {
		return binary
	}
	for _, try := range s.attempts(want) {
		if release, err := try.source.offer(try.want); err == nil {
			return Binary{Release: release, Source: try.source.name()}
		}
	}
	return Binary{Release: want.version}
}

// CanFetchControllerManager says whether a source that has a version's controller manager can be reached.
func (s *Store) CanFetchControllerManager(ctx context.Context, version clusters.Version) bool {
	// Compiling is last in the order of use, but has every version, so asking it first saves probes.
	for _, source := range slices.Backward(s.controllerSources) {
		if _, err := source.offer(request{program: ControllerManager, version: version}); err == nil && source.reach(ctx) == nil {
			return true
		}
	}
	return false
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

// Cached lists the minors of which the cache has an API server or a controller manager, even a damaged one, oldest first.
func (s *Store) Cached() []clusters.Version {
	var minors []clusters.Version
	for _, folder := range slices.Concat(releaseFolders(s.Dir()), releaseFolders(s.cache(ControllerManager).dir)) {
		minors = append(minors, clusters.Version{Minor: folder.release.Minor})
	}
	slices.SortFunc(minors, clusters.Version.Compare)
	return slices.Compact(minors)
}

// Removed is a release that was taken out of the cache.
type Removed struct {
	Program string
	Release clusters.Version
	Bytes   int64
}

// Prune removes from the cache the API servers and controller managers of a version: all of them,
// or all but those that a run would use. It removes the seeds of all.
func (s *Store) Prune(ctx context.Context, version clusters.Version, all bool, progress clusters.Progress) ([]Removed, error) {
	servers, err := s.prune(ctx, defaultRunRequest(version), all, progress)
	if err != nil {
		return servers, err
	}
	controllerManagers, err := s.prune(ctx, controllerManagerRequest(version, s.Locate(version)), all, progress)
	return append(servers, controllerManagers...), err
}

func (s *Store) prune(ctx context.Context, want request, all bool, progress clusters.Progress) ([]Removed, error) {
	cache, version := s.cache(want.program), want.version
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
		keep, _ = want.findWith(cache.find)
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
		removed = append(removed, Removed{want.program, release, bytes})
	}
	return removed, nil
}
