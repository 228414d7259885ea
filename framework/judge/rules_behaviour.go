package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func exited(q *inquiry) *Finding {
	if q.crash != nil {
		return q.explainConduct(result.Crashed, ofComplaint(q.crash.Log), q.crash.Cause+"\n"+q.crash.Log, nil, source{})
	}
	// After two crashes at start, the driver deletes the existing fixtures. If the tool then works, they were the cause.
	if len(q.falseStarts) < 2 || !q.Acted() {
		return nil
	}
	crash := q.falseStarts[1]
	message := "the tool exits as it starts if objects with new fields are there already: " + crash.Cause + "\n" + crash.Log
	found := q.explainConduct(result.Crashed, ofComplaint(crash.Log), message, nil, source{})
	found.Situation = result.Existing
	return found
}

// A use is how a tool fared with one version of a resource.
type use struct {
	first         *record.Request
	asked         int
	served, wrote bool
}

func (e *Evidence) countUse(request *record.Request) {
	u := e.uses[request.Resource]
	if u == nil {
		u = &use{first: request}
		e.uses[request.Resource] = u
	}
	u.asked, u.served, u.wrote = u.asked+1, u.served || request.Succeeded(), u.wrote || isWrite(request)
}

// copesWithout says that each process of the tool asked for a resource once at most, and did its job without it.
func (e *Evidence) copesWithout(resource schema.GroupVersionResource) bool {
	u := e.uses[resource]
	return !u.wrote && u.asked <= max(len(e.starts), e.runs) && e.Acted() && e.crash == nil
}

func usesRemovedAPI(q *inquiry) *Finding {
	resources := slices.SortedFunc(maps.Keys(q.uses), func(a, b schema.GroupVersionResource) int { return strings.Compare(a.String(), b.String()) })
	var gone, going []schema.GroupVersionResource
	for _, resource := range resources {
		fallsBack := func(other schema.GroupVersionResource) bool {
			return q.uses[other].served && other.Resource == resource.Resource
		}
		switch removal, removed := catalogue.RemovedAPI(resource); {
		case !removed:
		case removal.Minor > q.job.Version.Minor || q.uses[resource].served:
			going = append(going, resource)
		case slices.ContainsFunc(resources, fallsBack):
		case q.copesWithout(resource):
			going = append(going, resource)
		default:
			gone = append(gone, resource)
		}
	}
	outcome := result.Fail
	if len(gone) == 0 {
		gone, outcome = going, result.Warn
	}
	if len(gone) == 0 {
		return nil
	}
	removal, _ := catalogue.RemovedAPI(gone[0])
	message := fmt.Sprintf("the tool asks for %s of %s, which Kubernetes 1.%d removes", gone[0].Resource, gone[0].GroupVersion(), removal.Minor)
	found := q.explainConduct(result.Removed, removedAPI, message, nil, source{})
	found.Outcome, found.Diagnosis.Request, found.Diagnosis.Remedy = outcome, q.uses[gone[0]].first.Summary(), "It has no replacement."
	if removal.Replacement != "" {
		found.Diagnosis.Remedy = "Use " + removal.Replacement + "."
	}
	// A baseline file matches on paths. List each API, so that accepting one does not accept another.
	for _, resource := range gone {
		found.Paths = append(found.Paths, resource.GroupVersion().String()+"/"+resource.Resource)
	}
	slices.Sort(found.Paths)
	return found
}

// A premature is a field that the tool wrote and that, by the catalogue, this server does not have.
type premature struct {
	damage
	field catalogue.Field
	kind  string
	// stored proves the catalogue wrong: an existing cluster may have any gates turned on.
	stored bool
	// refusal is the server's answer; without one, it silently dropped the field.
	refusal *refusal
}

// writesTooNewField looks in every refused write, and in the tool's writes to the controls.
func writesTooNewField(q *inquiry) *Finding {
	var refused, dropped []premature
	for _, f := range q.fixtures {
		if r := f.judge().refusal; r != nil && !r.blameless {
			a := attempt{source: r.source, wanted: f.intent(r)}
			if a.wanted != nil && !r.in(inOutput) {
				a.stored = r.history.latest()
			}
			refused = append(refused, f.prematures(a, r)...)
		}
		if f.isControl() && !f.isExtra() {
			for _, a := range f.attempts() {
				dropped = append(dropped, f.prematures(a, nil)...)
			}
		}
	}
	all := neverStored(append(refused, dropped...))
	if len(all) == 0 {
		return nil
	}
	first := all[0]
	reason, message := result.Dropped, "the tool sets a field that this server lacks, and the server silently drops it"
	if first.refusal != nil {
		reason, message = result.Rejected, first.refusal.message
	}
	if first.field.Since != 0 {
		message += fmt.Sprintf("\nServers have the field by default from 1.%d.", first.field.Since)
	}
	found := q.explainConduct(reason, newFieldOldServer, message, []damage{first.damage}, first.source)
	for _, other := range all {
		if path := other.Path.String(); other.kind == first.kind && !slices.Contains(found.Paths, path) {
			found.Paths = append(found.Paths, path)
		}
	}
	return found
}

// neverStored leaves out every field that the server kept in some object of the same kind.
func neverStored(all []premature) []premature {
	type key struct{ kind, path string }
	kept := map[key]bool{}
	for _, p := range all {
		if p.stored {
			kept[key{p.kind, p.field.Path}] = true
		}
	}
	return slices.DeleteFunc(all, func(p premature) bool { return kept[key{p.kind, p.field.Path}] })
}

// prematures lists the fields in a write that this server should lack.
// It searches the whole object, since a child has more than it takes from the fixture.
func (f *fixture) prematures(a attempt, r *refusal) (all []premature) {
	kind := a.history.kind
	if a.wanted == nil || a.in(inResource) || kind.Name == "" || f.isOwn() {
		return nil
	}
	stored := fieldpath.Finder{Object: a.stored}
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: a.wanted}, kind.ListKeys) {
		for depth := 1; depth <= len(leaf.Path) && !isZero(leaf.Value); depth++ {
			path := leaf.Path[:depth]
			field, known := catalogue.FieldAt(kind.CatalogueKey(path))
			if !known || f.evidence.serverHas(field) {
				continue
			}
			added := diff.Change{Type: diff.Added, Path: path, After: fieldpath.Get(a.wanted, path)}
			all = append(all, premature{damage{Change: added, source: a.source}, field, kind.Name, stored.Get(path) != nil, r})
			break
		}
	}
	return all
}
