package audit

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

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
	// AddedLabels are what the fixture was given for a webhook's selector, if the result needed that.
	AddedLabels map[string]string `json:"addedLabels,omitempty"`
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

// merge takes in what was found with labels added: the webhooks that they select, and the findings that are new.
func (r *Report) merge(labelled *Report, added labels.Set) {
	// Both have the same webhooks, in the same order.
	for i, w := range labelled.Webhooks {
		if r.Webhooks[i].Coverage == NotSelected && w.Coverage != NotSelected {
			w.Why = "with the label " + added.String() + ", " + w.Why
			r.Webhooks[i] = w
		}
	}
	for _, found := range labelled.Results {
		found.AddedLabels = added
		r.addIfNew(found)
	}
	for _, doubt := range labelled.Doubts {
		if !slices.Contains(r.Doubts, doubt) {
			r.Doubts = append(r.Doubts, doubt)
		}
	}
}

// addIfNew puts a finding in the place of a pass, or beside the other findings of its check and kind.
func (r *Report) addIfNew(found Result) {
	isFinding := func(one Result) bool { return one.Outcome != result.Pass && one.Outcome != result.NotApplicable }
	place := -1
	for i, known := range r.Results {
		if known.Check != found.Check || known.Kind != found.Kind {
			continue
		}
		if known.Outcome == found.Outcome && known.Webhook == found.Webhook {
			return
		}
		place = i
	}
	switch {
	case place < 0:
		r.Results = append(r.Results, found)
	case !isFinding(found):
	case isFinding(r.Results[place]):
		r.Results = slices.Insert(r.Results, place+1, found)
	default:
		r.Results[place] = found
	}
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
