package driver

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
)

// A writer feeds an activity the writes of a tool to one fixture.
type writer struct {
	*activity
	position, version int
}

func newWriter() *writer {
	w := &writer{activity: newActivity()}
	w.noteVersion("0", 0)
	return w
}

func (w *writer) send(times int, changes bool, subresource string) {
	for range times {
		w.position++
		if changes {
			w.version++
		}
		w.noteWrite("fixture", &record.Request{
			Method: http.MethodPut, Verb: "update", URL: "/fixture/" + subresource, Subresource: subresource,
			Code: http.StatusOK, ResourceVersion: strconv.Itoa(w.version), Began: w.position,
		}, w.position, time.Now())
	}
}

func TestARepeatedWriteThatChangesNothingIsProgressOncePerPrompt(t *testing.T) {
	g, w := NewWithT(t), newWriter()
	w.send(100, false, "")
	g.Expect([]int{w.progress, w.changes}).To(Equal([]int{1, 0}))

	w.notePrompt("fixture")
	before := w.progress
	w.send(100, false, "")
	g.Expect(w.progress).To(Equal(before + 1))
}

func TestAHeartbeatInTheStatusDoesNotKeepTheToolFromBeingQuiet(t *testing.T) {
	w := newWriter()
	w.send(100, true, "status")
	NewWithT(t).Expect([]int{w.progress, w.changes}).To(Equal([]int{1, 0}))
}

func TestChangesAreWaitedForUntilTheyAreEndless(t *testing.T) {
	g, w := NewWithT(t), newWriter()
	w.send(endlessChanges, true, "")
	g.Expect([]int{w.progress, w.changes}).To(Equal([]int{progressPerPrompt, endlessChanges}))
	g.Expect(w.of("fixture").isEndless).To(BeFalse())

	w.send(10, true, "")
	g.Expect(w.changes).To(Equal(endlessChanges))
	g.Expect(w.of("fixture").isEndless).To(BeTrue())
}

func TestAToolMayRewriteEveryFixtureAtEachTrigger(t *testing.T) {
	w := newWriter()
	for i := range 200 {
		w.notePrompt(strconv.Itoa(i))
		w.send(1, true, "")
	}
	NewWithT(t).Expect(w.of("fixture").isEndless).To(BeFalse())
}

func TestEveryPieceOfABatchIsSmallerAndNoCheckIsLost(t *testing.T) {
	g, all := NewWithT(t), fixtures.Checks()
	for size := 2; size <= len(all); size++ {
		batch := all[:size]
		for _, pieces := range [][][]*fixtures.Check{
			piecesOfSkipped(batch), piecesOfRejected(batch, nil), piecesOfRejected(batch, []string{batch[1].ID}),
		} {
			count := map[*fixtures.Check]int{}
			for _, piece := range pieces {
				g.Expect(len(piece)).To(BeNumerically("<", size))
				for _, check := range piece {
					count[check]++
				}
			}
			g.Expect(count).To(HaveLen(size))
			g.Expect(count).To(HaveEach(1))
		}
	}
}
