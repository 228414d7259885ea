// Package driver makes a tool act on fixtures, and records what happens.
//
// All fixtures go through the same phases together. A phase does something to some of them, triggers the tool,
// and waits; phase.go has the words for that. Each exported method of [Scenario] is one step of the scenario,
// and suites/scenario.go calls them in order.
//
// The driver reads progress from package timeline, and decides only what to do next and when to stop.
// It knows no verdict.
package driver

import (
	"context"

	"github.com/kubeskew/kubeskew/framework/profile"
)

// A toolType is the way in which one type of tool is given a fixture.
type toolType interface {
	// wrap turns a fixture into the object that is created.
	wrap(*Fixture) error
	// locate notes how the running tool will meet that object.
	locate(*Fixture) error
	// present creates the fixture, or hands it to the tool.
	present(context.Context, *Fixture) error
	// answersAtOnce says that the tool has done all that it will when our own steps end.
	answersAtOnce(*Fixture) bool
	// describe adds to a reproducer what present does.
	describe(*Fixture, *reproducer) error
}

var toolTypes = map[profile.Type]toolType{
	profile.Controller: controller{},
	profile.Webhook:    webhook{},
	profile.Filter:     filter{},
	profile.Operator:   operator{},
	profile.Deployer:   deployer{},
}
