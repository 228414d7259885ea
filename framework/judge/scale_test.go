package judge_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

// Four times the lost fields should take about four times as long.
func BenchmarkLostVariables(b *testing.B) {
	for _, count := range []int{2125, 8500} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			variables := make([]any, count+1)
			for i := range variables {
				variables[i] = map[string]any{"name": fmt.Sprint("VARIABLE_", i), "value": "x"}
			}
			s := newStory(b).withOwn(nil, set(app+".env", variables)).begin(controller)
			s.batch(own).handle(set(app+".env", variables[:1]))
			for b.Loop() {
				NewWithT(b).Expect(len(s.ask(own).Paths)).To(Equal(count))
			}
		})
	}
}
