package result_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func merge(g Gomega, shards ...*result.Report) *result.Report {
	merged, _, err := result.Merge(shards)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	_, err = result.Decode("merged", []byte(encoded(merged)))
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return merged
}

func TestMergeGivesWhatOneRunWould(t *testing.T) {
	g := NewWithT(t)
	lost := rt.Damage(rt.Sleep, result.Lost)
	merged := merge(g, on130(lost), rt.Report(rt.Small("1.23"), lost), on130(lost))
	g.Expect(merged.Results).To(Equal(rt.Report(rt.Small("1.23", "1.30"), lost).Results))
	g.Expect(merged.Verdict).To(Equal(result.Fail))
}

func TestMergeRefusesAnotherSubject(t *testing.T) {
	other := rt.Digest("f")
	for _, c := range []struct {
		want   string
		change func(*result.Report)
	}{
		{"different tools", func(r *result.Report) { r.Tool.Name = "gadget" }},
		{"different tool builds", func(r *result.Report) { r.Tool.Artifacts[0].Digest = other }},
		{"different tool builds", func(r *result.Report) {
			r.Tool.Artifacts[0] = result.Artifact{Kind: "binary", Name: "b", Digest: other}
		}},
		{"different tool builds", func(r *result.Report) { r.Tool.Library = "v0.34.0" }},
		{"different profiles", func(r *result.Report) { r.Profile.Digest = other }},
		{"different catalogues", func(r *result.Report) { r.Suite.CatalogueDigest = other }},
		{"versions of kubeskew", func(r *result.Report) { r.Suite.Version = "v9" }},
		{"different rules", rt.OfFirstRelease},
		{"--strict", func(r *result.Report) { r.Options.Strict = true }},
		{"--checks", func(r *result.Report) { r.Options.Checks = "preserve.*" }},
		{"with different results", func(r *result.Report) { *r = *on130(rt.Damage(rt.Sleep, result.Lost)) }},
	} {
		shard := rt.Report(rt.Small("1.31"))
		c.change(shard)
		_, _, err := result.Merge([]*result.Report{on130(), shard})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
	}
}

func TestMergeJoinsABinaryAndItsImage(t *testing.T) {
	g := NewWithT(t)
	image := rt.FromImage(rt.Report(rt.Small("1.30")), rt.Digest("a"))
	merged := merge(g, image, on130())
	g.Expect(merged.Tool.Artifacts).To(HaveLen(2))
	g.Expect(merged.Tool.Library).To(Equal("v0.28.4"))
	g.Expect(merged.ArtifactsOn(&merged.Clusters[0])).To(ConsistOf(HaveField("Kind", "binary")))
	g.Expect(merged.ArtifactsOn(&merged.Clusters[1])).To(ConsistOf(HaveField("Kind", "image")))

	_, _, err := result.Merge([]*result.Report{on130(), image, rt.FromImage(rt.Report(rt.Small("1.31")), rt.Digest("b"))})
	g.Expect(err).To(MatchError(ContainSubstring("different tool builds")))
}

func TestMissingShardIsInconclusiveUntilItArrives(t *testing.T) {
	g := NewWithT(t)
	merged := merge(g, on130())
	merged.Expect([]string{"1.30.3"}, []string{"apiserver"})
	g.Expect(merged.Verdict).To(Equal(result.Pass))

	merged.Expect([]string{"1.30", "1.31"}, nil)
	g.Expect(merged.Verdict).To(Equal(result.Inconclusive))
	g.Expect(merged.Results).To(ContainElement(And(HaveField("K8s", "1.31"), HaveField("Reason", result.Missing))))
	g.Expect(merged.Conformance()[1].Level).To(Equal(result.Partial))

	g.Expect(merge(g, merged, rt.Report(rt.Small("1.32"))).Verdict).To(Equal(result.Inconclusive))
	whole := merge(g, merged, rt.Report(rt.Small("1.31")))
	g.Expect(whole.Verdict).To(Equal(result.Pass))
	whole.Expect(nil, []string{"apiserver", "kind"})
	g.Expect(whole.Clusters).To(HaveLen(4))
}

func TestMergeKeepsTheEvidenceOfOtherGatesApart(t *testing.T) {
	g := NewWithT(t)
	lost := rt.Damage(rt.Sleep, result.Lost)
	ungated := on130(lost, func(r *result.Result) { r.Gates = "default" })
	ungated.Clusters[0].Gates, ungated.Clusters[0].Error = "default", ""
	merged := merge(g, on130(lost), ungated)
	g.Expect(merged.Clusters[1].Dir).To(Equal("apiserver-1.30-gates-default"))
	for _, r := range merged.Results {
		if r.Damaged() && r.Gates == "default" {
			g.Expect(r.Diagnosis.Manifest).To(HavePrefix("apiserver-1.30-gates-default/evidence/"))
		}
	}
}

func TestMergeHidesNoShardsShortcut(t *testing.T) {
	g := NewWithT(t)
	hasty := rt.Report(rt.Small("1.31"))
	g.Expect(result.Worst(merge(g, on130(), hasty).Conformance())).To(Equal(result.Conformant))
	hasty.Options.Settle, hasty.Profile.OperationsLeftOut = "1ms", []string{"UPDATE"}
	g.Expect(merge(g, on130(), hasty).Conformance()[1].Why).To(ConsistOf(ContainSubstring("--settle was 1ms"), ContainSubstring("UPDATE")))
}

func TestMergeKeepsTheShortestWatchAndRefusesOtherKinds(t *testing.T) {
	g, other := NewWithT(t), rt.Report(rt.Small("1.31"))
	other.Options.Watch = "5s"
	g.Expect(merge(g, on130(), other).Conformance()[1].Why).To(ConsistOf(ContainSubstring("--watch was 5s")))
	other.Options.Kinds = []string{"Pod"}
	_, _, err := result.Merge([]*result.Report{on130(), other})
	g.Expect(err).To(MatchError(ContainSubstring("--kinds")))
}
