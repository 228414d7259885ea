package manifest_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/manifest"
)

func TestLinkedFoldersAreReadOnce(t *testing.T) {
	g := NewWithT(t)
	pod := func(name string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: {containers: [{image: app}]}}"
	}
	top := folder(t, map[string]string{"repo/own/a.yaml": pod("own"), "shared/b.yaml": pod("shared"), "beside.yaml": pod("beside")})
	repo := filepath.Join(top, "repo")
	for link, target := range map[string]string{
		"linked": "../shared", "twice": "../shared", "alias": "own", "own/loop": "..", "around": "..", "broken": "../gone",
	} {
		g.Expect(os.Symlink(target, filepath.Join(repo, link))).To(Succeed())
	}

	survey, err := manifest.Fixtures(repo)
	g.Expect(err).NotTo(HaveOccurred())
	in := func(name string) OmegaMatcher { return HaveField("File", filepath.Join(repo, name)) }
	g.Expect(survey.Objects).To(ConsistOf(in("linked/b.yaml"), in("own/a.yaml")))
	g.Expect(survey.Skipped).To(And(ConsistOf(in("around"), in("broken")), HaveEach(HaveField("MayGrant", true))))

	objects, err := manifest.Read(repo)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(names(objects)).To(Equal("Pod/own Pod/shared"))
}
