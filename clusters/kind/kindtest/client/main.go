// Command client hands its command line to the stand-in engine.
package main

import (
	"fmt"
	"io"
	"net/rpc"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeskew/kubeskew/clusters/kind/kindtest/wire"
)

func main() {
	if err := forward(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func forward() error {
	request := wire.Request{Program: filepath.Base(os.Args[0]), Args: os.Args[1:]}
	engine, err := rpc.Dial("unix", os.Getenv(wire.SocketVariable))
	if err != nil {
		return err
	}
	defer engine.Close()
	if slices.Contains(request.Args, "-i") {
		if request.Stdin, err = io.ReadAll(os.Stdin); err != nil {
			return err
		}
	}
	var stdout string
	if err := engine.Call("Engine.Answer", request, &stdout); err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(stdout)
	return err
}
