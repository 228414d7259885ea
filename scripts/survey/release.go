package main

import (
	_ "embed"
	"runtime"
	"strings"

	"sigs.k8s.io/yaml"
)

//go:embed releases.yaml
var releasesFile []byte

// A release is one build of a real tool. releases.yaml explains the keys.
type release struct {
	Tool    string   `json:"tool"`
	Profile string   `json:"profile"`
	Version string   `json:"version"`
	Module  string   `json:"module"`
	Package string   `json:"package"`
	Go      string   `json:"go"`
	Source  bool     `json:"source"`
	Conda   string   `json:"conda"`
	NPM     string   `json:"npm"`
	With    []string `json:"with"`
	Program string   `json:"program"`
	Flags   []string `json:"flags"`
	Loses   string   `json:"loses"`
	expectation
}

func (r release) name() string { return r.Profile + "-" + r.Version }

// moreFlags are the release's Flags, for an installation in dir.
func (r release) moreFlags(dir string) (flags []string) {
	variables := strings.NewReplacer("${dir}", dir, "${platform}", runtime.GOOS+"_"+runtime.GOARCH)
	for _, flag := range r.Flags {
		flags = append(flags, variables.Replace(flag))
	}
	return flags
}

func readReleases(text []byte) (releases []release, err error) {
	err = yaml.UnmarshalStrict(text, &releases)
	return releases, err
}
