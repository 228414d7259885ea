package result_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func encoded(r *result.Report) string {
	var out strings.Builder
	if err := r.Encode(&out); err != nil {
		panic(err)
	}
	return out.String()
}

func failing() string { return encoded(on130(rt.Damage(rt.Sleep, result.Lost))) }

func TestDecodeTakesFilesAsEditorsSaveThem(t *testing.T) {
	g := NewWithT(t)
	clean := failing()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	g.Expect(err).NotTo(HaveOccurred())
	for name, text := range map[string]string{
		"as written":      clean,
		"BOM and CRLF":    "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"a later key":     strings.Replace(clean, `"verdict"`, `"later": [1], "verdict"`, 1),
		"a false verdict": strings.Replace(clean, `"verdict": "fail"`, `"verdict": "pass"`, 1),
	} {
		r, err := result.Decode("r.json", []byte(text))
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(encoded(r)).To(Equal(clean), name)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	clean := failing()
	with := func(old, new string) string { return strings.Replace(clean, old, new, 1) }
	for _, c := range []struct{ text, want string }{
		{"", "r.json:1: not a report.json"},
		{"{}", "no schemaVersion"},
		{clean[:len(clean)/2], "unexpected end"},
		{strings.Repeat("[", 1<<20), "exceeded max depth"},
		{with(`"seconds": 12`, `"seconds": "12"`), `r.json:5: not a report.json: unexpected string at ".seconds"`},
		{with(`"schemaVersion": 1`, `"schemaVersion": 2`), "use a newer one"},
		{with(`"outcome":"fail"`, `"outcome":"failed"`), `unknown outcome "failed"`},
		{with(`"kind":"Pod"`, `"kind":"Deployment"`), "a second result"},
		{with(`"check":"preserve.plain"`, `"check":"preserve.other"`), "not under checks"},
		{with(`"k8s":"1.30"`, `"k8s":"1.31"`), "not under clusters"},
		{with(`"backend": "apiserver"`, `"backend": "../x"`), "one word"},
		{with(`"dir": "apiserver-1.30"`, `"dir": "../x"`), "not a path inside"},
		{with(`"manifest":"`, `"manifest":"/`), "not a path inside"},
		{with(`"file": "profile.yaml"`, `"file": "a/../../b"`), "not a path inside"},
	} {
		_, err := result.Decode("r.json", []byte(c.text))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
	}
}

func TestReadRefusesAnOversizedFile(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	path := filepath.Join(dir, result.FileName)
	g.Expect(os.WriteFile(path, nil, 0o644)).To(Succeed())
	g.Expect(os.Truncate(path, result.MaxFileBytes+1)).To(Succeed())
	_, err := result.Read(dir)
	g.Expect(err).To(MatchError(ContainSubstring("256 MiB at most")))
}

func TestOrderOfResultsDoesNotShow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := rt.Report(rt.Small("1.29", "1.30", "1.30.3"))
	want := encoded(r)
	for range 20 {
		random.Shuffle(len(r.Results), func(i, j int) { r.Results[i], r.Results[j] = r.Results[j], r.Results[i] })
		r.Finish()
		NewWithT(t).Expect(encoded(r)).To(Equal(want))
	}
}
