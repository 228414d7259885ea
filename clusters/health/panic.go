package health

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// ErrPanicked is the cause of each error of ServerPanic.
var ErrPanicked = errors.New("the API server panicked, which says nothing of the tool")

// panicLine matches what a server logs after it recovers from a panic in a request. It does not match a timeout.
var panicLine = regexp.MustCompile(`wrap\.go:\d+\] "?apiserver panic'd"?(.{0,200})`)

// ServerPanic looks through the API server's logs below a folder, and returns
// the first panic. The server lives on after one, and its client sees only a
// broken request, which would look like a tool that does not do its job.
func ServerPanic(logDir string) error {
	logs := os.DirFS(logDir)
	var panicked error
	// A log that cannot be read shows no panic.
	_ = fs.WalkDir(logs, ".", func(path string, entry fs.DirEntry, unreadable error) error {
		if unreadable == nil && entry.Type().IsRegular() && isServerLog(path) {
			if request, found := firstPanic(logs, path); found {
				panicked = fmt.Errorf("%w\n%s has:%s", ErrPanicked, path, request)
			}
		}
		return panicked
	})
	return panicked
}

// isServerLog knows the log of the apiserver back end, and that of a node's static pod.
func isServerLog(path string) bool {
	return strings.HasSuffix("/"+path, "/kube-apiserver.log") || strings.Contains(path, "/pods/kube-system_kube-apiserver-")
}

func firstPanic(logs fs.FS, path string) (request string, found bool) {
	log, err := logs.Open(path)
	if err != nil {
		return "", false
	}
	defer log.Close()
	for lines := bufio.NewReader(log); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if match := panicLine.FindStringSubmatch(line); match != nil {
			return match[1], true
		}
	}
	return "", false
}
