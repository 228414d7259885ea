package profile

import (
	"slices"
	"strings"
)

// builtIns are the variables that kubeskew gives values.
var builtIns = []string{"attempt", "case", "certDir", "fixture", "input", "k8s", "kind", "kubeconfig", "namespace", "pod", "port", "workDir"}

func isBuiltIn(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	return slices.Contains(builtIns, root)
}
