package judge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
	. "github.com/onsi/gomega"
)

func TestDump(t *testing.T) {
	g := NewWithT(t)
	releases, _ := filepath.Glob("testdata/corpus/*/release.yaml")
	for _, file := range releases {
		dir := filepath.Dir(file)
		old := readYAML[release](g, file)
		rs := replayRun(g, dir, old)
		var vs []string
		for _, s := range old.Servers {
			vs = append(vs, s.K8s)
		}
		r := rt.Report(rt.Small(vs...))
		r.Tool.Name, r.Tool.Library, r.Checks, r.Profile.Kinds = filepath.Base(dir), old.Library, nil, nil
		i := 0
		seen := map[string]bool{}
		for _, group := range old.Results {
			for check := range strings.FieldsSeq(group.Checks) {
				rs[i].Kind, rs[i].Case, rs[i].Backend, rs[i].Gates = group.Of.Kind, group.Of.Case, "apiserver", "all"
				i++
				if !seen[check] {
					seen[check] = true
					c := result.Check{ID: check, Instances: 1}
					if fc, ok := fixtures.CheckNamed(check); ok {
						c.Headline = fc.Headline
						for _, f := range fc.Fields {
							c.Fields = append(c.Fields, f.String())
						}
					}
					r.Checks = append(r.Checks, c)
				}
			}
		}
		r.Results = rs
		r.Finish()
		os.MkdirAll("/tmp/term/corpus", 0o755)
		f, _ := os.Create("/tmp/term/corpus/" + filepath.Base(dir) + ".json")
		r.Encode(f)
		f.Close()
	}
}
