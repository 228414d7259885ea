package tool

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	redacted = "[redacted]"
	// minSecret spares values such as "1", which would make the log unreadable.
	minSecret = 4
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

// spellings gives the ways in which logs show values: plain, in base64, and quoted for JSON or Go.
func spellings(values []string) []string {
	var all []string
	for _, value := range values {
		plain := strings.TrimSpace(value)
		if len(plain) < minSecret {
			continue
		}
		forJSON, _ := json.Marshal(plain)
		forGo := strconv.Quote(plain)
		all = append(all, plain, base64.StdEncoding.EncodeToString([]byte(value)), string(forJSON[1:len(forJSON)-1]), forGo[1:len(forGo)-1])
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func redact(text string, secrets []string) string {
	var result strings.Builder
	r := newRedactor(&result, secrets)
	_, _ = io.WriteString(r, text)
	r.flush()
	return result.String()
}

// A redactor hides secrets and PEM private keys in one stream. It holds back
// what may be the start of one until more comes. Its writer must not fail.
type redactor struct {
	out     io.Writer
	secrets [][]byte
	held    []byte
	// hidden is how many bytes at the start of held the last marker stands for already.
	hidden int
}

type span struct{ start, end int }

func newRedactor(out io.Writer, secrets []string) *redactor {
	r := &redactor{out: out}
	for _, secret := range secrets {
		r.secrets = append(r.secrets, []byte(secret))
	}
	return r
}

func (r *redactor) Write(data []byte) (int, error) {
	r.held = append(r.held, data...)
	spans, undecided := r.scan()
	r.release(spans, undecided)
	return len(data), nil
}

// flush ends the stream.
func (r *redactor) flush() {
	spans, undecided := r.scan()
	if len(r.held)-undecided >= minCutSecret {
		spans = append(spans, span{undecided, len(r.held)})
	}
	r.release(spans, len(r.held))
}

// scan finds what to hide in held, and from where on it cannot tell yet.
func (r *redactor) scan() (spans []span, undecided int) {
	text := r.held
	undecided = len(text)
	for _, secret := range r.secrets {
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
func (r *redactor) release(spans []span, limit int) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	done := r.hidden
	for _, s := range spans {
		if s.start >= limit {
			break
		}
		if s.start >= done {
			_, _ = r.out.Write(r.held[done:s.start])
			_, _ = io.WriteString(r.out, redacted)
		}
		done = max(done, s.end)
	}
	if done < limit {
		_, _ = r.out.Write(r.held[done:limit])
	}
	r.hidden = max(0, done-limit)
	r.held = append(r.held[:0], r.held[limit:]...)
}

func indexFrom(text, wanted []byte, from int) int {
	if at := bytes.Index(text[from:], wanted); at >= 0 {
		return from + at
	}
	return -1
}

// cutStart is where text ends in a part of wanted's start, or else its length.
func cutStart(text, wanted []byte) int {
	for at := indexFrom(text, wanted[:1], max(0, len(text)-len(wanted)+1)); at >= 0; at = indexFrom(text, wanted[:1], at+1) {
		if bytes.HasPrefix(wanted, text[at:]) {
			return at
		}
	}
	return len(text)
}
