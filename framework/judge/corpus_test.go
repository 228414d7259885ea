package judge_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// testdata/corpus/README.md describes the files.

var update = flag.Bool("update", false, "rewrite each differences.yaml in testdata/corpus")

// A release is what an earlier kubeskew made of some recordings, with the settings of its run.
type release struct {
	Library string `json:"library"`
	Strict  bool   `json:"strict"`
	Servers []struct {
		K8s          string   `json:"k8s"`
		Gates        string   `json:"gates"`
		FeatureGates []string `json:"featureGates"`
	} `json:"servers"`
	Results []resultGroup `json:"results"`
}

// A resultGroup has the checks of one family that got the same answer.
type resultGroup struct {
	Of familyOnServer `json:"of"`
	// Answer has the outcome, the reason, the situation and the mechanism.
	Answer string `json:"answer"`
	// Checks are separated by spaces.
	Checks string   `json:"checks"`
	Paths  []string `json:"paths,omitempty"`
}

type familyOnServer struct {
	K8s     string `json:"k8s"`
	Variant string `json:"variant,omitempty"`
	Kind    string `json:"kind,omitempty"`
	Case    string `json:"case,omitempty"`
}

func (f familyOnServer) family() plan.Family {
	return plan.FamilyOf(f.Variant, f.Kind, f.Case)
}

// differences are today's results, where they are not the release's.
type differences struct {
	// Because is the rule that explains them.
	Because string       `json:"because"`
	Results []difference `json:"results"`
}

type difference struct {
	resultGroup
	Was string `json:"was"`
}

func TestTheCorpusGetsTheResultsOfItsRelease(t *testing.T) {
	t.Parallel()
	releases, _ := filepath.Glob("testdata/corpus/*/release.yaml") // the pattern is well formed
	NewWithT(t).Expect(releases).NotTo(BeEmpty())
	for _, file := range releases {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			g, differencesFile := NewWithT(t), filepath.Join(dir, "differences.yaml")
			old, written := readYAML[release](g, file), readYAML[differences](g, differencesFile)
			found := differences{Because: written.Because, Results: differencesFrom(old, replayRun(g, dir, old))}
			if *update {
				found.save(g, differencesFile)
				written = found
			}
			g.Expect(toYAML(g, found)).To(MatchYAML(toYAML(g, written)), "if a rule has changed, run this test with -update")
			if len(found.Results) > 0 {
				g.Expect(written.Because).NotTo(BeEmpty(), "say in %s which rule explains it", differencesFile)
			}
		})
	}
}

// replayRun gives today's result for each check of the release, in the same order.
func replayRun(g Gomega, dir string, old release) (results []result.Result) {
	hearings := map[string]hearing{}
	for _, server := range old.Servers {
		recordings, err := record.LoadAll(filepath.Join(dir, server.K8s))
		g.Expect(err).NotTo(HaveOccurred())

		job := jobOf(g, filepath.Join(dir, "profile.yaml"), recordings[0].Header)
		job.Library, job.Strict = old.Library, old.Strict
		job.Version.Minor, job.Gates, job.Cluster.Gates = result.Minor(server.K8s), server.Gates, server.FeatureGates
		hearings[server.K8s] = hear(job, recordings...)
	}
	for _, group := range old.Results {
		for check := range strings.FieldsSeq(group.Checks) {
			now := hearings[group.Of.K8s].ask(check, group.Of.family()).Result
			now.Identity = result.Identity{Check: check, K8s: group.Of.K8s, Variant: group.Of.Variant}
			results = append(results, now)
		}
	}
	judge.AcrossVersions(results)
	return results
}

func jobOf(g Gomega, profileFile string, header record.Header) *plan.Job {
	loaded, err := profile.Load(profileFile, nil)
	g.Expect(err).NotTo(HaveOccurred())
	loaded.Vars = header.Vars

	job := &plan.Job{}
	job.Profile, job.Installed, job.Cluster.HasControllers = loaded, header.Installed, header.HasControllers
	for _, object := range header.Own {
		g.Expect(job.AddOwn(&unstructured.Unstructured{Object: object.Object()})).To(Succeed())
	}
	return job
}

func differencesFrom(old release, results []result.Result) (all []difference) {
	for _, group := range old.Results {
		for check := range strings.FieldsSeq(group.Checks) {
			now := groupOf(group.Of, results[0])
			results = results[1:]
			if now.Answer == group.Answer && slices.Equal(now.Paths, group.Paths) {
				continue
			}
			at := slices.IndexFunc(all, func(d difference) bool {
				return d.Of == now.Of && d.Was == group.Answer && d.Answer == now.Answer && slices.Equal(d.Paths, now.Paths)
			})
			if at < 0 {
				all = append(all, difference{now, group.Answer})
			} else {
				all[at].Checks += " " + check
			}
		}
	}
	return all
}

func groupOf(of familyOnServer, r result.Result) resultGroup {
	words := strings.Fields(fmt.Sprintln(r.Outcome, r.Reason, r.Situation, r.Mechanism))
	paths := slices.Compact(slices.Sorted(slices.Values(r.Paths)))
	return resultGroup{Of: of, Answer: strings.Join(words, " "), Checks: r.Check, Paths: paths}
}

// save removes the file if there are no differences.
func (d differences) save(g Gomega, file string) {
	if len(d.Results) == 0 {
		g.Expect(os.RemoveAll(file)).To(Succeed())
		return
	}
	g.Expect(os.WriteFile(file, []byte(toYAML(g, d)), 0o644)).To(Succeed())
}

// readYAML takes a file that is not there as empty.
func readYAML[T any](g Gomega, file string) (content T) {
	text, err := os.ReadFile(file)
	if !os.IsNotExist(err) {
		g.Expect(err).NotTo(HaveOccurred())
	}
	g.Expect(yaml.UnmarshalStrict(text, &content)).To(Succeed(), file)
	return content
}

func toYAML(g Gomega, content any) string {
	text, err := yaml.Marshal(content)
	g.Expect(err).NotTo(HaveOccurred())
	return string(text)
}
