package report

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// separateFaults is the number of checks that onTwoBackEnds fails with a finding each.
const separateFaults = 32

// longRequest has the place of the sleep hook far down, after text that would be markup.
func longRequest(kind string) string {
	spec := fmt.Sprintf(`{"containers": [{"name": "app", "args": [%s"<img src=x>"], "lifecycle": {"preStop": {}}}]}`,
		strings.Repeat(`"--flag",`, 140))
	if kind != "Pod" {
		spec = `{"template": {"spec": ` + spec + `}}`
	}
	return indented(`{"kind": "` + kind + `", "spec": ` + spec + `}`)
}

// withRequests gives damage to the sleep hook its real path, and all damage a request.
func withRequests(r *result.Result) {
	if r.Diagnosis == nil {
		return
	}
	r.Diagnosis.RequestFile = "apiserver-" + r.K8s + "/evidence/request-" + r.Kind + ".json"
	if r.Check == rt.Sleep {
		r.Paths[0] = strings.Replace(r.Paths[0], "prestop-sleep", "containers[name=app].lifecycle.preStop.sleep", 1)
		r.Diagnosis.Diff = []string{"- " + r.Paths[0] + `: {"seconds":20}`}
	}
}

// withFolder saves the files that a report names. The tool's log is empty on 1.31.
func withFolder(t *testing.T, r *result.Report) *result.Report {
	r.Folder = t.TempDir()
	files := map[string]string{r.Profile.File: "name: widget"}
	for _, cluster := range r.Clusters {
		files[cluster.Dir+"/kube-apiserver.log"] = "serving"
		files[cluster.Dir+"/tool.log"] = "widget is ready"
	}
	files["apiserver-1.31/tool.log"] = ""
	for i := range r.Results {
		one := &r.Results[i]
		if one.Diagnosis == nil {
			continue
		}
		files[one.Diagnosis.Manifest] = "# For " + one.K8s + "\nname: kubeskew-repro"
		if files[one.Diagnosis.RequestFile] == "" {
			files[one.Diagnosis.RequestFile] = longRequest(one.Kind)
		}
	}
	g := NewWithT(t)
	for name, text := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(r.Folder, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(r.Folder, name), []byte(text), 0o600)).To(Succeed())
	}
	return r
}

// onTwoBackEnds has twelve versions on each, a baseline with one entry fixed and one not, and many new findings.
// The first is about the sleep hook and ten other fields.
func onTwoBackEnds(t *testing.T) *result.Report {
	shape := rt.Full()
	shape.Kinds, shape.Cases = []string{"Deployment", "Pod"}, []string{""}
	mechanisms := map[string]string{rt.Field(0): "list-replace", rt.Field(1): "misplaced"}
	old := rt.Damage(rt.Field(0), result.Lost)
	today := []func(*result.Result){
		old, rt.Damage(rt.Sleep, result.Rejected), rt.Damage("preserve.field-01", result.Lost),
		rt.Damage(rt.Future, result.Lost), rt.Set(rt.Future, "", result.Warn, result.Lost),
		rt.Set(rt.Field(2), "Pod", result.Inconclusive, result.NeverActed),
	}
	for n := 100; n < 100+separateFaults; n++ {
		today = append(today, rt.Damage(rt.Field(n), result.Changed))
		mechanisms[rt.Field(n)] = fmt.Sprint("fault-", n)
	}
	withMechanism := func(r *result.Result) {
		if mechanism := mechanisms[r.Check]; mechanism != "" && r.Damaged() {
			r.Mechanism = mechanism
		}
	}
	onBoth := func(edits ...func(*result.Result)) *result.Report {
		edits = append(edits, withMechanism, withRequests)
		shards := []*result.Report{rt.Report(shape, edits...), rt.FromImage(rt.Report(shape, edits...), rt.Digest("6"))}
		merged, _, err := result.Merge(shards)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return merged
	}
	r := under(t, "baseline", onBoth(old, rt.Damage(rt.Field(1), result.Lost)), onBoth(today...))
	r.Profile.KindsLeftOut, r.Profile.Owns = []string{"CronJob"}, []string{"metadata.labels"}
	return withFolder(t, r)
}

func sleepIsRefused(t *testing.T) *result.Report {
	return withFolder(t, rt.Report(rt.Small("1.30", "1.31"), rt.Damage(rt.Sleep, result.Rejected), withRequests))
}

