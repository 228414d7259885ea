// Package plan says what a run will try, before any cluster exists.
package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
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
	// Inherited selects the checks for the fixtures that the predecessor works on.
	Inherited Filter
	Own       []Own
	Checks    Filter
	// Kinds, if set, are the only ones to run. Use Narrow to set them.
	Kinds []string
	// MayCreate are the kinds without a namespace that may be made on someone else's cluster.
	MayCreate []string
	// Permissions are the tool's own roles, bindings and webhook configurations.
	Permissions []map[string]any
	// Accounts are the ServiceAccounts that setup puts beside the fixtures.
	Accounts []map[string]any

	Backend, Gates  string
	Strict, Keep    bool
	Timeout, Settle time.Duration
	// Watch is the least time for which a running tool is observed after it first acts.
	Watch time.Duration

	// CleanEnvironment keeps the user's variables and home folder from the tool and its steps.
	CleanEnvironment bool

	RunID, CacheDir string
}

// Job is a plan on one cluster.
type Job struct {
	Plan
	Version clusters.Version
	Cluster clusters.Info
	// Root is the report's folder, and Dir this cluster's folder within it.
	Root, Dir string
	// Recorded says that the recordings are in that folder already, and there is no cluster.
	Recorded bool
}

// K8s is the job's minor version, as reports and profiles write it.
func (j *Job) K8s() string { return Minor(j.Version.Minor) }

// Place completes the identity of a result with the job's cluster.
func (j *Job) Place(identity result.Identity) result.Identity {
	identity.K8s, identity.Backend, identity.Gates = j.K8s(), j.Backend, j.Gates
	return identity
}

// Minor gives 1.30 for 30, and "" for 0, which stands for never.
func Minor(minor int) string {
	if minor == 0 {
		return ""
	}
	return fmt.Sprintf("1.%d", minor)
}

// Namespace is that of the fixtures.
func (p *Plan) Namespace() string { return "kubeskew-" + p.RunID }

// Server is what the catalogue needs to know of the cluster.
func (j *Job) Server() fixtures.Server {
	return fixtures.Server{Minor: j.Version.Minor, Gated: j.Gates == AllGates, TurnedOn: j.Cluster.Gates}
}

// MayMake says whether objects of a kind may be made. One without a namespace, such as a Node, bears on the whole cluster.
func (j *Job) MayMake(kind fixtures.Kind) bool {
	return !kind.ClusterScoped || !j.Cluster.Shared || slices.Contains(j.MayCreate, kind.Name)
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
