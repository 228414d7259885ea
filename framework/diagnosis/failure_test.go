package diagnosis

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
)

func diffOf(change diff.Change) []string {
	change.Path = fieldpath.Fields("spec", "x")
	return shortDiff([]judge.Violation{{Change: change}})
}

func TestALongValueIsCutWithAMark(t *testing.T) {
	g := NewWithT(t)
	g.Expect(diffOf(diff.Change{Type: diff.Removed, Before: strings.Repeat("é", 500)})).To(ConsistOf(MatchRegexp(`^- spec.x: "é{119}\.\.\.$`)))
	g.Expect(diffOf(diff.Change{Type: diff.Removed, Before: "short"})).To(ConsistOf(`- spec.x: "short"`))
}

func TestAnItemThatOthersMovedPastHasTwoDifferentLines(t *testing.T) {
	NewWithT(t).Expect(diffOf(diff.Change{Type: diff.Moved, Before: int64(3), After: int64(3)})).To(Equal(
		[]string{"- spec.x: in its order", "+ spec.x: ahead of an item that was before it"}))
}
