package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/kubeskew/kubeskew/framework/display"
)

// Progress shows what each of several jobs is doing. It is safe for concurrent use.
type Progress struct {
	w    io.Writer
	live bool

	mu      sync.Mutex
	rows    []*progressRow
	drawn   int
	stopped bool
	ticker  *time.Timer
}

type progressRow struct {
	name, message string
	since         time.Time
	done          bool
}

// NewProgress starts a display. A live one is redrawn in place; any other prints plain lines.
func NewProgress(w io.Writer, live bool, rows []string) *Progress {
	p := &Progress{w: w, live: live}
	for _, name := range rows {
		p.rows = append(p.rows, &progressRow{name: name, message: "waiting"})
	}
	if live {
		p.tick()
	}
	return p
}

// Set says what a row is doing now. A row that is not there yet is added.
func (p *Progress) Set(row, message string) { p.update(row, message, false) }

// Done gives a row its last message.
func (p *Progress) Done(row, summary string) { p.update(row, summary, true) }

// Stop leaves the rows as they are. Nothing is printed after it returns.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live && !p.stopped {
		p.ticker.Stop()
		p.draw()
	}
	p.stopped = true
}

func (p *Progress) update(name, message string, done bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	index := slices.IndexFunc(p.rows, func(r *progressRow) bool { return r.name == name })
	if index < 0 {
		index, p.rows = len(p.rows), append(p.rows, &progressRow{name: name})
	}
	row, message := p.rows[index], display.Line(message)
	if p.stopped || row.done || row.message == message && !done {
		return
	}
	row.message, row.since, row.done = message, time.Now(), done
	if !p.live {
		fmt.Fprintln(p.w, display.Defuse(p.text(row)))
	}
}

func (p *Progress) text(row *progressRow) string {
	longest := 0
	for _, r := range p.rows {
		longest = max(longest, len(r.name))
	}
	return pad(display.Line(row.name), longest) + "  " + row.message
}

func (p *Progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.stopped {
		p.draw()
		p.ticker = time.AfterFunc(200*time.Millisecond, p.tick)
	}
}

// draw keeps within the window, since the cursor cannot go back over a line that wrapped or scrolled.
func (p *Progress) draw() {
	columns, height := width, len(p.rows)+1
	if file, ok := p.w.(interface{ Fd() uintptr }); ok {
		if c, h, err := term.GetSize(int(file.Fd())); err == nil && c > 10 && h > 1 {
			columns, height = c, h
		}
	}
	rows := slices.Clone(p.rows)
	for len(rows) >= height {
		hidden := slices.IndexFunc(rows, func(r *progressRow) bool { return r.done })
		if hidden < 0 {
			hidden = len(rows) - 1
		}
		rows = slices.Delete(rows, hidden, hidden+1)
	}

	var frame strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&frame, "\r\x1b[%dA", p.drawn)
	}
	for _, row := range rows {
		text := p.text(row)
		if elapsed := time.Since(row.since); !row.done && !row.since.IsZero() && elapsed >= 2*time.Second {
			text += fmt.Sprintf(" (%s)", elapsed.Truncate(time.Second))
		}
		frame.WriteString(display.Clip(text, columns-1) + "\x1b[K\n")
	}
	p.drawn = len(rows)
	_, _ = io.WriteString(p.w, frame.String()+"\x1b[J")
}
