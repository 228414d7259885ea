package record

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/secret"
)

func randomText(r *rand.Rand) string {
	pieces, text := []string{"a", "é", `"`, `\`, "\n", "<", " ", "{", ".", "["}, "t"
	for range r.IntN(8) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

// randomRecording has every sort of event, with texts from a source.
func randomRecording(r *rand.Rand, text func() string) *Recording {
	object := func() JSON { return ToJSON(map[string]any{text(): []any{text(), r.Int64()}}) }
	recording := &Recording{Header: Header{Format: Format, Name: "main", Vars: map[string]string{"a": text()}, Own: []JSON{object()}}}
	for range 20 {
		recording.Events = append(recording.Events, []Event{
			{Tool: &Tool{State: Crashed, Log: text()}},
			{Fixture: &Fixture{Name: text(), Manifest: object(), Parts: []Part{{Check: "c", Values: []fieldpath.Path{fieldpath.Fields("spec", text())}}}}},
			{Step: &Step{Action: Write, Began: r.IntN(9), Asked: object(), Failure: Failure{Error: text(), Status: &metav1.Status{Message: text()}}}},
			{Mark: &Mark{State: Waiting, Detail: text()}},
			{Revision: &Revision{Meta: Meta{Name: text()}, Object: object()}},
			{Revision: &Revision{}},
			{Request: &Request{Time: time.Unix(r.Int64N(1e9), r.Int64N(1e9)).UTC(), URL: text(), Body: object()}},
			{Request: &Request{Body: JSON("no JSON: " + text())}},
			{Admission: &Admission{Patch: object(), Message: text()}},
			{Output: &Output{Documents: []JSON{object()}}},
			{Gap: true},
			{Note: text()},
		}[r.IntN(12)])
	}
	return recording
}

// redacted saves a recording, and hides the values in its file.
func redacted(t *testing.T, recording *Recording, values ...string) (path string) {
	var secrets secret.Set
	secrets.Add(values...)
	path = saved(t, recording)
	NewWithT(t).Expect(Rewrite(path, secrets.HideJSON)).To(Succeed())
	return path
}

func saved(t *testing.T, recording *Recording) (path string) {
	path = filepath.Join(t.TempDir(), FileName("main"))
	NewWithT(t).Expect(recording.Save(path)).To(Succeed())
	return path
}

func TestARecordingSurvivesItsFile(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	for range 30 {
		recording := randomRecording(r, func() string { return randomText(r) })
		path := saved(t, recording)
		g.Expect(Load(path)).To(Equal(recording))
		g.Expect(LoadHeader(path)).To(Equal(&Recording{Header: recording.Header}))
		g.Expect(FilesIn(filepath.Dir(path))).To(ConsistOf(path))
	}
}

func TestNoSecretIsSaved(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(3, 4))
	for range 30 {
		value := "hidden" + randomText(r) + "hidden"
		recording := randomRecording(r, func() string { return randomText(r) + []string{"", value}[r.IntN(2)] })
		loaded, err := Load(redacted(t, recording, value))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(loaded.Events).To(HaveLen(len(recording.Events)))
		g.Expect(ToJSON(loaded).String()).To(And(ContainSubstring(secret.Marker), Not(ContainSubstring("hidden"))))
	}
}

// The judge must find the same changes in a saved recording as in the live one.
func TestHiddenTextsStayEqualOrDifferent(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(5, 6))
	values := []string{"hidden-one", "hidden-two", `hidden"three`}
	words := append([]string{"", "plain"}, values...)
	recording := &Recording{Header: Header{Format: Format}}
	for range 200 {
		recording.Events = append(recording.Events, Event{Note: "a " + words[r.IntN(len(words))] + words[r.IntN(len(words))]})
	}
	loaded, err := Load(redacted(t, recording, values...))
	g.Expect(err).NotTo(HaveOccurred())
	for i, a := range recording.Events {
		for j, b := range recording.Events[:i] {
			if (a == b) != (loaded.Events[i] == loaded.Events[j]) {
				t.Fatalf("%q and %q were saved as %q and %q", a.Note, b.Note, loaded.Events[i].Note, loaded.Events[j].Note)
			}
		}
	}
}

func TestATruncatedOrGarbledFileIsRefused(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(7, 8))
	recording := randomRecording(r, func() string { return randomText(r) })
	path := saved(t, recording)
	whole, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	for range 60 {
		at := r.IntN(len(whole))
		g.Expect(os.WriteFile(path, whole[:at], 0o600)).To(Succeed())
		g.Expect(LoadHeader(path)).Error().To(MatchError(HavePrefix(path+": the recording is damaged")), "cut at %d", at)

		garbled := append([]byte(nil), whole...)
		garbled[at] ^= 1 << r.IntN(8)
		g.Expect(os.WriteFile(path, garbled, 0o600)).To(Succeed())
		// A few bits of a compressed file bear on nothing.
		if loaded, err := Load(path); err == nil {
			g.Expect(loaded).To(Equal(recording), "garbled at %d", at)
		}
	}
}

func TestAFileThatIsNoRecordingOfThisFormatIsRefused(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "file")
	encoder, err := zstd.NewWriter(nil)
	g.Expect(err).NotTo(HaveOccurred())
	defer encoder.Close()
	header := fmt.Sprintf(`{"Format":%d}`, Format)
	for _, c := range []struct{ lines, want string }{
		{fmt.Sprintf(`{"Format":%d,"Name":{"now":"an object"}}`, Format+1), "use a newer one"},
		{`{"Gap":true}`, "no header"},
		{"text", "no header"},
		{header + ` {}`, "line 2"},
		{header + ` {"Gap":true} {"Step":`, "line 3"},
		{header + ` {"Fixture":{"Scaffolding":["a["]}}`, "line 2"},
	} {
		g.Expect(os.WriteFile(path, encoder.EncodeAll([]byte(strings.ReplaceAll(c.lines, "} {", "}\n{")), nil), 0o600)).To(Succeed())
		g.Expect(Load(path)).Error().To(MatchError(ContainSubstring(c.want)), c.lines)
	}
	g.Expect(Load(t.TempDir())).Error().To(MatchError(ContainSubstring("not a regular file")))
}
