package display

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本\n\ttab": "plain é 日本\n\ttab",
		"a\x1b[2Jb\rc":      `a\x1b[2Jb\rc`,
		"\xff\u009b\u202e":  `\xff\u009b\u202e`,
		"one\r\ntwo":        "one\ntwo",
	} {
		if got := Printable(text); got != want || !utf8.ValidString(got) {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWrapNeverBreaksAPath(t *testing.T) {
	const path = `spec.template.metadata.annotations["example.com/a-long-key"]`
	got := Wrap("it lost "+path+" on the way there", 12)
	if want := []string{"it lost", path, "on the way", "there"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTable(t *testing.T) {
	const red = "\x1b[31mno\x1b[0m"
	table := NewTable("name", "ok", "why")
	table.Add("a", red, "x")
	table.Add("longer", "yes", "")
	if got, want := table.Columns(2), "name    ok   why\na       "+red+"   x\nlonger  yes\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	table.Rows = table.Rows[1:]
	if got, want := table.Markdown(), "| name | ok | why |\n| --- |:---:|:---:|\n| longer | yes |  |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
