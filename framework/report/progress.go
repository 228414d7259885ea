package report

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/jedib0t/go-pretty/v6/progress"

	"github.com/kubeskew/kubeskew/framework/display"
)

// Progress shows what each of several jobs is doing. It is safe for concurrent use.
type Progress struct {
	w         io.Writer
	options   ProgressOptions
	nameWidth int
	// drawn is closed when a live display has drawn its last frame.
	drawn chan struct{}

	mu   sync.Mutex
	rows map[string]*progressRow
}

// ProgressOptions choose between a display that is redrawn in place, and plain lines.
type ProgressOptions struct {
	// Columns is the width of the terminal, or 0 for plain lines.
	Columns int
	// Verbose gives the routine steps a plain line too.
	Verbose bool
}

type progressRow struct {
	tracker progress.Tracker
	text    string
}

// NewProgress starts a display with these rows.
func NewProgress(w io.Writer, options ProgressOptions, names []string) *Progress {
	p := &Progress{w: w, options: options, drawn: make(chan struct{}), rows: map[string]*progressRow{}}
	for _, name := range names {
		p.nameWidth = max(p.nameWidth, len(name))
	}
	var trackers []*progress.Tracker
	for i, name := range names {
		p.rows[name] = &progressRow{tracker: progress.Tracker{Index: uint64(i), Message: p.textOf(name, "waiting")}}
		trackers = append(trackers, &p.rows[name].tracker)
	}
	go func() {
		defer close(p.drawn)
		if p.isLive() {
			p.drawUntilDone(trackers)
		}
	}()
	return p
}

func (p *Progress) isLive() bool { return p.options.Columns > 0 }

func (p *Progress) drawUntilDone(trackers []*progress.Tracker) {
	live := progress.NewWriter()
	live.SetOutputWriter(p.w)
	live.SetTerminalWidth(p.options.Columns - 1)
	live.SetUpdateFrequency(100 * time.Millisecond)
	live.SetAutoStop(true)
	live.SetSortBy(progress.SortByIndex)
	live.SetTrackerPosition(progress.PositionRight)
	live.SetStyle(progress.Style{
		Options: progress.StyleOptions{
			KeepTrackersTogether: true, TimeInProgressPrecision: time.Second, TimeDonePrecision: time.Second,
		},
		Visibility: progress.StyleVisibility{Time: true},
		Chars:      progress.StyleCharsDefault,
	})
	live.AppendTrackers(trackers)
	live.Render()
}

// Set says that a row has begun something that may take long, such as a download.
func (p *Progress) Set(name, message string) { p.update(name, message, true) }

// Step says that a row has begun one of the steps of every run.
func (p *Progress) Step(name, message string) { p.update(name, message, p.options.Verbose) }

// Done gives a row its last message.
func (p *Progress) Done(name, summary string) {
	p.Set(name, summary)
	p.rows[name].tracker.MarkAsDone()
}

// Stop leaves the rows as they are. Nothing is printed after it returns.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, row := range p.rows {
		if !row.tracker.IsDone() {
			row.tracker.MarkAsDone()
		}
	}
	<-p.drawn
}

func (p *Progress) update(name, message string, getsPlainLine bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	row, text := p.rows[name], p.textOf(name, message)
	if row.tracker.IsDone() || row.text == text {
		return
	}
	row.text = text
	row.tracker.UpdateMessage(text)
	if getsPlainLine && !p.isLive() {
		fmt.Fprintln(p.w, display.Defuse(text))
	}
}

func (p *Progress) textOf(name, message string) string {
	return pad(name, p.nameWidth) + "  " + display.Line(message)
}
