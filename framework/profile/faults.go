package profile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

type place = yamlfile.Place

const maxFaults = 10

// validator collects a profile's faults, so that one attempt shows several.
type validator struct {
	*Loaded
	faults []error
	// found counts duplicate faults too, since looking up each one's line takes time.
	found int
}

func (v *validator) full() bool { return v.found >= maxFaults }

func (v *validator) fault(at place, format string, args ...any) {
	if v.full() {
		return
	}
	v.found++
	fault := v.document.Errorf(at, format, args...)
	if !slices.ContainsFunc(v.faults, func(known error) bool { return known.Error() == fault.Error() }) {
		v.faults = append(v.faults, fault)
	}
}

func (v *validator) err() error {
	line := func(err error) int {
		fault, _ := errors.AsType[*yamlfile.Error](err)
		return fault.Line
	}
	slices.SortStableFunc(v.faults, func(a, b error) int { return cmp.Compare(line(a), line(b)) })
	return errors.Join(v.faults...)
}
