package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A deployment is one successful run of a deployer (not an apps/v1 Deployment). at is where in the recording it ended.
type deployment struct {
	*record.Step
	at int
}

// isDeployed says that the tool made the object, and that it was there after each run.
func (f *fixture) isDeployed() bool {
	return len(f.deployments) > 0 && len(f.self.answered) > 0 && !slices.ContainsFunc(f.deployments, func(d deployment) bool { return d.Stored == nil })
}

// judgeDeployments compares the object after each run with what the server would store from that run's manifest.
func (f *fixture) judgeDeployments(j *judgement) {
	earlier := &fieldpath.Finder{}
	for _, d := range f.deployments {
		if d.Stored == nil || f.baseline == nil {
			return
		}
		version, from := *f, source{history: f.self}
		version.manifest, version.baseline, version.edits = &fieldpath.Finder{Object: d.Manifest.Object()}, &fieldpath.Finder{Object: d.Wanted.Object()}, f.edits[:min(1, len(f.edits))]
		for _, w := range f.writes {
			if w.at >= d.Began && w.at < d.at && w.Succeeded() {
				from.write = w
			}
		}
		var rest []change
		for _, c := range version.compare(f.self, d.Stored.Object(), d.at) {
			was := earlier.Get(c.Path)
			if was == nil || c.owned || f.declines(c.Path) || !diff.Equal(was, c.After) || diff.Equal(was, version.manifest.Get(c.Path)) {
				if rest = append(rest, c); c.owned && c.Type != diff.Added {
					j.excused.Add(c.Path, true)
				}
				continue
			}
			for _, check := range f.checksAt(c.Path) {
				j.damage.add(check, damage{Change: c.Change, source: from, situation: f.situationAt(d.at), undone: true})
			}
		}
		version.harm(f.self, rest, func(check string, _ change, one damage) {
			one.source = from
			j.damage.add(check, one)
		})
		earlier = version.manifest
	}
}

// editedChecks lists the checks whose values the first upgrade changed, if the deployer failed at that upgrade.
func (f *fixture) editedChecks() map[string]bool {
	checks := map[string]bool{}
	if len(f.deployments) != 1 {
		return checks
	}
	for _, e := range f.edits {
		for _, part := range f.partsAt(e.Path) {
			checks[part.Check] = true
		}
	}
	return checks
}
