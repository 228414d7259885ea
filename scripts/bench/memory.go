package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"
)

// peakMemory samples the resident sets of the parent and its workers, in MB, through a whole matrix.
func (b *bench) peakMemory(ctx context.Context) (peak float64, err error) {
	done := make(chan error, 1)
	go func() {
		_, err := b.timeSpecimen(ctx, &b.patching, 1, nil, "--parallel", "2", noWatch)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return peak, err
		case <-time.After(100 * time.Millisecond):
		}
		now, err := b.residentMB()
		if err != nil {
			return 0, errors.Join(err, <-done)
		}
		peak = max(peak, now)
	}
}

func (b *bench) residentMB() (float64, error) {
	processes, err := descendants()
	kilobytes := 0
	for _, process := range processes {
		if process.name == filepath.Base(b.kubeskew) {
			kilobytes += process.residentKB
		}
	}
	return float64(kilobytes) * 1024 / 1e6, err
}
