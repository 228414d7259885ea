package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/tool/buildinfo"
)

// Effect is what comes of writing an object back without a field.
type Effect string

// The effects, worst first.
const (
	Refused Effect = "refused" // the server refuses the update
	Lost    Effect = "lost"    // the field is gone, silently
)

// unionMember matches the members of the unions that the server does not let be
// empty. A volume's source is not among them: an empty one becomes an emptyDir.
var unionMember = regexp.MustCompile(
	`\.((preStop|postStart)\.\w+|\w+Probe\.grpc|valueFrom\.\w+|resourceClaims\[\*\]\.(source|resourceClaim\w*Name))$`)

// A Field is one that a tool cannot know, together with all beneath it.
type Field struct {
	// Kind is empty for the fields of the pod, whose Path starts with "pod.".
	Kind   string `json:"kind,omitempty"`
	Path   string `json:"path"`
	Effect Effect `json:"effect"`
	// Libraries are those that do know it.
	catalogue.Libraries
	// NeedsGate says that this version stores it only with a feature gate turned on.
	NeedsGate bool `json:"needsGate,omitempty"`
	// Unmeasured says that only a library has it, so its Effect is a guess, and so is whether it needs a gate.
	Unmeasured bool `json:"unmeasured,omitempty"`
	// UsedBy lists the team's workloads that set it.
	UsedBy []string `json:"usedBy,omitempty"`
}

// fieldOn gives what a minor makes of an entry of the catalogue.
func fieldOn(minor int, entry catalogue.Field) Field {
	return Field{
		Kind: entry.Kind, Path: entry.Path, Effect: Lost, Libraries: entry.Libraries,
		NeedsGate: !entry.StoredOn(minor, false), Unmeasured: entry.Unmeasured,
	}
}

// condition says, in a heading, what it takes for a server to store the field. It is empty if nothing.
func (f Field) condition() string {
	switch {
	case f.Unmeasured:
		return ", if the server stores it (not measured)"
	case f.NeedsGate:
		return ", if its gate is on"
	default:
		return ""
	}
}

// rank is lowest for the worst: what is in use, then what can be, and in each refusal before loss.
func (f Field) rank() int {
	rank := 0
	if f.Effect == Lost {
		rank++
	}
	if len(f.UsedBy) == 0 {
		rank += 2
		if f.condition() != "" {
			rank += 2
		}
	}
	return rank
}

// risks holds the fields of the specs of one Kubernetes version that some library lacks.
type risks []Field

func newRisks(minor int, team []workload) risks {
	var fields risks
	for _, entry := range catalogue.Fields() {
		if entry.Value != "" || entry.Libraries == (catalogue.Libraries{}) || !entry.ExistsOn(minor) {
			continue
		}
		// Nobody sets a status in a workload, not even that of a claim template.
		if entry.InStatus() || strings.Contains(entry.Path, ".status.") || entry.Kind != "" && !isSearched(entry.Kind) {
			continue
		}
		field := fieldOn(minor, entry)
		if unionMember.MatchString(entry.Path) {
			field.Effect = Refused
		}
		field.UsedBy = usersOf(field, team)
		fields = append(fields, field)
	}
	return fields
}

// unknownTo lists the topmost fields that a minor of k8s.io/api lacks, worst first.
func (r risks) unknownTo(library int) []Field {
	var unknown []Field
	for _, field := range r {
		if !field.KnownTo(library) {
			unknown = append(unknown, field)
		}
	}
	topmost := slices.DeleteFunc(slices.Clone(unknown), func(field Field) bool {
		return slices.ContainsFunc(unknown, func(above Field) bool {
			rest, beneath := strings.CutPrefix(field.Path, above.Path)
			return beneath && above.Kind == field.Kind && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "["))
		})
	})
	slices.SortStableFunc(topmost, func(a, b Field) int { return cmp.Compare(a.rank(), b.rank()) })
	return topmost
}

// assess completes the row of a program.
func (r risks) assess(p program) Tool {
	tool, build := p.Tool, p.build
	if tool.Status != "" {
		return tool
	}
	tool.Module, tool.Version = build.Module, build.Version
	tool.API, tool.APIReplacement, tool.ControllerRuntime = build.API, build.APIReplacement, build.ControllerRuntime
	library, known := buildinfo.APIMinor(build.API)
	switch {
	case known:
		tool.Status, tool.Fields = Current, r.unknownTo(library)
		if len(tool.Fields) > 0 {
			tool.Status = AtRisk
		}
	case build.API != "":
		tool.Status, tool.Why = CannotTell, "k8s.io/api "+build.API+" is no release of Kubernetes"
	case build.UsesAPI():
		tool.Status, tool.Why = CannotTell, "k8s.io/api is replaced by "+build.APIReplacement
	case !build.Complete || build.ControllerRuntime != "":
		tool.Status, tool.Why = CannotTell, "it does not list all the modules that it uses"
	default:
		tool.Status = NoLibrary
	}
	return tool
}
