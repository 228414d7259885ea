package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

func splitLines(text string) []string {
	if text = strings.TrimRight(text, " \r\n"); text == "" {
		return nil
	}
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

func lastOf(items []string, limit int) []string { return items[max(0, len(items)-limit):] }

// endsOf keeps the first and the last lines.
func endsOf(lines []string, each int) []string {
	if len(lines) <= 2*each+1 {
		return lines
	}
	return slices.Concat(lines[:each], []string{"[...]"}, lastOf(lines, each))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// VersionRanges writes 1.23, 1.29, 1.30 and 1.31 as "1.23, 1.29-1.31".
func VersionRanges(versions []string) string {
	versions = slices.Compact(slices.SortedFunc(slices.Values(versions), result.CompareVersions))
	isMinor := func(i int) bool { return strings.Count(versions[i], ".") == 1 }
	var ranges []string
	for first := 0; first < len(versions); {
		last := first
		for last+1 < len(versions) && isMinor(last) && isMinor(last+1) && result.Minor(versions[last+1]) == result.Minor(versions[last])+1 {
			last++
		}
		if last == first {
			ranges = append(ranges, versions[first])
		} else {
			ranges = append(ranges, versions[first]+"-"+versions[last])
		}
		first = last + 1
	}
	return strings.Join(ranges, ", ")
}

// set holds distinct items in the order in which they came. It leaves out the zero value.
type set[T comparable] struct {
	items []T
	has   map[T]bool
}

func (s *set[T]) add(item T) {
	var zero T
	if item == zero || s.has[item] {
		return
	}
	if s.has == nil {
		s.has = map[T]bool{}
	}
	s.has[item] = true
	s.items = append(s.items, item)
}

func (s *set[T]) addAll(items []T) {
	for _, item := range items {
		s.add(item)
	}
}

// clipMiddle keeps both ends of a long line: the start says what failed, and a wrapped error ends with why.
func clipMiddle(text string, limit int) string {
	const mark = " [...] "
	letters := []rune(text)
	if len(letters) <= limit {
		return text
	}
	start := limit / 3
	end := limit - start - len(mark)
	return string(letters[:start]) + mark + string(letters[len(letters)-end:])
}
