package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestPlainProgressPrintsEachChangeOnce(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out, false, []string{"1.30", "1.31.4"})
	p.Set("1.30", "starting")
	p.Set("1.30", "starting")
	p.Done("1.30", "failed:\n\x1b[2J")
	p.Set("1.30", "late")
	p.Stop()
	p.Set("1.31.4", "after the end")
	NewWithT(t).Expect(out.String()).To(Equal("1.30    starting\n1.30    failed: \\x1b[2J\n"))
}

func TestLiveProgressRedrawsInPlace(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out, true, []string{"1.30", "1.31"})
	p.Done("1.31", strings.Repeat("long ", 100))
	p.Stop()
	p.Stop()
	frames := strings.Split(out.String(), "\r\x1b[2A")
	g := NewWithT(t)
	g.Expect(frames[0]).To(HavePrefix("1.30  waiting\x1b[K\n1.31  waiting"))
	g.Expect(frames[len(frames)-1]).To(MatchRegexp(`^1.30  waiting\x1b\[K\n1.31  [long ]{90}\.\.\.\x1b\[K\n`))
}
