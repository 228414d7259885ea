package main

import (
	"encoding/json"
	"io"
)

// An answer is what inspect and audit find, for people or as JSON.
type answer interface{ Print(io.Writer) }

func printAnswer(w io.Writer, found answer, asJSON bool) error {
	if !asJSON {
		found.Print(w)
		return nil
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(found)
}
