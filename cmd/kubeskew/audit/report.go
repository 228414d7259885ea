package audit

import (
	"slices"

	"github.com/kubeskew/kubeskew/framework/result"
)

// schemaVersion is the version of the JSON that this build writes.
const schemaVersion = 1

// A Report is all that an audit found.
type Report struct {
	SchemaVersion int `json:"schemaVersion"`
	// Verdict is pass, fail or inconclusive.
	Verdict       result.Outcome `json:"verdict"`
	ServerVersion string         `json:"serverVersion"`
	Namespace     string         `json:"namespace"`
	Results       []Result       `json:"results"`
	// Webhooks are those with a rule for a kind that fixtures come in.
	Webhooks []Webhook `json:"webhooks"`
	// Doubts are the reasons, beyond Results and Webhooks, why the audit cannot pass.
	Doubts []string `json:"doubts,omitempty"`
	// NewerChecks are about fields that this server is too old for.
	NewerChecks []string `json:"newerChecks,omitempty"`
	// BlindSpots are what the verdict says nothing of.
	BlindSpots []string `json:"blindSpots"`
}

// A Result is what became of one check's fields in one kind.
type Result struct {
	Check   string         `json:"check"`
	Kind    string         `json:"kind"`
	Outcome result.Outcome `json:"outcome"`
	Reason  result.Reason  `json:"reason,omitempty"`
	Paths   []string       `json:"paths,omitempty"`
	// Webhook is the one at fault. Where that is not sure, it is among Candidates.
	Webhook    string   `json:"webhook,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	Message    string   `json:"message,omitempty"`
	// ServerSaid is the server's refusal.
	ServerSaid string `json:"serverSaid,omitempty"`
}

// Coverage says how far an audit reached a webhook.
type Coverage string

// The kinds of coverage.
const (
	Exercised       Coverage = "exercised"
	PartlyExercised Coverage = "partly-exercised" // it was called, but not for all that it matches, which rules out a pass
	NotExercised    Coverage = "not-exercised"    // it matches the fixtures, which rules out a pass
	NotSelected     Coverage = "not-selected"     // its selectors leave the fixtures out
)

// A Webhook is one entry of a webhook configuration.
type Webhook struct {
	Name          string   `json:"name"`
	Configuration string   `json:"configuration"`
	Mutating      bool     `json:"mutating"`
	Coverage      Coverage `json:"coverage"`
	Why           string   `json:"why,omitempty"`
}

func (r *Report) count(outcome result.Outcome) (n int) {
	for _, one := range r.Results {
		if one.Outcome == outcome {
			n++
		}
	}
	return n
}

func (r *Report) verdict() result.Outcome {
	missed := slices.ContainsFunc(r.Webhooks, func(w Webhook) bool { return w.Coverage == NotExercised || w.Coverage == PartlyExercised })
	switch {
	case r.count(result.Fail) > 0:
		return result.Fail
	case missed || len(r.Doubts) > 0 || r.count(result.Inconclusive) > 0 || r.count(result.Pass) == 0:
		return result.Inconclusive
	}
	return result.Pass
}
