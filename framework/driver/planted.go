package driver

import (
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// plantedPrefix starts the names of the fixtures in which the tool reads a field that no Kubernetes version has.
const plantedPrefix = "future-"

// CreatePlanted shows the tool that field in a plain fixture of each family.
// If the tool does not survive it, the tool is started again without.
func (s *Scenario) CreatePlanted() {
	var planted []*Fixture
	for _, family := range s.families {
		isFilters := s.Profile.Type == profile.Filter && s.isRunning() && s.admits(family)
		if isFilters || family.response >= answers && s.isRunning() {
			planted = append(planted, s.enrol(family, record.Fixture{Planted: true}, plain)...)
		}
	}
	if len(planted) == 0 {
		return
	}
	s.Namespace.Progress("testing future fields")
	s.feedTogether(planted)
	s.do(planted, (*Fixture).createAndTrigger)
	if overdue := s.awaitResponse(planted); len(overdue) > 0 {
		s.tryNewControls()
	}
	if s.isRunning() || s.ctx.Err() != nil {
		return
	}
	s.StopTool()
	s.DeletePlanted()
	s.StartTool(nil)
	s.CreateControls()
}

// DeletePlanted deletes those fixtures, and what the tool made for them. Call it while the tool is down.
func (s *Scenario) DeletePlanted() {
	var names []string
	for _, f := range s.fixtures {
		if f.Planted && f.isStored {
			names, f.isStored = append(names, f.Name), false
			f.enter(result.Deleted)
		}
	}
	if names != nil {
		s.clearAway(s.ctx, ask(s.recorder, func(log *timeline.Log) []timeline.ObjectRef { return log.Leftovers(names...) }))
	}
}
