package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// A checkedWriter remembers a failed write to standard output, so that no command need check each line.
type checkedWriter struct {
	io.Writer
	failure error
}

func (w *checkedWriter) Write(text []byte) (int, error) {
	n, err := w.Writer.Write(text)
	if err != nil {
		w.failure = err
	}
	return n, err
}

// explain adds a failed write to a command's own error. A command whose output was lost did not succeed.
func (w *checkedWriter) explain(err error) error {
	if w.failure == nil {
		return err
	}
	lost := fmt.Errorf("the output is incomplete: %w", w.failure)
	if err == nil || errors.Is(err, w.failure) {
		return exitError{exitInconclusive, lost}
	}
	exit := exitOf(err)
	return exitError{exit.code, errors.Join(exit.cause, lost)}
}

// knownSecrets are those in the inputs of this process's command.
var knownSecrets = secret.NewSet()

// A redactingFile hides secrets in errors and progress, which are printed before there is a report to redact.
type redactingFile struct{ file *os.File }

func (f redactingFile) Fd() uintptr { return f.file.Fd() }

func (f redactingFile) Write(text []byte) (int, error) {
	if _, err := f.file.WriteString(knownSecrets.Hide(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// terminalColumns is the width of the terminal that w is, or 0 if w cannot be redrawn in place.
func terminalColumns(w io.Writer) int {
	if checked, ok := w.(*checkedWriter); ok {
		w = checked.Writer
	}
	file, ok := w.(interface{ Fd() uintptr })
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	const usual = 80 // for a terminal that has not been told its size
	return cmp.Or(columns, usual)
}

func wantsColour(w io.Writer) bool { return terminalColumns(w) > 0 && os.Getenv("NO_COLOR") == "" }

const verboseFlag = "verbose"

func addVerboseFlag(cmd *cobra.Command) {
	cmd.Flags().Bool(verboseFlag, false, "print the details too")
}

// styleOf is for a command that has called addVerboseFlag.
func styleOf(cmd *cobra.Command) report.Style {
	verbose, _ := cmd.Flags().GetBool(verboseFlag)
	return report.Style{Colour: wantsColour(cmd.OutOrStdout()), Verbose: verbose}
}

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
