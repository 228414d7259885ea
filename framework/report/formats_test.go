package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// elementsOf parses XML strictly, and gives the names of each element's attributes.
func elementsOf(t testing.TB, text string) map[string][]string {
	t.Helper()
	elements := map[string][]string{}
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements
		} else if err != nil {
			t.Fatal(err)
		}
		if element, ok := token.(xml.StartElement); ok {
			names := elements[element.Name.Local]
			for _, attribute := range element.Attr {
				names = append(names, attribute.Name.Local)
			}
			elements[element.Name.Local] = slices.Compact(slices.Sorted(slices.Values(names)))
		}
	}
}

// expectOnlyText checks what must hold of each format, whatever the report says.
func expectOnlyText(t *testing.T, r *result.Report) {
	g := NewWithT(t)
	text := map[string]string{}
	for _, format := range Formats() {
		text[format] = render(t, r, format)
		if format != "json" {
			g.Expect(display.Printable(text[format]) == text[format]).To(BeTrue(), "%s has control characters", format)
		}
	}
	details := verbose(r)
	g.Expect(display.Printable(details) == details).To(BeTrue(), "--verbose has control characters")
	g.Expect(text["terminal"] + details).NotTo(MatchRegexp(`(?m)^\s*::|##\[`))
	g.Expect(text["github"]).To(MatchRegexp(`^(::(error|warning|notice) title=[^:,\n]*::[^\n]*\n)+$`))
	g.Expect(len(text["markdown"])).To(BeNumerically("<", 65536))
	g.Expect(strings.Count(text["html"], "<script")).To(Equal(2))
	g.Expect(text["html"]).NotTo(ContainSubstring("<img"))
	g.Expect(elementsOf(t, text["junit"])).NotTo(HaveKey("img"))
	g.Expect(elementsOf(t, text["badge"])).NotTo(HaveKey("img"))

	again, err := result.Decode("again", []byte(text["json"]))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Verdict).To(Equal(r.Verdict))
	Comparison(io.Discard, result.Compare(r, again), Style{})
}

func TestHostileTextStaysText(t *testing.T) {
	g := NewWithT(t)
	r := rt.HostileReport()
	expectOnlyText(t, r)
	g.Expect(render(t, r, "terminal")).To(ContainSubstring(`\x1b[2J\x00`))
	g.Expect(render(t, r, "github")).To(ContainSubstring("%250A"))

	markdown := render(t, r, "markdown")
	g.Expect(markdown).To(ContainSubstring("@user"))
	outsideCode := regexp.MustCompile("(?s)`````text\n.*?\n`````\n|````` [^\n]*? `````|`[^`\n]+`").ReplaceAllString(markdown, "")
	g.Expect(outsideCode).NotTo(MatchRegexp("<img|@user|http://|````"))
}

func FuzzReadAndRender(f *testing.F) {
	f.Add([]byte(render(f, rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost)), "json")))
	f.Add([]byte(render(f, rt.HostileReport(), "json")))
	f.Add([]byte(`{"schemaVersion": 1, "clusters": [{"k8s": "1.30", "backend": "kind", "gates": "all"}]}`))
	f.Add([]byte(`{"schemaVersion": 1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := result.Decode("fuzz", data); err == nil {
			expectOnlyText(t, r)
		}
	})
}

func TestReportsWithValuesSwappedAreRefusedOrRendered(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	clean := render(t, rt.Report(rt.Small("1.30"), rt.Damage(rt.Sleep, result.Lost)), "json")
	values := regexp.MustCompile(`: ?("[^"]*")`).FindAllStringSubmatchIndex(clean, -1)
	swaps := []string{`null`, `""`, `"fail"`, `"inconclusive"`, `"warn"`, `"<img src=x>\u001b\n::x"`, `"a.b"`}
	rendered := 0
	for range 300 {
		at := values[random.IntN(len(values))]
		if r, err := result.Decode("swapped", []byte(clean[:at[2]]+swaps[random.IntN(len(swaps))]+clean[at[3]:])); err == nil {
			expectOnlyText(t, r)
			rendered++
		}
	}
	NewWithT(t).Expect(rendered).To(And(BeNumerically(">", 50), BeNumerically("<", 250)))
}

func TestJUnitHasOnlyWhatJenkinsAllows(t *testing.T) {
	g := NewWithT(t)
	text := render(t, large(), "junit")
	problem := []string{"message", "type"}
	g.Expect(elementsOf(t, text)).To(Equal(map[string][]string{
		"testsuites": {"errors", "failures", "name", "tests", "time"},
		"testsuite":  {"errors", "failures", "name", "skipped", "tests", "time"},
		"properties": nil, "property": {"name", "value"},
		"testcase": {"classname", "name"},
		"failure":  problem, "error": problem, "skipped": {"message"}, "system-out": nil,
	}))
	g.Expect(text).To(ContainSubstring(fmt.Sprintf(`tests="%d" failures="%d" errors="12"`, 152*12, 40*12+5)))
	g.Expect(strings.Count(text, "<failure")).To(Equal(40*12 + 5))
}

func TestJUnitIsNotGreenWhenNothingPassed(t *testing.T) {
	r := rt.Report(rt.Small("1.30"), func(r *result.Result) { r.Outcome = result.NotApplicable })
	NewWithT(t).Expect(render(t, r, "junit")).To(MatchRegexp(`<error message="widget could not be judged`))
}

func TestMarkdownFitsAComment(t *testing.T) {
	shape := rt.Small("1.30")
	shape.Fields = 200
	r := rt.Report(shape, rt.Damage("preserve.", result.Lost), func(r *result.Result) {
		r.Mechanism, r.Message = r.Check, strings.Repeat("word ", 300)
	})
	text := render(t, r, "markdown")
	g := NewWithT(t)
	g.Expect(len(text)).To(BeNumerically("<", 65536))
	g.Expect(text).To(And(ContainSubstring("| `preserve.plain` | ❌ |"), ContainSubstring("sections did not fit here")))
	g.Expect(strings.Count(text, "```") % 2).To(BeZero())
}

func TestBadgeShowsTheWorstLevel(t *testing.T) {
	g := NewWithT(t)
	shape := rt.Small("1.29", "1.30", "1.31")
	g.Expect(render(t, rt.Report(shape), "badge")).To(ContainSubstring("<title>Kubernetes 1.29-1.31: conformant<"))
	excluded := rt.Report(shape, rt.Set(rt.Sleep, "", result.NotApplicable, result.Excluded))
	g.Expect(render(t, excluded, "badge")).To(ContainSubstring("<title>Kubernetes 1.29-1.31: partial (preStop.sleep owned or declined)<"))
}
