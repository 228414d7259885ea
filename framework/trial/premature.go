package trial

import (
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
)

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
