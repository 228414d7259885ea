package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// filtered is what a filter wrote for one fixture. Without a refusal, that is one document.
type filtered struct {
	documents []record.JSON
	refusal   *refusal
	// strictly is the server's answer under strict validation, if that was a refusal.
	strictly *metav1.Status
}

func (o *filtered) isWhole() bool { return o != nil && o.refusal == nil }

// unplanted is the document without its planted fields, fit to send to the server.
func (o *filtered) unplanted() map[string]any {
	object := o.documents[0].Object()
	plant.Strip(object)
	return object
}

// serial is the part of a fixture's name that tells it from all others.
var serial = regexp.MustCompile(`-\d{5}`)

func (e *Evidence) addOutput(output *record.Output) {
	failure := failureOf(output)
	if output.Together && output.Error != "" {
		e.streamRefusal = failure
		return
	}
	// A filter may add a prefix or a suffix to a name.
	type key struct{ kind, serial string }
	documents := map[key][]record.JSON{}
	for _, document := range output.Documents {
		for _, found := range serial.FindAllString(record.MetaOf(document).Name, -1) {
			at := key{fmt.Sprint(document.Object()["kind"]), found}
			documents[at] = append(documents[at], document)
		}
	}
	for _, name := range output.Fixtures {
		switch f := e.byName[name]; {
		case f == nil || f.output != nil: // a fixture goes through the filter once
		case output.Error == "":
			f.takeOutput(documents[key{f.Kind, serial.FindString(name)}])
		case failure != nil:
			f.output = &filtered{refusal: failure}
		case output.TimedOut:
			f.trouble = neverActed("the filter did not finish within %s", e.job.Timeout)
		default:
			f.trouble = inconclusive(result.Harness, "%s", output.Error)
		}
	}
}

// failureOf is the refusal in a run of a filter, if the filter itself failed.
func failureOf(output *record.Output) *refusal {
	r := &refusal{source: source{history: &history{stage: inOutput}}, reason: result.Blocked, message: output.Error}
	if output.Unparsable {
		r.reason = result.Unparsable
	} else if !output.Exited {
		return nil
	}
	return r
}

// takeOutput picks the fixture's own document: that with the shortest name. Any other is an addition, such as a canary.
func (f *fixture) takeOutput(documents []record.JSON) {
	f.output = &filtered{}
	var own record.Meta
	for _, document := range documents {
		switch meta := record.MetaOf(document); {
		case !strings.Contains(meta.Name, f.Name):
		case own.Name == "" || len(meta.Name) < len(own.Name):
			own, f.output.documents = meta, []record.JSON{document}
		case meta.Name == own.Name && meta.Namespace == own.Namespace:
			f.output.documents = append(f.output.documents, document)
		}
	}
	switch count, from := len(f.output.documents), (source{history: f.self}); {
	case count == 0:
		f.output.refusal = &refusal{source: from, reason: result.Dropped, message: "the filter's output lacks the document"}
	case count > 1:
		f.output.refusal = &refusal{source: from, reason: result.Duplicated, message: fmt.Sprintf("the filter's output has the document %d times", count)}
	}
}

// Additions lists the documents of a filter's output that are none of its fixtures.
func (e *Evidence) Additions(output *record.Output) []record.JSON {
	own := map[string]bool{}
	for _, name := range output.Fixtures {
		if f := e.byName[name]; f != nil && f.output != nil {
			for _, document := range f.output.documents {
				own[document.String()] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(output.Documents), func(document record.JSON) bool { return own[document.String()] })
}
