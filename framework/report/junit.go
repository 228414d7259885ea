package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Ginkgo's JUnit types have attributes that Jenkins' junit-10.xsd forbids.
type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	Skipped    int              `xml:"skipped,attr"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	Items []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Skipped *junitProblem `xml:"skipped"`
	Error   *junitProblem `xml:"error"`
	Failure *junitProblem `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit has a suite for each cluster and a test case for each check.
func (v *view) junit(w io.Writer) error {
	all := junitSuites{Name: "kubeskew: " + toolName(v.Report)}
	all.Time = fmt.Sprintf("%.3f", max(0, v.Seconds))
	for column := range v.Clusters {
		all.add(v.junitSuite(column))
	}
	if v.Verdict != result.Pass && all.Failures+all.Errors == 0 {
		suite := junitSuite{Name: "kubeskew", junitTotals: junitTotals{Time: "0"}}
		suite.add(junitCase{Name: "verdict", Class: "kubeskew", Error: &junitProblem{Message: toolName(v.Report) + " " + v.predicate()}})
		all.add(suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (v *view) junitSuite(column int) junitSuite {
	cluster := v.Clusters[column]
	suite := junitSuite{Name: display.Line("Kubernetes " + cluster.Target().String())}
	suite.Time = fmt.Sprintf("%.3f", max(0, cluster.Seconds))
	suite.Properties = v.junitProperties(v.levels[column])
	// CI systems take a dot in a class name for the end of a package.
	class := display.Line(fmt.Sprintf("kubeskew.%s-%s-gates-%s", cluster.Backend, strings.ReplaceAll(cluster.K8s, ".", "_"), cluster.Gates))
	if cluster.Error != "" {
		f := unfinishedOn(v.Report, cluster.Target())
		suite.add(junitCase{Name: "cluster", Class: class, Error: &junitProblem{Message: f.title(), Text: plainText(f.facts(""))}})
	}
	for _, r := range v.matrix.rows {
		if c := r.cells[column]; len(c.results) > 0 {
			test := v.junitCase(c)
			test.Name, test.Class = display.Line(r.check.ID), class
			suite.add(test)
		}
	}
	return suite
}

// junitProperties gives the level on one cluster, and what was not tried there.
func (v *view) junitProperties(c result.Conformance) *junitProperties {
	items := []junitProperty{{"level", withLimits(levelName(c.Level), limits(v.Report, c))}}
	for _, f := range coverage(v.Report, []result.Conformance{c}, maxCoverageLines) {
		items = append(items, junitProperty{f.Label, strings.Join(f.Lines, "\n")})
	}
	return &junitProperties{items}
}

func (v *view) junitCase(c cell) junitCase {
	if c.status == passed {
		return junitCase{}
	}
	if c.status == notApplicable {
		first := c.results[0]
		f := finding{cause: causeOf(first), results: c.results[:1]}
		return junitCase{Skipped: &junitProblem{Message: f.title(), Text: display.Line(first.Message)}}
	}
	results := make([]result.Result, len(c.results))
	for i, r := range c.results {
		results[i] = *r
	}
	findings := group(v.Report, results)
	var text strings.Builder
	for _, f := range findings {
		text.WriteString(f.status.label() + " " + f.title() + "\n" + plainText(f.facts("")))
	}
	problem := &junitProblem{Type: display.Line(string(findings[0].example().Reason)), Message: findings[0].title(), Text: text.String()}
	switch c.status {
	case failed:
		return junitCase{Failure: problem}
	case inconclusive:
		return junitCase{Error: problem}
	case known:
		problem.Message = "known failure, " + problem.Message
		return junitCase{Skipped: problem}
	}
	return junitCase{Output: problem.Text}
}

func (s *junitSuite) add(test junitCase) {
	s.Cases = append(s.Cases, test)
	s.Tests++
	switch {
	case test.Failure != nil:
		s.Failures++
	case test.Error != nil:
		s.Errors++
	case test.Skipped != nil:
		s.Skipped++
	}
}

func (s *junitSuites) add(suite junitSuite) {
	s.Suites = append(s.Suites, suite)
	s.Tests += suite.Tests
	s.Failures += suite.Failures
	s.Errors += suite.Errors
}
