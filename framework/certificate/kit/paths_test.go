package kit

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/result"
)

func TestOnlyWholePathsAreHidden(t *testing.T) {
	t.Setenv("HOME", "/ann")
	paths := Paths(&result.Report{}, &Kit{moved: map[string]string{"/srv/acme": ".", "/srv/acme/out/tool": "./kubeskew-bin/tool", "../config/a.conf": "./kubeskew-files/1/a.conf", "conf": "./conf"}})
	for text, want := range map[string]string{
		"/srv/acme/out/tool --config=../config/a.conf": "./kubeskew-bin/tool --config=./kubeskew-files/1/a.conf",
		`"failed\n/srv/acme/x.yaml" in /srv/acme`:      `"failed\n./x.yaml" in .`,
		"/ann/.cache, mountPath: /ann":                 "~/.cache, mountPath: /ann",
		"/srv/acme2 /mnt/srv/acme conf":                "/srv/acme2 /mnt/srv/acme conf",
	} {
		if got := paths.Hide(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