func detailsIn(t *testing.T, page string) (d details) {
	_, text, _ := strings.Cut(page, `id="details">`)
	NewWithT(t).Expect(json.NewDecoder(strings.NewReader(text)).Decode(&d)).To(Succeed())
	return d
}

var (
	hrefAttribute = regexp.MustCompile(`href="([^"]*)"`)
	idAttribute   = regexp.MustCompile(` id="([^"]*)"`)
)

// expectNoDeadLink follows the links of a page that lies in dir, those of its cells too. It returns the files' names.
func expectNoDeadLink(t *testing.T, page, dir string) (files []string) {
	t.Helper()
	g := NewWithT(t)
	var addresses, ids set[string]
	for _, match := range hrefAttribute.FindAllStringSubmatch(page, -1) {
		addresses.add(html.UnescapeString(match[1]))
	}
	for _, link := range detailsIn(t, page).Links {
		addresses.add(link.Address)
	}
	for _, match := range idAttribute.FindAllStringSubmatch(page, -1) {
		ids.add(match[1])
	}
	for _, text := range addresses.items {
		address, err := url.Parse(text)
		g.Expect(err).NotTo(HaveOccurred())
		cell, _ := url.ParseQuery(address.Fragment)
		switch {
		case address.Path != "":
			g.Expect(filepath.Join(dir, address.Path)).To(BeARegularFile())
			files = append(files, filepath.Base(address.Path))
		case cell.Has("check"):
			hasRow := strings.Contains(page, `<th scope="row"><code>`+cell.Get("check")+"</code>")
			hasColumn := strings.Contains(page, `data-cluster="`+cell.Get("on")+`"`)
			g.Expect(hasRow && hasColumn).To(BeTrue(), text)
		default:
			g.Expect(ids.has[address.Fragment]).To(BeTrue(), text)
		}
	}
	return files
}

func TestEveryCellWithDamageLeadsToItsFindingAndItsFiles(t *testing.T) {
	g, r := NewWithT(t), onTwoBackEnds(t)
	page := render(t, r, "html")
	expectNoDeadLink(t, page, r.Folder)

	d, damaged := detailsIn(t, page), 0
	for _, entry := range slices.Concat(slices.Concat(d.Cells...)...) {
		if !entry.Status.damaged() {
			continue
		}
		damaged++
		var texts []string
		for _, index := range entry.Links {
			texts = append(texts, d.Links[index].Text)
		}
		g.Expect(texts).To(HaveExactElements("Go to its finding", "The whole request", "The manifest", HavePrefix("tool.log")))
		g.Expect(entry.Evidence.Request).NotTo(BeNil())
		g.Expect(entry.Evidence.Manifest).NotTo(BeEmpty())
	}
	counts := r.Counts()
	g.Expect(damaged).To(Equal(counts.Fail + counts.Known + counts.Warn))
	g.Expect(len(d.Findings)).To(BeNumerically(">", separateFaults))
}

func TestThePageLinksOnlyToFilesThatAreThere(t *testing.T) {
	g, r := NewWithT(t), sleepIsRefused(t)
	page := render(t, r, "html")
	g.Expect(expectNoDeadLink(t, page, r.Folder)).To(ContainElements("profile.yaml", "tool.log", "kube-apiserver.log"))
	g.Expect(page).To(ContainSubstring("<span>tool.log is empty</span>"))

	t.Log("a page that is saved elsewhere leads back to the folder")
	elsewhere := t.TempDir()
	moved, err := RenderFor(filepath.Join(elsewhere, "page.html"), r, "html")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(expectNoDeadLink(t, string(moved), elsewhere)).To(ContainElement("request-Pod.json"))

	t.Log("a certificate has no logs")
	logs, _ := filepath.Glob(filepath.Join(r.Folder, "*", "*.log"))
	for _, log := range logs {
		g.Expect(os.Remove(log)).To(Succeed())
	}
	page = render(t, r, "html")
	g.Expect(expectNoDeadLink(t, page, r.Folder)).To(ContainElement("request-Pod.json"))
	g.Expect(page).To(ContainSubstring("No tool log is in this folder"))

	t.Log("a report.json may come alone")
	r.Folder = t.TempDir()
	g.Expect(expectNoDeadLink(t, render(t, r, "html"), r.Folder)).To(BeEmpty())
}

