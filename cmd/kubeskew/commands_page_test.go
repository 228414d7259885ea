package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const commandsPage = checkout + "/docs/commands.md"

// describeCommands lists a flag that a command shares with run only once.
func describeCommands() string {
	var page strings.Builder
	page.WriteString("# Commands\n\nThis page is generated from the code. `kubeskew COMMAND --help` says more.\n")
	ofRun := runCommand().Flags()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		fmt.Fprintf(&page, "\n## %s\n\n%s: `%s`\n", cmd.CommandPath(), cmd.Short, strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		header, runsTool := "\n| Flag | Meaning |\n| --- | --- |\n", cmd.Name() != "run" && cmd.Flags().Lookup("settle") != nil
		if runsTool {
			page.WriteString("\nIt also takes the flags of [`run`](#kubeskew-run), except `--baseline` and `--keep`.\n")
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden || runsTool && ofRun.Lookup(f.Name) != nil {
				return
			}
			value, usage := pflag.UnquoteUsage(f)
			if !strings.Contains("|false|0|[]||", "|"+f.DefValue+"|") {
				usage += " (default: " + f.DefValue + ")"
			}
			fmt.Fprintf(&page, "%s| `%s` | %s |\n", header, strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
			header = ""
		})
		for _, below := range cmd.Commands() {
			visit(below)
		}
	}
	for _, cmd := range rootCommand().Commands() {
		if !cmd.Hidden {
			visit(cmd)
		}
	}
	return page.String()
}

func TestTheCommandsPageIsCurrent(t *testing.T) {
	t.Setenv("KUBESKEW_ASSETS", "")
	g, want := NewWithT(t), describeCommands()
	if *update {
		g.Expect(os.WriteFile(commandsPage, []byte(want), 0o644)).To(Succeed())
	}
	g.Expect(os.ReadFile(commandsPage)).To(BeEquivalentTo(want), "run go test ./cmd/kubeskew -run CommandsPage -update")
}
