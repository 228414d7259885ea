package binaries

import "github.com/kubeskew/kubeskew/clusters"

type request struct {
	program string
	version clusters.Version
	// preferred, if set, is the release of version to take where there is a choice.
	preferred clusters.Version
	// avoidsDefect says that the server will run with the gate that makes a known defect harmless.
	avoidsDefect bool
}

func controllerManagerRequest(version clusters.Version, server Binary) request {
	return request{program: ControllerManager, version: version, preferred: server.Release}
}

// choices are the request for the preferred release, if that narrows it, and then the request itself.
func (r request) choices() []request {
	if !r.preferred.Exact || r.version.Exact {
		return []request{r}
	}
	return []request{{program: r.program, version: r.preferred}, r}
}

// findWith looks in one place for each choice in turn.
func (r request) findWith(find func(request) (Binary, bool)) (Binary, bool) {
	for _, choice := range r.choices() {
		if binary, found := find(choice); found {
			return binary, true
		}
	}
	return Binary{}, false
}

// An attempt is one request to one source.
type attempt struct {
	source *sharedSource
	want   request
}

// attempts lists the ways to fetch a program, best first.
func (s *Store) attempts(want request) (attempts []attempt) {
	if want.program != ControllerManager {
		for _, source := range s.sources {
			attempts = append(attempts, attempt{source, want})
		}
		return attempts
	}
	// Any patch release works with the server, so one that can be downloaded comes before a compile.
	last := len(s.controllerSources) - 1
	downloads, build := s.controllerSources[:last], s.controllerSources[last]
	for _, choice := range want.choices() {
		for _, source := range downloads {
			attempts = append(attempts, attempt{source, choice})
		}
	}
	return append(attempts, attempt{build, want.choices()[0]})
}
