// Package plan says what a run will try, before any cluster exists.
package plan

import (
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/profile/secret"
)

// The values of --gates.
const (
	AllGates     = "all"
	DefaultGates = "default"
)

// Build is one build of a tool, ready to run.
type Build struct {
	Profile *profile.Loaded
	// Program is the absolute path of the profile's command, if it has one.
	Program string
	// Library is the k8s.io/api that the tool was built with, if that is known.
	Library string
	// Installed says that the tool runs inside the cluster.
	Installed bool
}

// Plan is a run's validated settings. It travels to the workers as JSON.
type Plan struct {
	Build
	// Predecessor, if set, is the build that this one replaces on a settled cluster.
	Predecessor *Build
	Own         []Own
	Checks      Filter

	Backend, Gates  string
	Strict, Keep    bool
	Timeout, Settle time.Duration

	RunID, CacheDir string
	// Secrets must not reach a report.
	Secrets secret.Set
}

// Job is a plan on one cluster.
type Job struct {
	Plan
	Version clusters.Version
	Cluster clusters.Info
	// Root is the report's folder, and Dir this cluster's folder within it.
	Root, Dir string
}

// Server is what the catalogue needs to know of the cluster.
func (j *Job) Server() fixtures.Server {
	return fixtures.Server{Minor: j.Version.Minor, Gated: j.Gates == AllGates}
}

// Images are those that an install asks to have loaded.
func (b *Build) Images() []string {
	// The profile's validation allows only its own variables here.
	images, _ := profile.Expand(b.Profile.Install.Images, b.Profile.Variables())
	return images
}

// StandInVars have a likely value for each variable that gets its real one on a cluster.
func (b *Build) StandInVars(namespace string, version clusters.Version) profile.Vars {
	vars := b.Profile.Variables().With(profile.Vars{
		"namespace": namespace, "k8s": version.String(), "input": "/dev/stdin", "workDir": ".", "certDir": ".", "kubeconfig": "kubeconfig",
	})
	for _, port := range b.Profile.PortNames() {
		vars[port] = "8443"
	}
	return vars
}
