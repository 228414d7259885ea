package trial

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// loopRepeats is how often the same futile write must come to be a loop.
const loopRepeats = 5

// A Loop is a write that the server takes and does not keep, again and again.
type Loop struct {
	Request *record.Request
	Repeats int
	// Wanted is how the write differs from what stays stored.
	Wanted []diff.Change
}

// Loops lists the fixtures' write loops. A heartbeat is none, nor is a write that asks for what is there.
func (s *Session) Loops() (loops []Loop) {
	for _, sub := range s.tracker.all() {
		if loop := sub.longestLoop(); loop.Repeats >= loopRepeats {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (s *subject) futileRepeats() int { return s.longestLoop().Repeats }

func (s *subject) longestLoop() (longest Loop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.writes) < 2 {
		return longest
	}
	repeats := map[string]int{}
	for _, w := range s.writes {
		h := s.historyOf(w.child, w.name)
		if h == nil || w.Subresource != "" || w.Verb == "create" || !succeeded(&w.Request) {
			continue
		}
		stored := h.at(w.ResourceVersion)
		wanted, err := replay.Request(stored, &w.Request)
		if stored == nil || err != nil {
			continue
		}
		changes := slices.DeleteFunc(diff.Objects(stored, wanted, h.kind.ListKeys), func(c diff.Change) bool {
			return isEmpty(c.Before) && isEmpty(c.After) || len(c.Path) == 1 && c.Path[0].Name != "spec" // protobuf has no kind
		})
		if len(changes) == 0 {
			continue
		}
		// The same write on the same stored content: a retry that got somewhere is no repeat.
		signature := fingerprint(w.name, stored["spec"], fieldpath.Get(stored, fieldpath.Fields("metadata", "annotations")), changes)
		if repeats[signature]++; repeats[signature] > longest.Repeats {
			longest = Loop{Request: &w.Request, Repeats: repeats[signature], Wanted: changes}
		}
	}
	return longest
}

// at is the object at a resource version, if the history still has it.
func (h *history) at(version string) map[string]any {
	if i := slices.IndexFunc(h.revisions, func(rev *revision) bool { return rev.version == version }); i >= 0 {
		return h.revisions[i].object
	}
	return nil
}

// A Premature is a field that the tool wrote and this server does not have.
type Premature struct {
	Kind  string
	Path  fieldpath.Path
	Value any
	Field catalogue.Field
	Source
	// Refusal is the server's answer; without one, it silently dropped the field.
	Refusal *Refusal
}

// Prematures looks in the tool's writes to the plain fixtures, and in every refused write.
func (s *Session) Prematures() (all []Premature) {
	for _, sub := range s.tracker.all() {
		refusal := sub.judge().refusal
		if refusal != nil && !refusal.Blameless {
			all = append(all, sub.prematures(s.job, attempt{log: refusal.log, wanted: sub.intent(refusal), Source: refusal.Source}, refusal)...)
		}
		if len(sub.checks) == 0 {
			for _, attempt := range sub.attempts() {
				all = append(all, sub.prematures(s.job, attempt, nil)...)
			}
		}
	}
	return all
}

func (s *subject) prematures(job *plan.Job, a attempt, refusal *Refusal) (all []Premature) {
	if a.wanted == nil || a.log.stage == InResource {
		return nil
	}
	for _, c := range s.compare(a.log, a.wanted) {
		if c.Type != diff.Added || isZero(c.After) {
			continue
		}
		for depth := 1; depth <= len(c.Path); depth++ {
			path := c.Path[:depth]
			field, known := s.kind.Field(path)
			if !known || field.StoredOn(job.Version.Minor, job.Server().Gated) {
				continue
			}
			if _, stored := s.views(a.log, a.stored); refusal != nil || fieldpath.Get(stored, path) == nil {
				_, wanted := s.views(a.log, a.wanted)
				all = append(all, Premature{s.kind.Name, path, fieldpath.Get(wanted, path), field, a.Source, refusal})
			}
			break
		}
	}
	return all
}

func isZero(value any) bool {
	return isEmpty(value) || value == "" || value == false || value == int64(0)
}
