package buildinfo

import (
	"bytes"
	"io"
	"regexp"
	"runtime/debug"
	"strings"
	"unicode/utf8"
)

// The go command puts the list of modules between these two marks.
const (
	listStart = "\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6"
	listEnd   = "\xf9\x32\x43\x31\x86\x18\x20\x72\x00\x82\x42\x10\x41\x16\xd8\xf2"

	longestList = 1 << 20
)

// search calls found with what stands at each occurrence of a text, up to length bytes, until it returns true.
func search(binary io.ReaderAt, text string, length int, found func([]byte) bool) {
	window, match := make([]byte, 256<<10), []byte(nil)
	for offset := int64(0); ; {
		n, _ := binary.ReadAt(window, offset)
		for from := 0; ; from++ {
			at := bytes.Index(window[from:n], []byte(text))
			if at < 0 {
				break
			}
			if from += at; match == nil {
				match = make([]byte, length)
			}
			if read, _ := binary.ReadAt(match, offset+int64(from)); found(match[:read]) {
				return
			}
		}
		if n < len(window) {
			return
		}
		offset += int64(n - len(text) + 1)
	}
}

// findList is for a binary whose section table Go refuses, as it does after some versions of patchelf.
func findList(binary io.ReaderAt) (build *debug.BuildInfo) {
	// A program that reads such lists has the marks among its strings too. A bound keeps a file that is full of them cheap.
	tries := 8
	search(binary, listStart+"path\t", longestList, func(text []byte) bool {
		if list, _, ends := bytes.Cut(text[len(listStart):], []byte("\n"+listEnd)); ends && utf8.Valid(list) {
			build, _ = debug.ParseBuildInfo(string(list) + "\n") // nil if it is no list
		}
		tries--
		return build != nil || tries == 0
	})
	return build
}

// stamp is a version that the linker's -X flag wrote. Only those strings end in a zero byte.
var stamp = regexp.MustCompile(`^v1(\.\d\d\.\d+(-(alpha|beta)\.\d+)?)[\w.+-]*\x00`)

// stampedAPI gives the k8s.io/api of a program from Kubernetes' own repository, such as kubectl,
// which has the library in a folder. It is empty unless the binary is stamped with exactly one release.
func stampedAPI(binary io.ReaderAt, build *debug.BuildInfo) (api string) {
	if !strings.HasPrefix(build.Path, "k8s.io/kubernetes/") {
		return ""
	}
	const longestStamp = 64
	search(binary, "\x00v1.", longestStamp, func(text []byte) (ambiguous bool) {
		if parts := stamp.FindSubmatch(text[1:]); parts != nil {
			version := "v0" + string(parts[1])
			if ambiguous, api = api != "" && api != version, version; ambiguous {
				api = ""
			}
		}
		return ambiguous
	})
	return api
}
