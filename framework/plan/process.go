package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/profile"
)

// A Process is the share of a job that one process of the tool serves.
type Process struct {
	*Job
	// Suffix tells its recordings from the first one's.
	Suffix string
}

// Processes splits a job by the command and environment that its variants need.
func (j *Job) Processes() (all []Process) {
	var groups [][]profile.Variant
	for _, variant := range j.Profile.Variants {
		if !j.runsVariant(variant.Name) {
			continue
		}
		at := slices.IndexFunc(groups, func(group []profile.Variant) bool {
			return j.Installed || slices.Equal(group[0].Command, variant.Command) && maps.Equal(group[0].Env, variant.Env)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], variant)
	}
	if len(groups) == 0 {
		return []Process{{Job: j}}
	}
	for i, group := range groups {
		process := Process{Job: new(*j)}
		if process.Build = j.serving(group); j.Predecessor != nil {
			process.Predecessor = new(j.Predecessor.serving(group))
		}
		if i > 0 {
			process.Suffix = "." + group[0].Name
		}
		all = append(all, process)
	}
	return all
}

func (b Build) serving(variants []profile.Variant) Build {
	b.Profile = new(*b.Profile)
	if b.Profile.Variants = variants; variants[0].Command != nil {
		b.Profile.Command = variants[0].Command
	}
	env := map[string]string{}
	maps.Copy(env, b.Profile.Env)
	maps.Copy(env, variants[0].Env)
	b.Profile.Env = env
	return b
}

// ProcessOf returns the job of the process that serves a family.
func (j *Job) ProcessOf(family Family) *Job {
	for _, process := range j.Processes() {
		if slices.Contains(process.Families(), family) {
			return process.Job
		}
	}
	return j
}

// ProcessOfRecording returns the job of the process that a recording is named for.
func (j *Job) ProcessOfRecording(name string) *Job {
	processes := j.Processes()
	_, variant, _ := strings.Cut(name, ".")
	for _, process := range processes {
		if process.Suffix == "."+variant {
			return process.Job
		}
	}
	return processes[0].Job
}
