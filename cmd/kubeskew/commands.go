package main

import "github.com/spf13/cobra"

// commands lists the subcommands.
func commands() []*cobra.Command {
	return []*cobra.Command{
		// Testing a tool.
		runCommand(),
		rejudgeCommand(),
		compareBuildsCommand(),
		workerCommand(),

		// Writing a profile.
		initCommand(),
		profilesCommand(),

		// The catalogue.
		fieldsCommand(),

		// Reports.
		reportCommand(),
		diffCommand(),
		mergeCommand(),
		certifyCommand(),
		verifyCommand(),

		// Before an upgrade.
		inspectCommand(),
		auditCommand(),

		// API servers.
		versionsCommand(),
		doctorCommand(),

		// Leftovers.
		cleanCommand(),
	}
}
