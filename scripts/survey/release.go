package main

import (
	_ "embed"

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
	Loses   string   `json:"loses"`
	expectation
}

func (r release) name() string { return r.Profile + "-" + r.Version }

func readReleases(text []byte) (releases []release, err error) {
	err = yaml.UnmarshalStrict(text, &releases)
	return releases, err
}
