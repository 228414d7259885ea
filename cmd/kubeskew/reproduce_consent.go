package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kubeskew/kubeskew/framework/display"
)

const consentFlag = "run-vendor-code"

// askConsent says whose certificate it is and what it would run, and fails unless the customer agrees.
func askConsent(cmd *cobra.Command, foreign []string, signed bool) error {
	out := cmd.ErrOrStderr()
	if signed {
		fmt.Fprintln(out, "The certificate's signature is valid.")
	} else {
		fmt.Fprintln(out, "The certificate's signature was not checked, so anyone may have made it. Give --key to check it.")
	}
	if len(foreign) == 0 {
		return nil
	}
	fmt.Fprintln(out, "Besides your --binary, repeating the run takes these:")
	for _, line := range foreign {
		fmt.Fprintln(out, " ", display.Defuse(display.Printable(strings.ReplaceAll(line, "\n", `\n`))))
	}
	fmt.Fprintln(out, "They get an empty home folder and a clean environment, but run as you, and can reach your files and network.")
	if agreed, _ := cmd.Flags().GetBool(consentFlag); agreed {
		return nil
	}
	if in, isFile := cmd.InOrStdin().(*os.File); !isFile || !term.IsTerminal(int(in.Fd())) {
		return fmt.Errorf("nothing was run. Read the certificate's inputs and, if you trust them, add --%s", consentFlag)
	}

	fmt.Fprint(out, "Run them? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	return errors.New("nothing was run")
}
