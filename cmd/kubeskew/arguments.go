package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// explainArguments adds the command's usage and examples to cobra's "accepts 1 arg(s)".
func explainArguments(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := check(cmd, args)
		if err == nil {
			return nil
		}
		help := "Usage: " + cmd.UseLine()
		if cmd.Example != "" {
			help += "\nFor example:\n" + cmd.Example
		}
		if len(args) == 0 {
			return fmt.Errorf("%s needs an argument\n%s", cmd.Name(), help)
		}
		return fmt.Errorf("%s: %w\n%s", cmd.Name(), err, help)
	}
}
