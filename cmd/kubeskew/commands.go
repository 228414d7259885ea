package main

import "github.com/spf13/cobra"

// addCommands groups the subcommands by who uses them.
func addCommands(root *cobra.Command) {
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"If you maintain a tool:", []*cobra.Command{
			initCommand(), runCommand(), reportCommand(), rejudgeCommand(), diffCommand(), compareBuildsCommand(), mergeCommand(), profilesCommand(),
		}},
		{"If you are about to upgrade a cluster:", []*cobra.Command{inspectCommand(), auditCommand(), fieldsCommand()}},
		{"If you sell a tool, or buy one:", []*cobra.Command{certifyCommand(), verifyCommand(), reproduceCommand()}},
		{"To look after this machine:", []*cobra.Command{doctorCommand(), versionsCommand(), cleanCommand(), versionCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			explainArguments(command)
		}
		root.AddCommand(group.commands...)
	}
	root.AddCommand(workerCommand())
}
