// Package suites is what kubeskew tests, as Ginkgo specs. The kubeskew command runs them on each cluster,
// and so does go test; see suites_test.go.
//
// scenario.go has all that is done to the tool. It runs once, before any spec, and is recorded.
// Each spec then asserts one thing of the writes in that recording:
//
//   - sleep_hooks.go and grpc_probes.go: the two fields that most users meet first
//   - fields.go: a table of all other fields, of the spec and of the status
//   - future.go: a field that no Kubernetes version has yet
//   - behaviour.go: the tool as a whole
//   - upgrade.go: one build taking over from another
//
// The specs are in ordinary files, so that the command links them in. Package spec has their helpers,
// and docs/architecture.md shows how to add one.
package suites
