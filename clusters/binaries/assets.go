package binaries

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/digest"
)

const sourceAssets = "assets"

// assets is a folder of the user's own binaries. We never write to it.
type assets struct {
	dir string
	// digests is a folder in the cache that remembers their hashes.
	digests string
}

// find returns the newest release that fits, without its digest.
func (a assets) find(want request) (Binary, bool) {
	if a.dir == "" {
		return Binary{}, false
	}
	for _, folder := range releaseFolders(a.dir) {
		// A folder named 1.30 does not match a request for 1.30.3, since its patch release is unknown.
		if !want.version.Admits(folder.release) {
			continue
		}
		for _, place := range []string{"", "bin"} {
			path, err := filepath.Abs(filepath.Join(a.dir, folder.name, place, want.program))
			if err == nil && isFile(path) {
				return Binary{Path: path, Release: folder.release, Source: sourceAssets}, true
			}
		}
	}
	return Binary{}, false
}

var digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// digest hashes a file once, and again whenever it has changed.
func (a assets) digest(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	check, err := checkFile(path)
	if err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Append(nil, path, info.ModTime().UnixNano(), check))
	memo := filepath.Join(a.digests, fmt.Sprintf("%x", key[:16]))
	if known, err := os.ReadFile(memo); err == nil && digestPattern.Match(known) {
		return string(known), nil
	}
	sum, err := digest.OfFile(path)
	// With no cache to write to, each run hashes anew.
	if err == nil && os.MkdirAll(a.digests, 0o755) == nil {
		_ = os.WriteFile(memo, []byte(sum), 0o644)
	}
	return sum, err
}

type releaseFolder struct {
	name    string
	release clusters.Version
}

// ripeness orders the folders of one minor: alpha, beta, rc, and last what is no prerelease.
func (f releaseFolder) ripeness() string {
	return cmp.Or(prerelease.FindString(strings.TrimSuffix(f.name, "-"+platform)), "final")
}

// prerelease is what follows the minor in v1.38.0-rc.0.
var prerelease = regexp.MustCompile(`\.\d+-(alpha|beta|rc)\.\d+$`)

// releaseFolders lists, newest first, what in dir is named like 1.30, v1.30.3
// or 1.30.3-linux-amd64. A prerelease counts as its minor, so any release comes before it.
func releaseFolders(dir string) []releaseFolder {
	entries, _ := os.ReadDir(dir)
	var folders []releaseFolder
	for _, entry := range entries {
		name := prerelease.ReplaceAllString(strings.TrimSuffix(entry.Name(), "-"+platform), "")
		if release, ok := clusters.ParseRelease(name); ok {
			folders = append(folders, releaseFolder{entry.Name(), release})
		}
	}
	slices.SortStableFunc(folders, func(a, b releaseFolder) int {
		return cmp.Or(b.release.Compare(a.release), cmp.Compare(b.ripeness(), a.ripeness()))
	})
	return folders
}
