package diagnosis

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/result"
)

//go:embed *.yaml
var files embed.FS

// A Mechanism is one way in which tools do harm.
type Mechanism struct {
	ID           string                  `json:"id"`
	Meaning      string                  `json:"meaning"`
	Remedy       string                  `json:"remedy"`
	RemedyFor    map[circumstance]string `json:"remedyFor"`
	NewerLibrary string                  `json:"newerLibrary"`
}

type ruleText struct {
	Message  string       `json:"message"`
	Whose    result.Party `json:"whose"`
	NextStep string       `json:"nextStep"`
}

var (
	// Mechanisms lists them all.
	Mechanisms = sync.OnceValue(func() []Mechanism { return mustRead[[]Mechanism]("mechanisms.yaml") })
	ruleTexts  = sync.OnceValue(func() map[judge.RuleID]ruleText { return mustRead[map[judge.RuleID]ruleText]("rules.yaml") })
)

// MechanismNamed is empty for an ID that this release does not have.
func MechanismNamed(id string) Mechanism {
	if at := slices.IndexFunc(Mechanisms(), func(m Mechanism) bool { return m.ID == id }); at >= 0 {
		return Mechanisms()[at]
	}
	return Mechanism{}
}

// mustRead panics, since the files are built in and the tests read them.
func mustRead[T any](name string) (content T) {
	text, err := files.ReadFile(name)
	if err == nil {
		err = yaml.Unmarshal(text, &content)
	}
	if err != nil {
		panic(fmt.Errorf("%s: %w", name, err))
	}
	return content
}