func TestAClusterThatGaveNoResultLeadsToItsFindingAndAllItsLogs(t *testing.T) {
	g, r := NewWithT(t), sleepIsRefused(t)
	r.Results = slices.DeleteFunc(r.Results, func(one result.Result) bool { return one.K8s == "1.31" })
	r.Finish()
	page := render(t, r, "html")
	expectNoDeadLink(t, page, r.Folder)

	d := detailsIn(t, page)
	var links []pageLink
	for _, index := range d.Cells[0][1][0].Links {
		links = append(links, d.Links[index])
	}
	g.Expect(links).To(Equal([]pageLink{
		{"Go to its finding", "#inconclusive"},
		{"tool.log is empty", ""},
		{"kube-apiserver.log", "./apiserver-1.31/kube-apiserver.log"},
	}))
}

func TestReportsOfEarlierReleasesHaveAWholePage(t *testing.T) {
	g := NewWithT(t)
	pageOf := func(release string) string {
		r, err := result.Read(filepath.Join("..", "certificate", "testdata", release))
		g.Expect(err).NotTo(HaveOccurred())
		page := render(t, r, "html")
		g.Expect(expectNoDeadLink(t, page, r.Folder)).To(ContainElement("profile.yaml"))
		return page
	}
	first := pageOf("v1")
	g.Expect(detailsIn(t, first).Blocks).To(ContainElement(HaveField("Style", missingLine)))
	g.Expect(first).To(MatchRegexp(`data-fields="[^"]*lifecycle.preStop.sleep`), "the text filter finds a field")
	g.Expect(pageOf("v2")).To(ContainSubstring("tool.log is empty"))
}

func TestEvidenceIsNotReadFromOutsideTheFolder(t *testing.T) {
	g, r, outside := NewWithT(t), sleepIsRefused(t), filepath.Join(t.TempDir(), "private")
	request := filepath.Join(r.Folder, "apiserver-1.30", "evidence", "request-Deployment.json")
	g.Expect(os.WriteFile(outside, []byte("not for the page"), 0o600)).To(Succeed())
	g.Expect(os.Remove(request)).To(Succeed())
	g.Expect(os.Symlink(outside, request)).To(Succeed())
	g.Expect(render(t, r, "html")).To(And(ContainSubstring("kubeskew-repro"), Not(ContainSubstring("not for the page"))))
}

func TestEvidencePastThePagesLimitIsOnlyLinked(t *testing.T) {
	shape := rt.Small("1.30")
	shape.Fields = 100
	g, r := NewWithT(t), withFolder(t, rt.Report(shape, rt.Damage("preserve.", result.Lost), withRequests))
	manifests, _ := filepath.Glob(filepath.Join(r.Folder, "*", "evidence", "*.yaml"))
	for _, name := range manifests {
		g.Expect(os.WriteFile(name, []byte(name+strings.Repeat("x", maxManifestBytes-len(name))), 0o600)).To(Succeed())
	}
	page := render(t, r, "html")
	g.Expect(len(page)).To(BeNumerically("<", maxBlockBytes+1<<20))
	g.Expect(detailsIn(t, page).Findings[0].Manifest).NotTo(BeEmpty())
	g.Expect(expectNoDeadLink(t, page, r.Folder)).To(ContainElement("field-099.yaml"))
}

func TestThePageFoldsLongListsAndDoesNotCutThem(t *testing.T) {
	shape := rt.Small("1.30")
	shape.Fields = 40
	earlier := rt.Report(shape, rt.Damage("preserve.field-0", result.Lost))
	r := under(t, "baseline", earlier, rt.Report(shape, rt.Damage("preserve.field-00", result.Lost)))
	for n := range 20 {
		r.Options.FixturesLeftOut = append(r.Options.FixturesLeftOut, fmt.Sprintf("file-%d.yaml has no workload", n))
	}
	g, page := NewWithT(t), render(t, r, "html")
	g.Expect(page).To(And(ContainSubstring("file-19.yaml"), MatchRegexp(`These pass now: [^<]*field-039`)))
	g.Expect(page).To(MatchRegexp(`<summary>and \d+ more</summary>`))
	g.Expect(page).NotTo(MatchRegexp(`and \d+ more</div>`))
}

func TestTheConformanceTableOpensTheChecksThatItCounts(t *testing.T) {
	shape := rt.Small("1.30")
	shape.Fields = 6
	_, table, _ := strings.Cut(render(t, rt.Report(shape, rt.Damage("preserve.field", result.Lost)), "html"), `id="conformance"`)
	table, _, _ = strings.Cut(table, "</table>")
	NewWithT(t).Expect(table).To(MatchRegexp(`and 4 more<details.*preserve.field-002.*preserve.field-005</div></details>`))
}
