package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/suites/spec"
)

// The proxy plants this field in what the tool reads, and looks for it in what the tool writes. Its loss is only a warning.
var _ = Describe("A field that no Kubernetes version has yet", func() {
	if !spec.Plan().Profile.CanBeShownFutureFields() {
		return
	}
	survives := func() {
		writes := spec.Writes()
		Expect(writes).To(spec.Preserve(plant.Name))
		Expect(writes).To(spec.DoNoHarm())
	}
	for _, family := range spec.Families() {
		if spec.Plan().Kind(family.Kind).HasPod {
			It(spec.Title(family, "An unknown field at the top of the pod spec would survive"), spec.Labels(judge.FuturePodSpec, family), survives)
			It(spec.Title(family, "An unknown field inside a container would survive"), spec.Labels(judge.FutureListItems, family), survives)
		} else {
			It(spec.Title(family, "An unknown field at the top of the spec would survive"), spec.Labels(judge.FutureSpec, family), survives)
			It(spec.Title(family, "An unknown field inside a list item would survive"), spec.Labels(judge.FutureListItems, family), survives)
		}
		if spec.Plan().Profile.ReadsCluster() {
			It(spec.Title(family, "An unknown field in the status would survive"), spec.Labels(judge.FutureStatus, family), survives)
		}
	}
})
