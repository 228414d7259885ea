// Package display lays out text and tables for a terminal, and makes untrusted text safe to show.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes untrusted text safe for a terminal. It keeps line feeds and
// tabs, and spells out other control characters and invalid UTF-8, as in \x1b.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || !printable(r) }) {
		return text
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if printable(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}

func printable(r rune) bool { return r == '\n' || r == '\t' || unicode.IsGraphic(r) }

// Line is Printable for text that must stay on one line of bounded length.
func Line(text string) string {
	const longest = 2000
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, Printable(Clip(text, longest)))
}

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count, cut := 0, 0
	for offset := range text {
		if count == limit-len("...") {
			cut = offset
		}
		if count++; count > limit {
			return text[:cut] + "..."
		}
	}
	return text
}

// Defuse keeps a CI runner that reads the output from taking a tool's text for a command.
func Defuse(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `\::`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\[`)
}

// FirstOf keeps the first items, and says how many more there are.
func FirstOf(items []string, limit int) []string {
	if len(items) <= limit+1 {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}

// Wrap breaks text at spaces only, so that a path can still be copied and searched for.
func Wrap(text string, columns int) []string {
	var lines []string
	line, used := "", 0
	for i, word := range strings.Split(text, " ") {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
			line, used = word, length
		case used+1+length > columns && strings.Trim(line, " -") != "": // a list's dash stays with its item
			lines = append(lines, line)
			line, used = word, length
		default:
			line, used = line+" "+word, used+1+length
		}
	}
	return append(lines, line)
}
