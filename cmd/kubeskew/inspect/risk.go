package inspect

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/buildinfo"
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
	// Exposed are the workloads of UsedBy that the tool can reach, or may be able to.
	Exposed []string `json:"exposed,omitempty"`
	// OutOfReach says that the tool's access covers no kind that has the field.
	OutOfReach bool `json:"outOfReach,omitempty"`
	// AlreadyStored says that the version before the upgrade stores it too, with no feature gate.
	AlreadyStored bool `json:"alreadyStored,omitempty"`

	users []workload
}

func (f Field) isIn(kind fixtures.Kind) bool {
	return f.Kind == kind.Name || f.Kind == "" && kind.HasPod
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

// risks holds the fields of the specs of one Kubernetes version that some library lacks.
type risks []Field

func newRisks(from, minor int, team []workload) risks {
	var fields risks
	index := indexByFieldName(team)
	for _, entry := range catalogue.Fields() {
		if entry.Value != "" || entry.Libraries == (catalogue.Libraries{}) || !entry.ExistsOn(minor) {
			continue
		}
		// Nobody sets a status in a workload, not even that of a claim template.
		if entry.InStatus() || strings.Contains(entry.Path, ".status.") || entry.Kind != "" && !isSearched(entry.Kind) {
			continue
		}
		entry.Storage = effectiveStorage(entry)
		field := fieldOn(minor, entry)
		if unionMember.MatchString(entry.Path) {
			field.Effect = Refused
		}
		field.AlreadyStored = from != 0 && entry.ExistsOn(from) && entry.StoredOn(from, false)
		field.users = index.usersOf(field)
		field.UsedBy = namesOf(field.users)
		fields = append(fields, field)
	}
	return fields
}

var inClaimTemplate = regexp.MustCompile(`\.volumeClaimTemplates?(\[\*\])?\.(spec\..*)`)

// effectiveStorage gives a claim template's field the gate that it has in a claim. The server stores it
// in the template all the same, but there it does nothing until the gate is on.
func effectiveStorage(entry catalogue.Field) catalogue.Storage {
	if match := inClaimTemplate.FindStringSubmatch(entry.Path); match != nil {
		if inClaim, found := catalogue.FieldAt("PersistentVolumeClaim", match[2]); found && inClaim.GatedSince != 0 {
			return inClaim.Storage
		}
	}
	return entry.Storage
}

// unknownTo lists the fields that a minor of k8s.io/api lacks, and which of them a tool can meet.
func (r risks) unknownTo(library int, may access.Access) (unknown []Field) {
	for _, field := range r {
		if field.KnownTo(library) {
			continue
		}
		field.Exposed = namesOf(slices.DeleteFunc(slices.Clone(field.users), func(w workload) bool { return !w.exposes(field, may) }))
		field.OutOfReach = len(field.Exposed) == 0 && may.On(field.isIn).Class() == access.None
		unknown = append(unknown, field)
	}
	return unknown
}

// enoughFor is the first k8s.io/api that has all the fields within reach, less those that libraries have dropped again.
func enoughFor(fields []Field) (library string) {
	for _, field := range fields {
		if !field.OutOfReach && field.LastLibrary == "" && semver.Compare(field.Library, library) > 0 {
			library = field.Library
		}
	}
	return library
}

// topmostOf leaves out the fields beneath others, and puts the worst first.
func topmostOf(unknown []Field) []Field {
	topmost := slices.DeleteFunc(slices.Clone(unknown), func(field Field) bool {
		return slices.ContainsFunc(unknown, func(above Field) bool {
			rest, beneath := strings.CutPrefix(field.Path, above.Path)
			return beneath && above.Kind == field.Kind && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "["))
		})
	})
	slices.SortStableFunc(topmost, worseField)
	return topmost
}

// assess completes the row of a program.
func (r risks) assess(p program) Tool {
	tool := r.library(p)
	if tool.Status == AtRisk {
		tool.Access = tool.Access.On(func(kind fixtures.Kind) bool {
			return slices.ContainsFunc(tool.Fields, func(field Field) bool { return field.isIn(kind) })
		})
	}
	tool.Class = tool.Access.Class()
	tool.NextStep = tool.nextStep()
	return tool
}

func (r risks) library(p program) Tool {
	tool, build := p.Tool, p.build
	if tool.Status != "" {
		return tool
	}
	tool.Module, tool.Version = build.Module, build.Version
	tool.API, tool.APIReplacement, tool.ControllerRuntime = build.API, build.APIReplacement, build.ControllerRuntime
	library, known := buildinfo.APIMinor(build.API)
	switch {
	case known:
		unknown := r.unknownTo(library, tool.Access)
		tool.Status, tool.Fields, tool.EnoughAPI = Current, topmostOf(unknown), enoughFor(unknown)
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
