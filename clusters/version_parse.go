package clusters

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,3}|0)(?:\.([1-9]\d{0,3}|0))?$`)
	// minorPattern finds what was probably meant in 30, 1.30.x or v1.30.3-gke.1.
	minorPattern = regexp.MustCompile(`^\D*(?:[01][._]?)?(\d\d)(?:\D|$)`)
)

// AllVersions lists the supported minors, oldest first.
func AllVersions() []Version { return minors(OldestMinor, NewestMinor) }

func minors(first, last int) []Version {
	var versions []Version
	for minor := first; minor <= last; minor++ {
		versions = append(versions, Version{Minor: minor})
	}
	return versions
}

// Compare orders versions oldest first, a minor before its patch releases.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.patchRank(), other.patchRank()))
}

func (v Version) patchRank() int {
	if !v.Exact {
		return -1
	}
	return v.Patch
}

// Admits says whether a release is one that v asks for.
func (v Version) Admits(release Version) bool {
	return v.Minor == release.Minor && (!v.Exact || v == release)
}

// ParseVersion reads one supported version: 1.30, 1.30.3 or v1.30.3.
func ParseVersion(text string) (Version, error) {
	text = strings.TrimSpace(text)
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("%.40q is not a Kubernetes version; %s", text, suggestVersion(text))
	}
	version := Version{Exact: parts[2] != ""}
	version.Minor, _ = strconv.Atoi(parts[1])
	version.Patch, _ = strconv.Atoi(parts[2])
	if supported(version.Minor) {
		return version, nil
	}
	nearest := min(max(version.Minor, OldestMinor), NewestMinor)
	if supported(version.Minor * 10) {
		// YAML reads an unquoted 1.30 as the number 1.3.
		nearest = version.Minor * 10
	}
	return Version{}, fmt.Errorf("version %s is outside the supported 1.%d to 1.%d; did you mean \"1.%d\"?",
		version, OldestMinor, NewestMinor, nearest)
}

func supported(minor int) bool { return minor >= OldestMinor && minor <= NewestMinor }

func suggestVersion(text string) string {
	if parts := minorPattern.FindStringSubmatch(text); parts != nil {
		if minor, _ := strconv.Atoi(parts[1]); supported(minor) {
			return fmt.Sprintf("did you mean \"1.%d\"?", minor)
		}
	}
	return versionForms
}

const versionForms = "write 1.30, v1.30.3, a list such as 1.23,1.30 or a range such as 1.23-1.34"

// ParseVersions reads versions and ranges of minors, separated by commas or
// spaces. The result is sorted and has no repeats.
func ParseVersions(text string) ([]Version, error) {
	var versions []Version
	items := strings.Fields(strings.ReplaceAll(rangeDash.ReplaceAllString(text, "-"), ",", " "))
	for _, item := range items {
		found, err := parseItem(item)
		if err != nil {
			return nil, err
		}
		versions = append(versions, found...)
	}
	if len(versions) == 0 {
		return nil, errors.New("no Kubernetes version given; " + versionForms)
	}
	slices.SortFunc(versions, Version.Compare)
	return slices.Compact(versions), nil
}

var rangeDash = regexp.MustCompile(`\s*[-–]\s*`)

func parseItem(item string) ([]Version, error) {
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		version, err := ParseVersion(item)
		return []Version{version}, err
	}
	if !versionPattern.MatchString(from) || !versionPattern.MatchString(to) {
		return nil, fmt.Errorf("%.40q is neither a version nor a range; %s", item, versionForms)
	}
	first, err := ParseVersion(from)
	if err != nil {
		return nil, err
	}
	last, err := ParseVersion(to)
	if err != nil {
		return nil, err
	}
	if first.Exact || last.Exact || first.Minor > last.Minor {
		return nil, fmt.Errorf("a range goes from an older minor to a newer one, unlike %q; did you mean \"1.%d-1.%d\"?",
			item, min(first.Minor, last.Minor), max(first.Minor, last.Minor))
	}
	return minors(first.Minor, last.Minor), nil
}
