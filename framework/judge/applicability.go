package judge

import (
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A subject is a question, with what the plan says of it.
type subject struct {
	question
	job  *plan.Job
	kind fixtures.Kind
	// definition has only an ID, unless the check is of the preserve suite.
	definition *fixtures.Check
	// timelines are those for the family, and trials its fixtures in them.
	timelines []*timeline.Timeline
	trials    []*trial
}

func (j *Judge) subjectOf(asked question) subject {
	s := subject{question: asked, job: j.job, kind: j.job.Kind(asked.family.Kind), trials: j.byFamily[asked.family]}
	if s.definition = j.checks[asked.family][asked.check]; s.definition == nil {
		s.definition = &fixtures.Check{ID: asked.check}
	}
	for _, recorded := range j.timelines {
		if asked.family == WholeTool || slices.Contains(recorded.Families, asked.family) {
			s.timelines = append(s.timelines, recorded)
		}
	}
	return s
}

func (s subject) isIn(suite string) bool { return result.SuiteOf(s.check) == suite }

func (s subject) needsGate() bool {
	return s.isIn(result.PreserveSuite) && s.definition.On(s.kind, s.job.Server()).NeedsGate
}

// applicabilityRules answer the first question: does the check apply to this server and this profile?
var applicabilityRules = []rule[subject]{
	notApplicable("needs-proxy", result.NoProxy, needsProxy),
	notApplicable("declined", result.Excluded, isDeclined),
	notApplicable("not-taken", result.NotTaken, isNotTaken),
	notApplicable("server-lacks-field", result.ServerLacksField, serverLacksField),
	notApplicable("status-managed", result.StatusManaged, controllersWriteStatus),
	notApplicable("kind-not-allowed", result.Excluded, kindIsNotAllowed),
	notApplicable("server-lacks-kind", result.ServerLacksField, serverLacksKind),
	notApplicable("overwritten", result.Owned, isOverwritten),
}

func needsProxy(s subject) (string, bool) { return "", s.isIn(result.FutureSuite) && s.job.Installed }

func isDeclined(s subject) (string, bool) {
	if !s.isIn(result.PreserveSuite) && !s.isIn(result.FutureSuite) {
		return "", false
	}
	return s.job.Exclusion(s.definition, s.family.Variant, s.kind)
}

func isNotTaken(s subject) (string, bool) {
	return "", s.isIn(result.PreserveSuite) && !s.job.Fit(s.family, s.definition).Taken
}

func serverLacksField(s subject) (string, bool) {
	if !s.isIn(result.PreserveSuite) || plan.IsOwn(s.check) {
		return "", false
	}
	support := s.definition.On(s.kind, s.job.Server())
	return support.Why, !support.Stored
}

func controllersWriteStatus(s subject) (string, bool) {
	return "", s.definition.InStatus && s.job.Cluster.HasControllers
}

func kindIsNotAllowed(s subject) (string, bool) {
	return s.kind.Name, s.wasSkipped(record.KindNotAllowed)
}

func serverLacksKind(s subject) (string, bool) {
	group := s.kind.GVK.Group
	isBuiltIn := !strings.Contains(group, ".") || scheme.Scheme.IsGroupRegistered(group)
	return s.kindAndVersion(), isBuiltIn && s.wasSkipped(record.KindNotServed)
}

func (s subject) kindAndVersion() string {
	return s.kind.GVK.Kind + " of " + s.kind.GVK.GroupVersion().String()
}

// wasSkipped says that the driver made no fixture of the kind, for one reason.
func (s subject) wasSkipped(why record.SkipReason) bool {
	if len(s.trials) > 0 {
		return false
	}
	return slices.ContainsFunc(s.timelines, func(recorded *timeline.Timeline) bool {
		return slices.ContainsFunc(recorded.Skips, func(skip *record.Skip) bool { return skip.Kind == s.family.Kind && skip.Why == why })
	})
}

func isOverwritten(s subject) (string, bool) {
	return "", slices.ContainsFunc(s.trials, func(t *trial) bool { return slices.Contains(t.Overwritten, s.check) })
}
