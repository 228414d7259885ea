package main

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestRowsArePickedByID(t *testing.T) {
	g, b := NewWithT(t), &bench{}
	g.Expect(pick(b.targets(), nil)).To(HaveLen(len(b.targets())))
	g.Expect(pick(b.targets(), []string{"idle", "specimen"})).To(WithTransform(rowIDs, ConsistOf("idle", "specimen")))
	g.Expect(pick(b.targets(), []string{"idel"})).Error().To(MatchError(ContainSubstring(`no row "idel"`)))
}

func TestEachRoundIsHeldToItsOwnBaseline(t *testing.T) {
	g := NewWithT(t)
	run, baseline := &measure{samples: []float64{30, 40, 90}}, &measure{samples: []float64{10, 20, 15}}
	g.Expect(target{measure: run, baseline: baseline}.value()).To(Equal(3.0))
	g.Expect(target{measure: run, baseline: baseline, unit: "s"}.value()).To(Equal(20.0))
	g.Expect(target{measure: run, unit: "MB"}.value()).To(Equal(40.0))
}
