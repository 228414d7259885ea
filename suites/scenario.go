package suites

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/kubeskew/kubeskew/framework/driver"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// The steps read as they are for a controller. To trigger the tool is to run the profile's trigger steps, if it has any.
// A step does nothing where it cannot apply: a filter or a deployer, for example, meets only the manifests that it is given.
//
// Under kubeskew rejudge nothing is run here: the saved recording stands in.
var _ = BeforeSuite(func(ctx SpecContext) {
	if spec.Plan().Predecessor != nil {
		spec.Record(ctx, record.Swap, oneBuildTakesOver)
		return
	}
	spec.Record(ctx, "main", func(s *driver.Scenario) {
		if spec.TriesFutureFields() {
			firstStart(s)
		} else if s.CanRestartTool() {
			firstStartWithoutPlanting(s)
		}
		if spec.TriesTodaysFields() && s.IsWorthStartingAgain() {
			secondStart(s)
		}
	})
})

// firstStart is short. It shows that the tool works, and leaves handled objects for it to find later.
func firstStart(s *driver.Scenario) {
	By("starting the tool, and letting it handle a plain object of each kind")
	s.StartToolWithPlanting()
	s.CreateControls()

	By("showing it a field that no Kubernetes version has")
	s.CreatePlanted()

	By("letting it handle objects with new fields, and stopping it")
	s.CreateForRestart()
	s.StopOnceQuiet()
	s.DeletePlanted()
}

// firstStartWithoutPlanting needs no quiet period, as no check passes by these objects.
func firstStartWithoutPlanting(s *driver.Scenario) {
	By("starting the tool, letting it handle plain objects and objects with new fields, and stopping it")
	s.StartTool(nil)
	s.CreateControls()
	s.CreateForRestart()
	s.StopTool()
}

// secondStart takes objects with new fields through every situation in which the tool might write to them.
func secondStart(s *driver.Scenario) {
	s.StartTool(func() {
		By("creating objects before the tool starts: some that opt in, some that do not, and some with a status")
		s.CreateExisting()
		s.CreateWithStatus()
		By("starting the tool among those, and among the objects that it has handled")
	})
	s.CreateControls()

	By("creating fixtures with new fields, and retrying a rejected batch in smaller ones")
	s.CreateIdle()
	s.CreateBatches()
	s.CreateForLaterSituations()
	s.TriggerWithStatus()
	s.AwaitBatches()
	s.AwaitWithStatus()
	s.TryOwnContainers()
	s.LeaveIdle() // from here on, nothing is done to some of them

	By("triggering the tool for the objects that it found as it started")
	s.TriggerExisting()

	By("changing objects between the tool's read and its write")
	s.CreateWithConflicts()

	By("letting another manager edit the tool's objects")
	s.CoManage()

	By("adding ephemeral containers to a Pod")
	s.Debug()

	By("editing old fields, then the newest fields and nothing else, then all new fields")
	s.EditControls()
	s.EditNewestFields()
	s.EditNewFields()

	By("removing the new fields from some fixtures and the opt-in from others, and deleting yet others")
	s.CreateForDeletion()
	s.RemoveNewFields()
	s.RemoveOptIn()
	s.Delete()
	s.AwaitCleanUp()

	By("repeating on old fields any edit that a webhook denied, to tell its policy from skew")
	s.TryDeniedEditsOnOldFields()

	By("watching for late writes")
	s.WatchForLateWrites()
	s.StopOnceQuiet()
}

// oneBuildTakesOver is the scenario of kubeskew compare-builds.
func oneBuildTakesOver(s *driver.Scenario) {
	By("letting the old build handle fixtures with new fields")
	s.StartOldBuild()
	s.CreateControls()
	s.CreateBatches()
	s.AwaitBatches()
	s.StopOnceQuiet()

	By("starting the new build among them, with plain objects to show that it is at work")
	s.StartTool(nil)
	s.CreateControls()
	s.StopOnceQuiet()
}
