package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// A Fixture is one object that the tool is tried on. It has one action at a time.
type Fixture struct {
	record.Fixture
	blueprint

	scenario *Scenario
	family   *family
	// start is that of the tool in which it was made.
	start *start

	// action is the one under way, if isActing. It may be waiting for the tool.
	action              sync.WaitGroup
	cancelAction        context.CancelFunc
	isActing, isWaiting atomic.Bool
	// situation is the one that it is in now.
	situation result.Situation
	// storedAs is its name in the cluster, which the server may have made up.
	storedAs string
	isStored bool
	// given are the objects that the profile's given steps applied.
	given atomic.Pointer[[]timeline.ObjectRef]
	// These number the triggers, the edits that only make the tool look, and the edits of a control.
	attempts, nudges, controlEdits int

	// fellBehind says that its children have not followed an edit, and wasDenied that a webhook has denied one.
	fellBehind, wasDenied bool
	isEndless, isSettled  bool
	// rollout is how the last wait for its Pods ended.
	rollout record.FixtureState
	// pastEvents are the failures to create a Pod that came before its last complete rollout.
	pastEvents []corev1.Event
}

// A blueprint is all that is known of a fixture without a cluster.
type blueprint struct {
	job  *plan.Job
	kind fixtures.Kind
	// checks is empty for a plain fixture.
	checks []*fixtures.Check
	// hasOldFields asks for old fields in the places of the new ones that are edited.
	hasOldFields bool
	profile      profile.Scenario
	vars         profile.Vars
	// built is the fixture, and object what we create: the same, or a custom resource around its parts.
	built, object *unstructured.Unstructured
	// beforeOptIn is the fixture without the profile's values.
	beforeOptIn *unstructured.Unstructured
	// everyPlace says where object holds parts of built. Unlike the recorded Places, it has each copy of a part.
	everyPlace []profile.Place
	// optInPaths are where the profile's optIn put values.
	optInPaths []fieldpath.Path
	// overwritten are the checks whose fields the profile has replaced.
	overwritten []*fixtures.Check
}

// prepare names and builds a fixture for the running tool. It is false if the profile overwrites all its checks,
// or if those would opt a bystander in.
func (s *Scenario) prepare(f *Fixture) (isBuilt bool, err error) {
	f.scenario, f.start, f.job, f.Family = s, s.running, s.Job, f.family.Family
	if f.kind, err = s.Namespace.Kind(s.ctx, f.Family.Kind); err != nil {
		return false, err
	}
	f.Name = s.nameFor(f)
	f.storedAs, f.situation = f.Name, f.Situation
	for {
		if err := f.build(s.Namespace.Name, s.running.tool.Host.Vars()); err != nil {
			return false, err
		}
		if len(f.overwritten) == 0 {
			break
		}
		if f.dropOverwritten(); len(f.checks) == 0 {
			return false, nil
		}
	}
	if f.Situation == result.Bystander && f.hasValuesOfOptIn() {
		return false, nil
	}
	if f.Situation != result.Bystander {
		if err := s.toolType.locate(f); err != nil {
			return false, err
		}
	}
	if s.isForRollouts && s.IsPodWebhook(f.Family) {
		f.putInDeployment()
	}
	f.addLastApplied()
	return true, nil
}

func (s *Scenario) nameFor(f *Fixture) string {
	kind := f.kind.Name
	if f.kind.Sampled {
		kind = record.SampleName
	}
	// The fixed width keeps one name from being the start of another.
	name := fmt.Sprintf("%s-%05d", strings.ToLower(kind), s.Namespace.Serial.Add(1))
	if f.Planted {
		name = plantedPrefix + name
	}
	if f.kind.ClusterScoped && s.Cluster.Shared {
		name += "-" + s.RunID
	}
	return name
}

// dropOverwritten takes out the checks that the profile overwrites, and says so on the family's control.
func (f *Fixture) dropOverwritten() {
	if control := f.family.control; control != nil && f.Situation == "" {
		for _, check := range f.overwritten {
			control.mark(record.Overwritten, check.ID)
		}
	}
	f.checks = slices.DeleteFunc(slices.Clone(f.checks), func(check *fixtures.Check) bool { return slices.Contains(f.overwritten, check) })
}

// addLastApplied adds kubectl's annotation, so that a tool which runs apply deletes whatever it leaves out.
// Fixtures for most situations go without, so that both sorts of object are tried.
func (f *Fixture) addLastApplied() {
	isUsersOwn := len(f.checks) == 1 && plan.IsOwn(f.checks[0].ID)
	goesWithout := f.Situation == result.Conflict || f.Situation == result.Created || f.WithStatus
	if f.job.Profile.RunsOnManifests() || isUsersOwn || goesWithout {
		return
	}
	applied := f.object.DeepCopy().Object
	delete(applied, "status")
	if f.Planted {
		plant.Into(applied)
	}
	fieldpath.Set(f.object.Object, lastAppliedPath, record.ToJSON(applied).String())
}

func (f *Fixture) mark(state record.FixtureState, detail string) {
	f.scenario.recorder.Add(record.Event{Mark: &record.Mark{Fixture: f.Name, State: state, Detail: detail}})
}

// enter begins a new phase in the fixture's life.
func (f *Fixture) enter(situation result.Situation) {
	f.situation = situation
	f.mark(record.Entered, string(situation))
}

func (f *Fixture) progress() timeline.Progress {
	return ask(f.scenario.recorder, func(log *timeline.Log) timeline.Progress { return log.Progress(f.Name) })
}

// history costs far more than progress.
func (f *Fixture) history() *timeline.Fixture {
	return ask(f.scenario.recorder, func(log *timeline.Log) *timeline.Fixture { return log.Fixture(f.Name) })
}

// gaveUp says that the tool's last write, from a position on, met a conflict or a busy server.
func (f *Fixture) gaveUp(since int) bool {
	return ask(f.scenario.recorder, func(log *timeline.Log) bool { return log.GaveUp(f.Name, since) })
}

func (f *Fixture) isThere() bool { return f.progress().Exists }

// isHandled says that the tool has done its job on the fixture, and that it is still there.
func (f *Fixture) isHandled() bool {
	now := f.progress()
	return now.Acted && now.Exists
}
