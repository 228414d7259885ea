package main

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/kubeskew/kubeskew/framework/result"
)

// onTerminal says that w can be redrawn in place.
func onTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(w io.Writer) bool { return onTerminal(w) && os.Getenv("NO_COLOR") == "" }

// exitFor ends a command that has printed its verdict.
func exitFor(verdict result.Outcome) error {
	switch verdict {
	case result.Pass:
		return nil
	case result.Fail:
		return exitError{code: exitFail}
	}
	return exitError{code: exitInconclusive}
}
