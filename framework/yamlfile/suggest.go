package yamlfile

import (
	"fmt"
	"strings"
)

const (
	longestWord = 100
	longestList = 30
)

// Suggest ends a message about an unknown word: with the choice that it looks
// like, or else with all of a few choices.
func Suggest(word string, choices []string) string {
	if nearest, found := Nearest(word, choices); found {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(choices) == 0 || len(choices) > longestList {
		return ""
	}
	return "; choose from " + strings.Join(choices, ", ")
}

// Nearest finds the choice of which word is most likely a misspelling.
func Nearest(word string, choices []string) (nearest string, found bool) {
	if len(word) > longestWord {
		return "", false
	}
	best := 1 + max(1, len(word)/3)
	for _, choice := range choices {
		if len(choice) > longestWord {
			continue
		}
		if edits := distance(strings.ToLower(word), strings.ToLower(choice)); edits < best {
			nearest, best, found = choice, edits, true
		}
	}
	return nearest, found
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b string) int {
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		for j := range edits[i] {
			switch {
			case i == 0 || j == 0:
				edits[i][j] = i + j
			case a[i-1] == b[j-1]:
				edits[i][j] = edits[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				edits[i][j] = 1 + min(edits[i-2][j-2], edits[i-1][j], edits[i][j-1])
			default:
				edits[i][j] = 1 + min(edits[i-1][j-1], edits[i-1][j], edits[i][j-1])
			}
		}
	}
	return edits[len(a)][len(b)]
}
