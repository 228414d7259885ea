package auditlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
)

func isTool(name string) bool { return strings.HasPrefix(name, "tool") }

var ours = Tool{IsUser: isTool, HasWebhook: isTool, Validators: func(write record.Admission, _ map[string]string) []string {
	if strings.HasSuffix(write.Name, ".tool-validating") {
		return []string{"tool-validating.example.com"}
	}
	return nil
}}

func TestOurOwnWritesAreAwaited(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "audit.log")
	g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
	recorder, err := Follow(path, ours, &recordtest.Sink{})
	g.Expect(err).NotTo(HaveOccurred())
	defer recorder.Close()
	recorder.Expect("late")
	arrived := make(chan struct{})
	go func() { recorder.AwaitExpected(t.Context()); close(arrived) }()
	g.Consistently(arrived).ShouldNot(BeClosed())
	g.Expect(os.WriteFile(path, []byte(`{"auditID":"late","stage":"ResponseComplete","verb":"patch","userAgent":"kubeskew"}`+"\n"), 0o600)).To(Succeed())
	g.Eventually(arrived, "1m").Should(BeClosed())
}

func line(number, padding int) string {
	return fmt.Sprintf(`{"stage":"ResponseComplete","verb":"get","user":{"username":"tool"},"requestURI":"/%d","userAgent":%q}`+"\n",
		number, strings.Repeat("x", padding))
}

func TestLinesArriveInPiecesAndAcrossARotation(t *testing.T) {
	g, sink, random := recordtest.Gomega(t), &recordtest.Sink{}, rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "audit.log")
	file, err := os.Create(path)
	g.Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	recorder, err := Follow(path, ours, sink)
	g.Expect(err).NotTo(HaveOccurred())

	const lines = 20
	rest := ""
	for number := range lines {
		next := line(number, random.IntN(200<<10))
		cut := random.IntN(len(next))
		g.Expect(file.WriteString(rest + next[:cut])).Error().NotTo(HaveOccurred())
		rest = next[cut:]
		g.Eventually(sink.Requests).Should(HaveLen(number))
	}
	g.Expect(file.WriteString(rest)).Error().NotTo(HaveOccurred())
	g.Expect(os.Rename(path, path+".1")).To(Succeed())
	g.Expect(os.WriteFile(path, []byte(line(lines, 0)), 0o600)).To(Succeed())

	g.Expect(recorder.Close()).To(Succeed())
	g.Expect(sink.Requests()).To(HaveLen(lines + 1))
	for number, request := range sink.Requests() {
		g.Expect(request.URL).To(Equal(fmt.Sprint("/", number)))
	}
}

func TestWhatWasLoggedBeforeIsSkipped(t *testing.T) {
	g, old := NewWithT(t), line(1, 0)+line(2, 0)
	for _, cut := range []int{len(old) - 5, len(old)} {
		file, err := os.Create(filepath.Join(t.TempDir(), "audit.log"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(file.WriteString(old[:cut])).Error().NotTo(HaveOccurred())
		sink := &recordtest.Sink{}
		recorder, err := Follow(file.Name(), ours, sink)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(file.WriteString(old[cut:] + line(3, 0))).Error().NotTo(HaveOccurred())
		g.Expect(recorder.Close()).To(Succeed())
		g.Expect(sink.Requests()).To(ConsistOf(HaveField("URL", "/3")))
		g.Expect(file.Close()).To(Succeed())
	}
}

func TestALostLineIsReportedAndTheRestIsRead(t *testing.T) {
	g := NewWithT(t)
	for cause, bad := range map[string]string{"over 32 MiB": strings.Repeat("x", maxLine) + "\n", "invalid character": "junk\n"} {
		path, sink := filepath.Join(t.TempDir(), "audit.log"), &recordtest.Sink{}
		g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
		recorder, err := Follow(path, ours, sink)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(path, []byte(bad+line(1, 0)), 0o600)).To(Succeed())
		g.Expect(recorder.Close()).To(MatchError(ContainSubstring(cause)))
		g.Expect(sink.Requests()).To(HaveLen(1))
	}
}
