package judge_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

var rounds = flag.Int("rounds", 5, "how often each story's recording is damaged")

func TestASavedRecordingGetsTheSameAnswer(t *testing.T) {
	t.Parallel()
	g, file := NewWithT(t), filepath.Join(t.TempDir(), record.FileName("main"))
	for _, r := range allRows() {
		s := r.told(t, true)
		var loaded []*record.Recording
		for _, recording := range s.recordings() {
			g.Expect(recording.Save(file)).To(Succeed())
			one, err := record.Load(file)
			g.Expect(err).NotTo(HaveOccurred())
			loaded = append(loaded, one)
		}
		g.Expect(hear(s.job, loaded...).ask(r.ask, s.family)).To(Equal(s.ask(r.ask)), r.name)
	}
}

// Anyone can hand a recording to rejudge, so no content may make the judge panic.
func TestADamagedRecordingNeverPanics(t *testing.T) {
	t.Parallel()
	var stories []*story
	var strangers []record.Event
	for _, r := range allRows() {
		s := r.told(t, true)
		// What tells a story from the others is at its end.
		stories, strangers = append(stories, s), append(strangers, s.recording.Events[max(0, s.position()-4):]...)
	}
	for i, s := range stories {
		for round := range *rounds {
			events := spoil(rand.New(rand.NewPCG(uint64(i), uint64(round))), s.recording.Events, strangers)
			if stack := panicOf(func() { s.askEverything(events) }); stack != "" {
				t.Errorf("%s, round %d: %s", allRows()[i].name, round, stack)
				break
			}
		}
	}
}

// FuzzRecording changes the text of a recording, behind its compression and checksum.
func FuzzRecording(f *testing.F) {
	for i := range allRows() {
		f.Add(uint(i), uint(i), uint(0), []byte("0"))
	}
	f.Fuzz(func(t *testing.T, row, fromEnd, cut uint, put []byte) {
		s, file := allRows()[row%uint(len(allRows()))].told(t, true), filepath.Join(t.TempDir(), record.FileName("main"))
		s.must(s.recording.Save(file))
		s.must(record.Rewrite(file, func(text string) string {
			at := len(text) - int(fromEnd%uint(len(text)))
			return text[:at] + string(put) + text[min(len(text), at+int(cut%256)):]
		}))
		if loaded, err := record.Load(file); err == nil {
			s.askEverything(loaded.Events)
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(file)))
		}
	})
}

func panicOf(do func()) (stack string) {
	defer func() {
		if cause := recover(); cause != nil {
			stack = fmt.Sprint(cause, "\n", string(debug.Stack()))
		}
	}()
	do()
	return ""
}

// askEverything judges the story with other events in its last recording.
func (s *story) askEverything(events []record.Event) {
	damaged := &record.Recording{Header: s.recording.Header, Events: events}
	heard := hear(s.job, append(slices.Clone(s.earlier), damaged)...)
	checks := []string{
		plain, plainStatus, judge.FuturePodSpec, judge.FutureSpec, judge.FutureListItems, judge.FutureStatus,
		judge.StaysUp, judge.RemovedAPI, judge.WriteLoop, judge.NewFieldOldServer, judge.NoSurpriseRollout,
	}
	for _, event := range s.recording.Events {
		if event.Fixture != nil {
			checks = append(checks, event.Fixture.Parts[0].Check)
		}
	}
	for _, violation := range heard.AllViolations() {
		checks = append(checks, violation.Check)
	}
	slices.Sort(checks)
	for _, check := range slices.Compact(checks) {
		for _, family := range s.job.Families() {
			heard.ask(check, family)
		}
	}
	heard.Notes()
	heard.Unexercised()
	heard.UntriedUpdates()
	timeline.Situations(heard.Timelines()...)
	for _, recorded := range heard.Timelines() {
		recorded.LastRequests()
	}
}

// spoil drops, repeats, moves and blanks a few events or their fields, and slips in some of other recordings.
func spoil(r *rand.Rand, events, strangers []record.Event) []record.Event {
	events = slices.Clone(events)
	for n := 1 + r.IntN(6); n > 0 && len(events) > 0; n-- {
		switch at, to := r.IntN(len(events)), r.IntN(len(events)); r.IntN(10) {
		case 0:
			events = slices.Delete(events, at, at+1)
		case 1:
			events = slices.Insert(events, to, events[at])
		case 2:
			events[at], events[to] = events[to], events[at]
		case 3, 4, 5:
			events = slices.Insert(events, max(at, to)+1, strangers[r.IntN(len(strangers))])
		default:
			// Only what a file can hold counts.
			var event record.Event
			if json.Unmarshal(record.ToJSON(blank(r, record.ToJSON(events[at]).Object(), 0)), &event) == nil {
				events[at] = event
			}
		}
	}
	return events
}

// blank puts an empty or odd value somewhere beneath an event's one field.
func blank(r *rand.Rand, value any, depth int) any {
	goOn := depth < 2 || r.IntN(3) > 0
	if fields, _ := value.(map[string]any); goOn && len(fields) > 0 {
		name := slices.Sorted(maps.Keys(fields))[r.IntN(len(fields))]
		fields[name] = blank(r, fields[name], depth+1)
		return fields
	}
	if items, _ := value.([]any); goOn && len(items) > 0 {
		at := r.IntN(len(items))
		items[at] = blank(r, items[at], depth+1)
		return items
	}
	return []any{nil, nil, nil, "", "x", -1, 1000, map[string]any{}, []any{}, []any{nil}}[r.IntN(10)]
}
