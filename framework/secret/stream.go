package secret

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

const (
	// minCutSecret is how much of a secret's start is hidden when the output ends in it.
	minCutSecret = 8
	// maxKey is how much is hidden after the start of a private key that never ends.
	maxKey = 16 << 10
	keyEnd = "PRIVATE KEY-----"
)

var keyStarts = []string{
	"-----BEGIN " + keyEnd, "-----BEGIN RSA " + keyEnd, "-----BEGIN EC " + keyEnd,
	"-----BEGIN DSA " + keyEnd, "-----BEGIN OPENSSH " + keyEnd, "-----BEGIN ENCRYPTED " + keyEnd,
}

// A Stream hides secrets and PEM private keys. It holds back
// what may be the start of one until more comes. Its writer must not fail.
type Stream struct {
	out     io.Writer
	secrets [][]byte
	held    []byte
	// hidden is how many bytes at the start of held the last marker stands for already.
	hidden int
}

type span struct{ start, end int }

// Stream passes what is written to it on to out.
func (s Set) Stream(out io.Writer) *Stream {
	w := &Stream{out: out}
	for _, secret := range s {
		w.secrets = append(w.secrets, []byte(secret))
	}
	return w
}

func (w *Stream) Write(data []byte) (int, error) {
	w.held = append(w.held, data...)
	spans, undecided := w.scan()
	w.release(spans, undecided)
	return len(data), nil
}

// Flush ends the stream.
func (w *Stream) Flush() {
	spans, undecided := w.scan()
	if len(w.held)-undecided >= minCutSecret {
		spans = append(spans, span{undecided, len(w.held)})
	}
	w.release(spans, len(w.held))
}

// scan finds what to hide in held, and from where on it cannot tell yet.
func (w *Stream) scan() (spans []span, undecided int) {
	text := w.held
	undecided = len(text)
	for _, secret := range w.secrets {
		for at := indexFrom(text, secret, 0); at >= 0; at = indexFrom(text, secret, at+1) {
			spans = append(spans, span{at, at + len(secret)})
		}
		undecided = min(undecided, cutStart(text, secret))
	}
	hasKeys := bytes.Contains(text, []byte(keyEnd))
	for _, keyStart := range keyStarts {
		start := []byte(keyStart)
		undecided = min(undecided, cutStart(text, start))
		for from := 0; hasKeys; {
			at := indexFrom(text, start, from)
			if at < 0 {
				break
			}
			from = at + len(start)
			body := text[from:min(len(text), from+maxKey)]
			if end := bytes.Index(body, []byte(keyEnd)); end >= 0 {
				// The marker that was found may start another key; the next round sees to that.
				spans = append(spans, span{at, from + end + len(keyEnd)})
			} else if len(body) == maxKey {
				spans = append(spans, span{at, from + maxKey})
			} else {
				undecided = min(undecided, at)
			}
		}
	}
	return spans, undecided
}

// release writes held up to limit, with one marker for each run of spans that overlap.
func (w *Stream) release(spans []span, limit int) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	done := w.hidden
	for _, s := range spans {
		if s.start >= limit {
			break
		}
		if s.start >= done {
			_, _ = w.out.Write(w.held[done:s.start])
			_, _ = io.WriteString(w.out, Marker)
		}
		done = max(done, s.end)
	}
	if done < limit {
		_, _ = w.out.Write(w.held[done:limit])
	}
	w.hidden = max(0, done-limit)
	w.held = append(w.held[:0], w.held[limit:]...)
}

func indexFrom(text, wanted []byte, from int) int {
	if at := bytes.Index(text[from:], wanted); at >= 0 {
		return from + at
	}
	return -1
}

// cutStart returns the offset from which the end of text is a prefix of wanted, or else len(text).
func cutStart(text, wanted []byte) int {
	for at := indexFrom(text, wanted[:1], max(0, len(text)-len(wanted)+1)); at >= 0; at = indexFrom(text, wanted[:1], at+1) {
		if bytes.HasPrefix(wanted, text[at:]) {
			return at
		}
	}
	return len(text)
}
