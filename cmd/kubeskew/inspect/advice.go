package inspect

import (
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
)

// needsWork says that the tool belongs on the list of those to deal with.
func (t Tool) needsWork() bool {
	return t.Status != Current && t.Status != NoLibrary && t.Class != access.None
}

func (t Tool) nextStep() string {
	test := "test it with kubeskew init and kubeskew run"
	if t.Class == access.Admission {
		test = "test it with kubeskew audit on a cluster of the new version"
	}
	upgrade := ""
	if t.EnoughAPI != "" {
		upgrade = "move to a release built on k8s.io/api " + t.EnoughAPI + " or later, or "
	}
	switch {
	case !t.needsWork():
		return "nothing"
	case t.Status == Unreadable:
		return "inspect it again once you can pull its image, or add an archive from docker save to the command"
	case t.Class == access.Unknown && t.Status == AtRisk:
		return "inspect it with all its rendered manifests, or with --kubeconfig; if it writes workloads, " + upgrade + test
	case t.Class == access.Patch:
		return "a patch of its own fields is safe, but one that replaces a list is not: " + upgrade + test
	}
	return upgrade + test
}
