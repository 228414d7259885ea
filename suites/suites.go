// Package suites lists what kubeskew checks.
package suites

import (
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/suites/behaviour"
	"github.com/kubeskew/kubeskew/suites/future"
	"github.com/kubeskew/kubeskew/suites/preserve"
	"github.com/kubeskew/kubeskew/suites/upgrade"
)

// For lists a plan's suites, in the order in which they run.
func For(p *plan.Plan) []suite.Suite {
	if p.Predecessor != nil {
		return []suite.Suite{upgrade.Specs}
	}
	return []suite.Suite{preserve.Specs, behaviour.Specs, future.Specs}
}
