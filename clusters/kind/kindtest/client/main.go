// Command client hands its command line to the stand-in engine.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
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
	engine, err := net.Dial("unix", os.Getenv(wire.SocketVariable))
	if err != nil {
		return err
	}
	defer engine.Close()
	if slices.Contains(request.Args, "-i") {
		if request.Stdin, err = io.ReadAll(os.Stdin); err != nil {
			return err
		}
	}
	if err := json.NewEncoder(engine).Encode(request); err != nil {
		return err
	}
	var reply wire.Reply
	if err := json.NewDecoder(engine).Decode(&reply); err != nil {
		return err
	}
	if reply.Error != "" {
		return errors.New(reply.Error)
	}
	_, err = os.Stdout.Write(reply.Stdout)
	return err
}
