// Package driver makes a tool act on fixtures, and records what happens. It decides
// only what to do next and when to stop; package judge decides what that means.
package driver

import (
	"context"

	"github.com/kubeskew/kubeskew/framework/profile"
)

// A Driver makes one type of tool act. Nothing else in the engine knows the types.
type Driver interface {
	// wrap turns a fixture into the object that is created.
	wrap(*Fixture) error
	// place notes how the running tool will meet that object.
	place(*Fixture) error
	// present creates the fixture, or hands it to the tool.
	present(context.Context, *Fixture) error
	// hasHadItsChance says that a tool which has not acted by the end of the trigger never will.
	hasHadItsChance(*Fixture) bool
	// needsNoName says that the tool meets a fixture without being told its name.
	needsNoName() bool
	// describe adds to a recipe what present does.
	describe(*Fixture, *Recipe) error
}

// onDemand marks a driver whose tool is run on manifests and then exits. It sees only the objects that it is given.
type onDemand interface{ runsOnEachManifest() }

// offline marks an onDemand driver whose tool never talks to the cluster.
type offline interface {
	feed(ctx context.Context, t *Tool, together bool, fixtures ...*Fixture)
}

var drivers = map[profile.Type]Driver{
	profile.Controller: controller{},
	profile.Webhook:    webhook{},
	profile.Filter:     &filter{},
	profile.Operator:   operator{},
	profile.Deployer:   deployer{},
}
