package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

// A sighting is what one minor did with a field or a check.
type sighting struct {
	shipped, gated bool
	// gates are those that were on for it.
	gates []string
}

// A history has the sightings by minor.
type history map[int]sighting

// withoutLapses counts a minor as needing a gate if a later one does. Some servers
// forgot to drop a field whose gate was off, and a range can tell only of the rule.
func (h history) withoutLapses() history {
	mended, neededLater := history{}, false
	for _, minor := range slices.Backward(slices.Sorted(maps.Keys(h))) {
		seen := h[minor]
		neededLater = neededLater || seen.gated && !seen.shipped
		seen.shipped = seen.shipped && !neededLater
		mended[minor] = seen
	}
	return mended
}

// storage sums a history up. It is an error if a range cannot tell all of it.
func (h history) storage() (storage catalogue.Storage, err error) {
	h, last := h.withoutLapses(), 0
	for _, version := range clusters.AllVersions() {
		minor, seen := version.Minor, h[version.Minor]
		if seen.shipped && storage.Since == 0 {
			storage.Since = minor
		}
		if seen.gated && !seen.shipped {
			if storage.GatedSince == 0 {
				storage.GatedSince = minor
			}
			storage.Gates = append(storage.Gates, seen.gates...)
		}
		if seen.gated {
			last = minor
		}
	}
	slices.Sort(storage.Gates)
	storage.Gates = slices.Compact(storage.Gates)
	if last != clusters.NewestMinor {
		storage.Until = last
	}
	for _, version := range clusters.AllVersions() {
		seen := h[version.Minor]
		if storage.StoredOn(version.Minor, false) != seen.shipped || storage.StoredOn(version.Minor, true) != seen.gated {
			return storage, fmt.Errorf("%s breaks the range %+v: it stores it as shipped: %t, with gates: %t", version, storage, seen.shipped, seen.gated)
		}
	}
	return storage, nil
}
