package certificate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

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
	}
	lines = append(lines, c.artifactLines()...)
	for i := range lines {
		lines[i] = report.Defuse(report.Line(lines[i]))
	}
	return strings.Join(lines, "\n") + "\n\n" + report.Levels(c.Report, levels)
}

func (c Certificate) artifactLines() (lines []string) {
	for _, a := range c.Report.Tool.Artifacts {
		lines = append(lines, report.Line(fmt.Sprintf("%-10s %s %s", a.Kind, a.Name, cmp.Or(a.Digest, "(not pinned to a digest)"))))
		if a.Covers != "" {
			lines = append(lines, report.Line(fmt.Sprintf("%-10s (%s)", "", a.Covers)))
		}
	}
	return lines
}

const readmeText = `# Version-skew certificate for %[1]s

![The level that holds on all versions](badge.svg)

%[2]s
**Conformant** means a pass on every check for a field that the server has by default, and on
the behaviour suite. **Partial** means that nothing failed, but such a check was filtered out,
missing, warned or passed on no kind, or that some check was inconclusive.
This is the vendor's own signed statement; nobody else watched the run.

## Check it

Do not trust this page. Get the vendor's public key by another route than this folder, keep it
outside, and run:

    kubeskew verify . --key ../vendor.pub --binary FILE

For an image, give --image sha256:HEX in place of --binary.

## Reproduce it

These commands repeat the run, with the same version of kubeskew. Run them in another folder,
since a new file here would void the certificate. First copy %[3]s there under the name that they
use, with the tool and any other files that it names; the report has the digests of those.

%[4]s
## Files

| File | Content |
| --- | --- |
| %[5]s | The signed in-toto statement, with the digest of every other file |
| report.json | The results, from which the levels follow |
| report.html, report.md, junit.xml, badge.svg | The same, in other formats |
| A folder for each cluster | Logs and evidence |
`

func (c Certificate) readme() string {
	var commands strings.Builder
	for _, cluster := range c.Report.Clusters {
		if cluster.ServerVersion != "" {
			commands.WriteString(report.RerunCommand(c.Report, cluster) + "\n")
		}
	}
	return fmt.Sprintf(readmeText,
		report.CodeSpan(c.Vendor.Product+" "+c.Vendor.Version), report.CodeBlock(c.Summary(c.Report.Conformance())),
		report.CodeSpan(c.Report.Profile.File), report.CodeBlock(commands.String()), EnvelopeFile)
}
