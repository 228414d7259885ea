package driver

import (
	"fmt"
	"time"

	"github.com/kubeskew/kubeskew/framework/record"
)

const (
	// progressPerPrompt is how many of its changes to a fixture, and how many of its other writes, count as progress
	// each time that the tool is prompted. Without a limit, a tool that never stops would be waited for without end.
	progressPerPrompt = 4
	// podChangesPerPrompt is the same limit for the revisions of a fixture's Pods.
	podChangesPerPrompt = 24
	// endlessChanges is how many changes to one fixture are endless at once, without waiting for a timeout.
	endlessChanges = 30
	// changesPerPrompt is added to that for each prompt since. Some tools rewrite every object at each trigger.
	changesPerPrompt = 3
)

// An activity sums up the tool's writes, for the wait function.
type activity struct {
	// progress and changes are as in wait.Status.
	progress, changes int
	// prompts counts the times that the driver has given the tool something to do.
	prompts   int
	byFixture map[string]*fixtureActivity
	// versionSeenAt has the position at which each resource version was first seen.
	versionSeenAt map[string]int
}

// A fixtureActivity is what the tool has done to one fixture, and the objects around it, since its last prompt.
type fixtureActivity struct {
	promptedAt      int
	changes, writes int
	podChanges      int
	// sent has the writes that changed nothing. To send one again is no progress.
	sent map[string]bool
	// lastChange is when the fixture was last changed, and interval the time between its last two changes.
	lastChange time.Time
	interval   time.Duration

	// isEndless says that its changes are no longer waited for.
	isEndless bool
	isMuted   bool
}

func newActivity() *activity {
	return &activity{byFixture: map[string]*fixtureActivity{}, versionSeenAt: map[string]int{}}
}

func (a *activity) of(fixture string) *fixtureActivity {
	if a.byFixture[fixture] == nil {
		a.byFixture[fixture] = &fixtureActivity{sent: map[string]bool{}}
	}
	return a.byFixture[fixture]
}

// notePrompt is called when the driver has done something to a fixture that the tool may answer.
func (a *activity) notePrompt(fixture string) {
	a.progress++
	a.noteReminder(fixture)
}

// noteReminder is for a repeated trigger. That is no progress, but the tool's answer will be.
func (a *activity) noteReminder(fixture string) {
	a.prompts++
	f := a.of(fixture)
	f.promptedAt, f.changes, f.writes, f.podChanges = a.prompts, 0, 0, 0
	clear(f.sent)
}

func (a *activity) noteVersion(version string, position int) {
	if _, isKnown := a.versionSeenAt[version]; !isKnown {
		a.versionSeenAt[version] = position
	}
}

// noteRevision takes a change of a fixture's Pod as progress. The tool may act once the Pod is there, or is ready.
func (a *activity) noteRevision(fixture string, revision *record.Revision) {
	if fixture == "" || revision.Resource.Resource != "pods" {
		return
	}
	f := a.of(fixture)
	if f.podChanges++; f.podChanges <= podChangesPerPrompt {
		a.progress++
	}
}

// noteWrite takes even a write that failed or changed nothing as progress.
// The tool is working through a queue, and a harmful write may be next.
func (a *activity) noteWrite(fixture string, request *record.Request, position int, now time.Time) {
	if fixture == "" {
		return // such as a Lease
	}
	a.noteVersion(request.ResourceVersion, position)
	madeVersion := request.ResourceVersion != "" && a.versionSeenAt[request.ResourceVersion] >= request.Began
	// Some healthy tools keep a heartbeat in the status.
	isChange := madeVersion && request.Succeeded() && !request.DryRun && request.Subresource != "status"

	f := a.of(fixture)
	f.writes++
	if isChange {
		a.noteChange(f, now)
		return
	}
	key := fmt.Sprint(request.Method, request.URL, request.Code)
	if !f.sent[key] && len(f.sent) < progressPerPrompt {
		f.sent[key] = true
		a.progress++
	}
}

func (a *activity) noteChange(f *fixtureActivity, now time.Time) {
	if f.changes > 0 {
		f.interval = now.Sub(f.lastChange)
	}
	f.changes++
	f.lastChange = now
	if f.changes > endlessChanges+changesPerPrompt*(a.prompts-f.promptedAt) {
		f.isEndless = true
	}
	if f.isEndless {
		return
	}
	a.changes++
	if f.changes <= progressPerPrompt {
		a.progress++
	}
}

// giveUpOnChangesSince stops waiting for the fixtures that the tool is still changing.
func (a *activity) giveUpOnChangesSince(since time.Time) {
	for _, f := range a.byFixture {
		f.isEndless = f.isEndless || f.changes > progressPerPrompt && f.lastChange.After(since)
	}
}
