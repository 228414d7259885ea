package record

import (
	"math"
	"strconv"
	"strings"
)

// upgrade turns a recording of an older format into the current one. Nothing else knows of older formats.
func (r *Recording) upgrade() {
	if r.Format >= 2 {
		return
	}
	r.Format = 2

	// Format 1 had a recording of its own for the planted fields, and others for the fixtures with a status.
	name, _, _ := strings.Cut(r.Name, ".")
	isPlanted := name == "future"
	round, isStatus := strings.CutPrefix(name, "status")
	r.Auxiliary = isPlanted || isStatus
	if isStatus {
		number, _ := strconv.Atoi(strings.TrimPrefix(round, "-")) // the first has none
		r.Number = max(number, 1)
	} else if isPlanted {
		r.Number = math.MaxInt32
	}
	for _, event := range r.Events {
		if event.Fixture != nil {
			event.Fixture.Planted = isPlanted
		}
		if event.Tool != nil && event.Tool.State == Started {
			event.Tool.Planted = isPlanted
		}
	}
}
