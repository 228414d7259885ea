package profile

import "time"

// WatchOr is the profile's watch, or fallback if it has none.
func (p *Profile) WatchOr(fallback time.Duration) time.Duration {
	if p.Watch == "" {
		return fallback
	}
	watch, _ := time.ParseDuration(p.Watch) // loading has checked it
	return watch
}

func (v *validator) watch() {
	if watch, err := time.ParseDuration(v.Watch); v.Watch != "" && (err != nil || watch < 0) {
		v.fault(place{"watch"}, "watch is %.60q; give a time with its unit, such as 90s or 2m", v.Watch)
	}
}
