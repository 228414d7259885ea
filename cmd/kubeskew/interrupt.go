package main

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// interruptGrace is how long a command may take to notice a signal.
const interruptGrace = time.Second

var errInterrupted = exitError{exitInconclusive, errors.New("interrupted")}

// mustCleanUp is set once a command has clusters or a tool to stop, and so may take its time after a signal.
var mustCleanUp atomic.Bool

// untilInterrupted runs a command, but does not wait for one that ignores the end of ctx, as a read
// from a terminal or a pipe does. Guards remove its temporary folders and processes when we exit.
func untilInterrupted(ctx context.Context, command func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- command(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		if err != nil && exitOf(err).code == exitUsage {
			return errInterrupted // the error comes from the signal, and is not the user's mistake
		}
		return err
	case <-time.After(interruptGrace):
	}
	if mustCleanUp.Load() {
		return <-done
	}
	return errInterrupted
}
