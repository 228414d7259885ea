package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// A Baseline lists the failures that do not fail a run.
type Baseline struct {
	// Version is that of the file's format.
	Version  int               `yaml:"baseline"`
	Tool     string            `yaml:"tool"`
	Findings []result.Accepted `yaml:"findings"`
}

const (
	baselineVersion = 1
	baselineHeader  = "# Failures that kubeskew run --baseline accepts. Delete an entry, or a line of one, once it is fixed.\n"
)

func baselineOf(r *result.Report) *Baseline {
	b := &Baseline{Version: baselineVersion, Tool: r.Tool.Name, Findings: []result.Accepted{}}
	failures := slices.DeleteFunc(slices.Clone(r.Results), func(one result.Result) bool { return one.Outcome != result.Fail })
	for i := range failures {
		failures[i].Known = false
	}
	for _, f := range group(r, failures) {
		b.Findings = append(b.Findings, r.AcceptedOf(f.title(), f.mechanism, f.results))
	}
	return b
}

func (v *view) baseline(w io.Writer) error {
	text := bytes.NewBufferString(baselineHeader)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := encoder.Encode(baselineOf(v.Report)); err != nil {
		return err
	}
	_, err := io.WriteString(w, display.Printable(text.String()))
	return err
}

var baselineKey = regexp.MustCompile(`(?m)(^|[{,]\s*)["']?baseline["']?\s*:\s*\d`)

// ReadBaseline reads a baseline file, or a report or its folder.
func ReadBaseline(path string) (*Baseline, error) {
	whole, notReport := result.Read(path)
	if notReport == nil {
		return baselineOf(whole), nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > yamlfile.MaxSize {
		return nil, notReport
	}
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if text, _ := yamlfile.Text(path, data); strings.HasSuffix(path, ".json") && !baselineKey.Match(text) {
		return nil, notReport
	}
	return decodeBaseline(path, data)
}

func decodeBaseline(path string, data []byte) (*Baseline, error) {
	document, err := yamlfile.ParseOne(path, data)
	if err != nil {
		return nil, err
	}
	var b Baseline
	if err = document.Decode(&b); b.Version > baselineVersion {
		return nil, document.Errorf(yamlfile.Place{"baseline"}, "this kubeskew reads version %d of a baseline: use a newer one", baselineVersion)
	} else if err != nil {
		return nil, err
	} else if b.Version != baselineVersion || b.Tool == "" {
		return nil, document.Errorf(nil, "a baseline starts with baseline: 1 and tool; kubeskew report DIR --format baseline writes one")
	}
	minor := regexp.MustCompile(`^1\.\d\d+$`)
	for i, entry := range b.Findings {
		at := yamlfile.Place{"findings"}.Item(i)
		if len(entry.Reasons) == 0 || len(entry.Where) == 0 {
			return nil, document.Errorf(at, "an entry needs reasons and where; if it is fixed, delete it")
		}
		for j, scope := range entry.Where {
			if len(scope.Checks) == 0 || len(scope.K8s) == 0 || slices.ContainsFunc(scope.K8s, func(k8s string) bool { return !minor.MatchString(k8s) }) {
				return nil, document.Errorf(at.Key("where").Item(j), "list checks, and k8s with each version by itself, as in [1.30, 1.31]")
			}
		}
		b.Findings[i].Mechanism = cmp.Or(entry.Mechanism, mechanismInTitle(entry.Finding))
	}
	return &b, nil
}

// mechanismInTitle reads an entry of a release that had no key mechanism, and named it in brackets.
func mechanismInTitle(title string) string {
	for _, mechanism := range diagnosis.Mechanisms() {
		if mechanism.ID != diagnosis.Unknown && strings.Contains(title, "["+mechanism.ID+"]") {
			return mechanism.ID
		}
	}
	return ""
}

// ApplyTo marks a report's failures that the baseline has.
func (b *Baseline) ApplyTo(r *result.Report) { r.Accept(b.Findings) }

const stillFails = "still fails"

// baselineFacts tells of each entry of the run's baseline whether it is fixed.
func baselineFacts(r *result.Report, mostChecks int) (out facts) {
	named := func(checks []string) string { return strings.Join(display.FirstOf(checks, mostChecks), ", ") }
	for i, s := range r.Standings() {
		label, lines := "not tried", []string{fmt.Sprintf("entry %d, %s", i+1, cmp.Or(s.Finding, "with no name"))}
		switch all := len(s.Failing)+len(s.Untried) == 0; {
		case all && len(s.Absent) == 0:
			label, lines = "fixed", append(lines, "Delete it from the baseline.")
		case all:
			label, lines = "fixed here", append(lines, "This run lacks "+VersionRanges(s.Absent)+", or one of the entry's back ends there.")
		case len(s.Fixed) > 0:
			label, lines = "part fixed", append(lines, "These pass now: "+named(s.Fixed))
		case len(s.Failing) > 0:
			label = stillFails
		}
		if s.Note != "" {
			lines = append(lines, "Note: "+s.Note)
		}
		out.prose(label, lines...)
		out.prose("misspelt?", unknownChecks(r, i+1, s.Untried)...)
	}
	return out
}

// unknownChecks tells of those checks of an entry that the run does not have.
// That is no error, since the profile may have lost a kind or a fixture.
func unknownChecks(r *result.Report, entry int, checks []string) (lines []string) {
	var ids []string
	for _, check := range r.Checks {
		ids = append(ids, check.ID)
	}
	unknown := slices.DeleteFunc(slices.Clone(checks), func(check string) bool { return slices.Contains(ids, check) })
	for _, check := range unknown[:min(len(unknown), maxBriefLines)] {
		line := fmt.Sprintf("entry %d lists %s, and this profile has no such check", entry, check)
		if nearest, found := yamlfile.Nearest(check, ids); found {
			line += "; did you mean " + nearest + "?"
		}
		lines = append(lines, line)
	}
	return lines
}
