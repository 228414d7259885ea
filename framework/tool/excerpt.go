package tool

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	// A message quotes at most this much of a log.
	maxTail      = 4 << 10
	maxTailLines = 20
	// keptLines is what stays of a stack, or of a dumped object that would fill the quotation.
	keptLines = 3
)

var (
	// frame matches the lines of a stack in Node, Java, .NET, Ruby, Rust and Go.
	frame = regexp.MustCompile(`^\s+(at |from \S+:\d|\.\.\. \d+ |\d+: +\S+( - \S+)?$)|^goroutine \d+ .*\]:$|^(r\w{1,5}|[cfg]s) +0x[0-9a-f]+$`)
	// A Go frame has its function on the line before, and a Python frame its source on the lines after.
	goFrame     = regexp.MustCompile(`^\t\S+\.(go|s):\d+`)
	pythonFrame = regexp.MustCompile(`^  File ".*", line \d+`)
)

// LastLines is the end of a program's output, with each stack cut short so that the error above it is seen.
func LastLines(output []byte) string {
	lines := strings.Split(strings.ReplaceAll(string(bytes.TrimSpace(output)), "\r\n", "\n"), "\n")
	lines = shorten(lines, keptLines+1, inStacks(lines))
	indented := make([]bool, len(lines))
	for i, line := range lines {
		indented[i] = strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
	}
	lines = shorten(lines, maxTailLines, indented)
	end := strings.Join(lines[max(0, len(lines)-maxTailLines):], "\n")
	return strings.ToValidUTF8(string(lastBytes([]byte(end), maxTail)), "\uFFFD")
}

func inStacks(lines []string) []bool {
	marks, inPython := make([]bool, len(lines)), false
	for i, line := range lines {
		inPython = pythonFrame.MatchString(line) || inPython && strings.HasPrefix(line, "    ")
		marks[i] = inPython || frame.MatchString(line) || line == "" && i > 0 && marks[i-1]
		if i > 0 && goFrame.MatchString(line) {
			marks[i-1], marks[i] = true, true
		}
	}
	return marks
}

// shorten cuts each run of marked lines that is longer than the limit.
func shorten(lines []string, limit int, marks []bool) (short []string) {
	for len(lines) > 0 {
		length := slices.Index(marks, !marks[0])
		if length < 0 {
			length = len(marks)
		}
		if marks[0] && length > limit {
			short = append(append(short, lines[:keptLines]...), "    ...")
		} else {
			short = append(short, lines[:length]...)
		}
		lines, marks = lines[length:], marks[length:]
	}
	return short
}
