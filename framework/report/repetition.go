package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Reproduction is a certified run and its repetition.
type Reproduction struct {
	Certified, Repeated *result.Report
	// OtherInputs name what the user gave that the certified run did not have. Withheld is what the certificate lacks.
	OtherInputs, Withheld []string
	// PackedScript is set if the tool is a script, and the certificate's copy of it ran.
	PackedScript string
	Signed       bool
}

// Print says whether the results and the inputs are the same, and returns that as a verdict.
func (r Reproduction) Print(w io.Writer, colour bool) result.Outcome {
	repetition := result.Repeat(r.Certified, r.Repeated)
	var out facts
	out.prose("results", fmt.Sprintf("%d the same, %d different, %d inconclusive in either run, %d in only one",
		repetition.Same, len(repetition.Different), len(repetition.Untold), repetition.Unmatched))
	var pairs []string
	for _, pair := range slices.Concat(repetition.Different, repetition.Untold) {
		was, now := pair.Old, pair.New
		pairs = append(pairs, strings.Join(strings.Fields(fmt.Sprintf("%s on %s %s %s %s: was %s %s and is %s %s",
			now.Check, now.K8s, now.Kind, now.Variant, now.Case, was.Outcome, was.Reason, now.Outcome, now.Reason)), " "))
	}
	out.verbatim("", display.FirstOf(pairs, maxCoverageLines)...)
	if len(r.OtherInputs) == 0 {
		out.prose("inputs", "the same: the tool, its profile, manifests and files")
	} else {
		out.prose("inputs", "different: "+strings.Join(r.OtherInputs, "; "))
	}
	if r.PackedScript != "" {
		out.prose("tool", "the certificate's own copy of "+r.PackedScript+" ran; to test yours, give it with --binary")
	}
	out.prose("withheld", display.FirstOf(r.Withheld, maxBriefLines)...)
	out.prose("harness", r.otherHarness()...)
	out.prose("left out", r.leftOut())
	if !r.Signed {
		out.prose("signature", "not checked; give --key to check it")
	}

	verdict, sentence := repetition.Verdict(), "The results and the inputs are the same as the certificate's."
	switch {
	case verdict == result.Fail:
		sentence = "The results are not the same as the certificate's."
	case len(r.OtherInputs) > 0:
		verdict, sentence = result.Fail, "The inputs are not the same as the certificate's."
	case verdict == result.Inconclusive:
		sentence = "No result differs from the certificate's, but not all could be compared."
	}
	p := &printer{Style: Style{Colour: colour}}
	p.line("")
	p.heading(looks[statusOfOutcome(verdict)].ansi, map[result.Outcome]string{result.Pass: "SAME", result.Fail: "DIFFERENT", result.Inconclusive: "INCONCLUSIVE"}[verdict], sentence)
	p.facts(out)
	_, _ = io.WriteString(w, p.String())
	return verdict
}

// otherHarness tells how kubeskew or the servers differ between the runs. It compares
// versions, since digests differ between platforms.
func (r Reproduction) otherHarness() (lines []string) {
	if was, is := r.Certified.Suite, r.Repeated.Suite; was.Version != is.Version || was.CatalogueDigest != is.CatalogueDigest {
		lines = append(lines, fmt.Sprintf("kubeskew was %s with catalogue %s, and is %s with %s", was.Version, was.CatalogueVersion, is.Version, is.CatalogueVersion))
	}
	for _, is := range r.Repeated.Clusters {
		if was := clusterOf(r.Certified, is.Target()); was.ServerVersion != is.ServerVersion && was.ServerVersion != "" && is.ServerVersion != "" {
			lines = append(lines, "the server was "+was.ServerVersion+", and is "+is.ServerVersion)
		}
	}
	return lines
}

func (r Reproduction) leftOut() string {
	var targets []result.Target
	for _, was := range r.Certified.Clusters {
		if !slices.ContainsFunc(r.Repeated.Clusters, func(is result.Cluster) bool { return is.Target() == was.Target() }) {
			targets = append(targets, was.Target())
		}
	}
	text := describeTargets(r.Certified, targets)
	if checks := r.Repeated.Options.Checks; checks != r.Certified.Options.Checks {
		text = strings.TrimPrefix(text+"; checks outside "+checks, "; ")
	}
	if kinds := r.Repeated.Options.Kinds; len(kinds) > 0 && !slices.Equal(kinds, r.Certified.Options.Kinds) {
		text = strings.TrimPrefix(text+listing("; kinds other than ", kinds), "; ")
	}
	return text
}
