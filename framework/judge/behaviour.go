package judge

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// exits finds a tool that has done its job, and then exits. One exit as it starts may be chance, but two are not.
// What it does while a field is planted is a matter for the future suite.
func exits(_ *Judge, recorded *timeline.Timeline) []Violation {
	if !recorded.ToolActed() {
		return nil
	}
	var crashes []*record.Tool
	for _, process := range recorded.Processes {
		if process.Crash != nil && !process.Planted {
			crashes = append(crashes, process.Crash)
		}
	}
	endedInCrash := len(crashes) > 0 && recorded.Crash() == crashes[len(crashes)-1]
	if !endedInCrash && len(crashes) < 2 {
		return nil
	}
	violation := crashViolation(StaysUp, crashes[len(crashes)-1])
	if !endedInCrash || crashedAtStart(recorded) {
		violation.Situation = result.Existing
	}
	return []Violation{violation}
}

func crashViolation(check string, crash *record.Tool) Violation {
	return Violation{Check: check, Reason: result.Crashed, Situation: result.Created, Detail: crash.Cause + "\n" + crash.Log}
}

// crashedAtStart says that the last process did nothing before it exited, so the objects that it found are the cause.
func crashedAtStart(recorded *timeline.Timeline) bool {
	return !slices.ContainsFunc(recorded.Fixtures, func(fixture *timeline.Fixture) bool {
		return fixture.Process == len(recorded.Processes)-1 && fixture.IsControl() && fixture.Acted
	})
}

// An apiUse is how the tool fared with one version of a resource.
type apiUse struct {
	first         *record.Request
	requests      int
	served, wrote bool
}

// removedAPIs fails a tool that needs an API version which is gone. It warns if the server still has that, or the tool copes.
func removedAPIs(j *Judge, recorded *timeline.Timeline) (violations []Violation) {
	uses := apiUsesIn(recorded)
	byName := func(a, b schema.GroupVersionResource) int { return cmp.Compare(a.String(), b.String()) }
	for _, resource := range slices.SortedFunc(maps.Keys(uses), byName) {
		removal, isRemoved := catalogue.RemovedAPI(resource)
		use := uses[resource]
		isGone := removal.Minor <= j.job.Version.Minor && !use.served
		if !isRemoved || isGone && fallsBack(uses, resource) {
			continue
		}
		askedOnceEach := use.requests <= max(len(recorded.Processes), recorded.Runs)
		copes := askedOnceEach && !use.wrote && recorded.ToolActed() && recorded.Crash() == nil
		violations = append(violations, Violation{
			Check: RemovedAPI, Reason: result.Removed, Situation: result.Created, Warning: !isGone || copes,
			Request: use.first,
		})
	}
	return violations
}

func apiUsesIn(recorded *timeline.Timeline) map[schema.GroupVersionResource]*apiUse {
	uses := map[schema.GroupVersionResource]*apiUse{}
	for _, request := range recorded.Requests {
		use := uses[request.Resource]
		if use == nil {
			use = &apiUse{first: request}
			uses[request.Resource] = use
		}
		use.requests++
		use.served = use.served || request.Succeeded()
		use.wrote = use.wrote || request.IsWrite()
	}
	return uses
}

// fallsBack says that the tool also used a version of the resource that the server has.
func fallsBack(uses map[schema.GroupVersionResource]*apiUse, gone schema.GroupVersionResource) bool {
	for other, use := range uses {
		if use.served && other.Resource == gone.Resource {
			return true
		}
	}
	return false
}
