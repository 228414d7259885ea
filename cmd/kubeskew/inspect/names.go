package inspect

import (
	"cmp"
	"slices"
	"strings"
)

// commonFields are the new ones that teams use most, by the ends of their paths. They are named first.
var commonFields = []commonField{
	{".initContainers[*].restartPolicy", "native sidecars"},
	{".preStop.sleep", "preStop.sleep"},
	{"Probe.grpc", "gRPC probes"},
	{".appArmorProfile", "appArmorProfile"},
}

type commonField struct{ suffix, name string }

// commonness is the field's place in commonFields. All others come after those.
func (f Field) commonness() int {
	if at := slices.IndexFunc(commonFields, func(common commonField) bool { return strings.HasSuffix(f.Path, common.suffix) }); at >= 0 {
		return at
	}
	return len(commonFields)
}

// name is what people call the field.
func (f Field) name() string {
	if at := f.commonness(); at < len(commonFields) {
		return commonFields[at].name
	}
	return f.withParent()
}

func (f CRDField) name() string {
	if f.Value != "" {
		return f.withParent() + "=" + f.Value
	}
	return f.Field.name()
}

func (f Field) withParent() string {
	steps := strings.Split(strings.ReplaceAll(f.Path, "[*]", ""), ".")
	name, parent := steps[len(steps)-1], steps[max(len(steps)-2, 0)]
	switch {
	case parent == "spec" && len(steps) <= 3:
		parent = cmp.Or(f.Kind, "pod")
	case strings.HasSuffix(f.Path, "jobTemplate.spec."+name):
		parent = "Job"
	case parent == "spec":
		parent = "volumeClaimTemplate"
	case strings.HasSuffix(parent, "IgnoredDuringExecution"):
		parent = "podAffinityTerm"
	}
	return parent + "." + name
}

func fieldNames[F interface{ name() string }](fields []F) (names []string) {
	for _, field := range fields {
		names = append(names, field.name())
	}
	return distinct(names)
}
