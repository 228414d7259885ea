// Package certificate signs a report's folder, and checks one that was signed.
package certificate

import (
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/framework/result"
)

// EnvelopeFile holds the signed statement. It is the one file that the statement does not list.
const EnvelopeFile = "certificate.dsse.json"

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://github.com/kubeskew/kubeskew/certificate/v1"
)

// statement is an in-toto statement about the tool's artifacts.
type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     predicate `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

type predicate struct {
	Vendor Vendor    `json:"vendor"`
	Issued time.Time `json:"issued"`
	// Rules are those of the run, and LevelRules those by which its levels were worked out. Absent means 1.
	Rules      result.Rules `json:"rules,omitempty"`
	LevelRules result.Rules `json:"levelRules,omitempty"`
	claim
	// Files has the digest of each file in the folder.
	Files map[string]string `json:"files"`
}

// A claim is the part of the statement that follows from report.json.
type claim struct {
	Tool     result.Tool    `json:"tool"`
	Suite    result.Suite   `json:"suite"`
	Profile  result.Profile `json:"profile"`
	Watch    string         `json:"watch,omitempty"`
	Versions []versionClaim `json:"versions"`
}

type versionClaim struct {
	K8s           string       `json:"k8s"`
	Level         result.Level `json:"level"`
	ServerVersion string       `json:"serverVersion"`
	ServerSource  string       `json:"serverSource,omitempty"`
	ServerDigest  string       `json:"serverDigest,omitempty"`
	Backend       string       `json:"backend"`
	APIServerOnly bool         `json:"apiServerOnly"`
	Gates         string       `json:"gates"`
	FeatureGates  []string     `json:"featureGates,omitempty"`
	// Artifacts are the digests of what made up the tool on this cluster.
	Artifacts      []string       `json:"artifacts,omitempty"`
	Tested         int            `json:"tested"`
	Excluded       int            `json:"excluded"`
	Warnings       int            `json:"warnings"`
	RequiredChecks []string       `json:"requiredChecks,omitempty"`
	Situations     []result.Tried `json:"situations,omitempty"`
	Unexercised    []string       `json:"unexercised,omitempty"`
	// NewFieldsLeftOut are owned or declined by the profile, which makes the level partial.
	NewFieldsLeftOut []string `json:"newFieldsLeftOut,omitempty"`
}

func claimOf(r *result.Report) claim {
	c := claim{Tool: r.Tool, Suite: r.Suite, Profile: r.Profile, Watch: r.Options.Watch}
	for _, level := range r.Conformance() {
		cluster := level.Cluster
		c.Versions = append(c.Versions, versionClaim{
			K8s: cluster.K8s, Level: level.Level,
			ServerVersion: cluster.ServerVersion, ServerSource: cluster.Source, ServerDigest: cluster.Digest,
			Backend: cluster.Backend, APIServerOnly: cluster.APIServerOnly(), Gates: cluster.Gates, FeatureGates: cluster.FeatureGates,
			Artifacts: digestsOf(r.ArtifactsOn(cluster)),
			Tested:    level.Tested, Excluded: level.Excluded, Warnings: level.Warnings, RequiredChecks: level.Required,
			Situations: cluster.Situations, Unexercised: cluster.Unexercised, NewFieldsLeftOut: level.NewFieldsLeftOut,
		})
	}
	return c
}

func digestsOf(artifacts []result.Artifact) (digests []string) {
	for _, artifact := range artifacts {
		if artifact.Digest != "" {
			digests = append(digests, artifact.Digest)
		}
	}
	return digests
}

func subjectsOf(r *result.Report) (subjects []subject) {
	for _, artifact := range r.Tool.Artifacts {
		if algorithm, hex, found := strings.Cut(artifact.Digest, ":"); found {
			subjects = append(subjects, subject{artifact.Name, map[string]string{algorithm: hex}})
		}
	}
	return subjects
}
