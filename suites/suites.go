// Package suites is what kubeskew tests, as Ginkgo specs. The kubeskew command
// runs them on each cluster, and so does go test; see suites_test.go.
//
// The specs are in ordinary files, so that the command links them in. Package
// spec has their helpers, and docs/architecture.md shows how to add one.
package suites

import (
	. "github.com/onsi/ginkgo/v2"
)

// Suites with a higher priority run earlier. A spec without one runs last.
const (
	first  = SpecPriority(3)
	second = SpecPriority(2)
	third  = SpecPriority(1)
)
