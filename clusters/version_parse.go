package clusters

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The words that stand for versions.
const (
	All    = "all"
	Latest = "latest"
)

// lastPlausibleMinor tells a version that is still to come from a slip such as 1.130.
const lastPlausibleMinor = 99

var (
	versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,3}|0)(?:\.([1-9]\d{0,3}|0))?$`)
	// buildPattern finds the minor of v1.34.1-eks-abc123, v1.30.3+k3s1 or v1.38.0-rc.0.
	buildPattern = regexp.MustCompile(`^(v?1\.\d+)\.\d+[-+][0-9A-Za-z][-+.0-9A-Za-z]*$`)
	// rangeEnd tells the dash of a range from that of a build.
	rangeEnd  = regexp.MustCompile(`-(latest|all|v?1\.\d\d)`)
	rangeDash = regexp.MustCompile(`\s*[-–]\s*`)
	// minorPattern finds what was probably meant in 30, 1.30.x or v0.30.3.
	minorPattern = regexp.MustCompile(`^\D*(?:[01][._]?)?(\d\d)(?:\D|$)`)
)

// ParseRelease reads 1.30, 1.30.3 or v1.30.3, and no other form.
func ParseRelease(text string) (version Version, ok bool) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, false
	}
	version.Exact = parts[2] != ""
	version.Minor, _ = strconv.Atoi(parts[1])
	version.Patch, _ = strconv.Atoi(parts[2])
	return version, true
}

// ParseVersion reads one version as a user writes it: 1.30, v1.30.3, latest or
// v1.30.3-gke.100. A vendor's build or a prerelease stands for its minor: we
// cannot get that very server, and its patch release would cost a compile.
func ParseVersion(text string) (Version, error) {
	text = strings.TrimSpace(text)
	if text == Latest {
		return Version{Minor: NewestMinor}, nil
	}
	release := text
	if isBuild(text) {
		release = buildPattern.FindStringSubmatch(text)[1]
	}
	version, ok := ParseRelease(release)
	switch {
	case !ok:
		return Version{}, fmt.Errorf("%.40q is not a Kubernetes version; %s", text, suggestVersion(text))
	case version.Minor < OldestMinor:
		meant := OldestMinor
		if expected(version.Minor * 10) {
			// YAML reads an unquoted 1.30 as the number 1.3.
			meant = version.Minor * 10
		}
		return Version{}, fmt.Errorf("version %s is older than 1.%d, the first that kubeskew supports; did you mean \"1.%d\"?", version, OldestMinor, meant)
	case version.Minor > lastPlausibleMinor:
		return Version{}, fmt.Errorf("there is no Kubernetes %s; %s", version, suggestMinor(version.Minor%100, version.Minor/10))
	}
	return version, nil
}

func isBuild(text string) bool { return buildPattern.MatchString(text) && !rangeEnd.MatchString(text) }

// expected says whether a minor is worth suggesting: it is in the catalogue, or due within a year.
func expected(minor int) bool { return minor >= OldestMinor && minor <= NewestMinor+3 }

func suggestVersion(text string) string {
	parts := minorPattern.FindStringSubmatch(text)
	if parts == nil {
		return versionForms
	}
	minor, _ := strconv.Atoi(parts[1])
	return suggestMinor(minor)
}

func suggestMinor(candidates ...int) string {
	if i := slices.IndexFunc(candidates, expected); i >= 0 {
		return fmt.Sprintf("did you mean \"1.%d\"?", candidates[i])
	}
	return versionForms
}

const versionForms = "write 1.30, v1.30.3, latest, all, a list such as 1.23,1.30 or a range such as 1.23-1.34"

// ParseVersions reads versions, ranges of minors and "all", separated by commas
// or spaces. The result is sorted and has no repeats.
func ParseVersions(text string) ([]Version, error) {
	var versions []Version
	for _, item := range splitItems(text) {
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

// ParseRunVersions is ParseVersions for one run, whose report has one release of each minor.
func ParseRunVersions(text string) ([]Version, error) {
	versions, err := ParseVersions(text)
	for i := 1; i < len(versions); i++ {
		if versions[i].Minor == versions[i-1].Minor {
			return nil, fmt.Errorf("it has both %s and %s, and a report has one release of each minor; make two runs", versions[i-1], versions[i])
		}
	}
	return versions, err
}

// IsOpenEnded says that a list of versions will grow with the catalogue.
func IsOpenEnded(text string) bool {
	return slices.ContainsFunc(splitItems(text), func(item string) bool { return item == All || strings.HasSuffix(item, Latest) })
}

func splitItems(text string) []string {
	return strings.Fields(strings.ReplaceAll(rangeDash.ReplaceAllString(text, "-"), ",", " "))
}

func parseItem(item string) ([]Version, error) {
	if item == All {
		return AllVersions(), nil
	}
	from, to, isRange := strings.Cut(item, "-")
	if !isRange || isBuild(item) {
		version, err := ParseVersion(item)
		return []Version{version}, err
	}
	for _, end := range []string{from, to} {
		if end != Latest && !versionPattern.MatchString(end) {
			return nil, fmt.Errorf("%.40q is neither a version nor a range; %s", item, versionForms)
		}
	}
	first, err := ParseVersion(from)
	if err != nil {
		return nil, err
	}
	last, err := ParseVersion(to)
	if err != nil {
		return nil, err
	}
	if to == Latest {
		// A range up to "latest" may start at a minor that is newer than the catalogue.
		last.Minor = max(first.Minor, last.Minor)
	}
	if first.Exact || last.Exact || first.Minor > last.Minor {
		return nil, fmt.Errorf("a range goes from an older minor to a newer one, unlike %q; did you mean \"1.%d-1.%d\"?",
			item, min(first.Minor, last.Minor), max(first.Minor, last.Minor))
	}
	return minors(first.Minor, last.Minor), nil
}
