package report

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

func TestPlainProgressPrintsEachChangeOnce(t *testing.T) {
	const always = "1.30    compiling\n1.30    failed: \\x1b[2J\n"
	for verbose, want := range map[bool]string{false: always, true: "1.31.4  testing\n" + always} {
		var out strings.Builder
		p := NewProgress(&out, ProgressOptions{Verbose: verbose}, []string{"1.30", "1.31.4"})
		p.Step("1.31.4", "testing")
		p.Set("1.30", "compiling")
		p.Set("1.30", "compiling")
		p.Done("1.30", "failed:\n\x1b[2J")
		p.Set("1.30", "late")
		p.Stop()
		p.Set("1.31.4", "after the end")
		NewWithT(t).Expect(out.String()).To(Equal(want))
	}
}

func TestLiveProgressRedrawsInPlace(t *testing.T) {
	g, out := NewWithT(t), gbytes.NewBuffer()
	p := NewProgress(out, ProgressOptions{Columns: 40}, []string{"1.30", "1.31"})
	p.Step("1.30", "testing")
	g.Eventually(out).WithTimeout(time.Minute).Should(gbytes.Say(`1.30  testing \[\w+\]\n1.31  waiting`))
	p.Done("1.31", strings.Repeat("long ", 100))
	p.Stop()
	p.Stop()
	frames := strings.Split(string(out.Contents()), strings.Repeat("\x1b[A\x1b[K", 2))
	g.Expect(frames[len(frames)-1]).To(MatchRegexp(`^1.30  testing.*\n1.31  [long ]{33}\n$`))
}
