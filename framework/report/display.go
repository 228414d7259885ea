package report

import "github.com/kubeskew/kubeskew/framework/display"

// These are display's own.
var (
	Printable = display.Printable
	Line      = display.Line
	Defuse    = display.Defuse
	FirstOf   = display.FirstOf
)
