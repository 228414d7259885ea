package certificate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// Summary is printable text that says who vouches for what, and at which levels.
func (c Certificate) Summary(levels []result.Conformance) string {
	lines := []string{
		"product    " + c.Vendor.Product + " " + c.Vendor.Version,
		"vendor     " + c.Vendor.Vendor + ", " + c.Vendor.URL + ", " + c.Vendor.Contact,
		"issued     " + c.Issued.UTC().Format(time.RFC3339),
		"kubeskew   " + c.Report.Suite.Version + ", catalogue " + c.Report.Suite.CatalogueVersion,
		"rules      " + describeRules(c.Report),
	}
	lines = append(lines, c.artifactLines()...)
	for i := range lines {
		lines[i] = display.Defuse(display.Line(lines[i]))
	}
	return strings.Join(lines, "\n") + "\n\n" + report.Levels(c.Report, levels)
}

func (c Certificate) artifactLines() (lines []string) {
	for _, a := range c.Report.Tool.Artifacts {
		lines = append(lines, display.Line(fmt.Sprintf("%-10s %s %s", a.Kind, a.Name, cmp.Or(a.Digest, "(not pinned to a digest)"))))
		if covers := report.Covers(a); covers != "" {
			lines = append(lines, display.Line(fmt.Sprintf("%-10s (%s)", "", covers)))
		}
	}
	return lines
}

const readmeText = `# Version-skew certificate for %[1]s

![The level that holds on all versions](badge.svg)

%[2]s
**Conformant** means a pass on every check for a field that the server has by default, and on
the behaviour suite. **Partial** means that nothing failed, but such a check was filtered out,
missing, warned or passed on no kind; that the profile owns or declines a new field; that some
check was inconclusive; or that the run looked at too little, as "why" then tells. No level says
anything of what was not tried.
This is the vendor's own signed statement; nobody else watched the run.

## Check it

Do not trust this page. Get the vendor's public key by another route than this folder, keep it
outside, and run:

    kubeskew verify . --key ../vendor.pub --binary FILE

For an image, give --image sha256:HEX in place of --binary.

## Reproduce it

%[3]s
## Files

| File | Content |
| --- | --- |
| %[4]s | The signed in-toto statement, with the digest of every other file |
| report.json | The results, from which the levels follow |
| report.html, report.md, junit.xml, badge.svg | The same, in other formats |
| inputs | The profile, manifests and other files, as the run used them |
| A folder for each cluster | Recordings and evidence |
`

const reproduceText = `Run this in this folder; each --binary is your own copy of the tool. It repeats the run, and says
whether the results and the inputs are the same. If it would run anything but your own copy, it
lists that and asks first. Add --key ../vendor.pub to have the signature checked.

`

func (c Certificate) readme() string {
	reproduce := "This certificate does not hold the inputs of its run, so only the vendor can repeat it.\n"
	if c.isRepeatable() {
		reproduce = reproduceText + report.CodeBlock(display.Line(shellescape.QuoteCommand(c.reproduceCommand())))
	}
	return fmt.Sprintf(readmeText,
		report.CodeSpan(c.Vendor.Product+" "+c.Vendor.Version), report.CodeBlock(c.Summary(c.Report.Conformance())), reproduce, EnvelopeFile)
}
