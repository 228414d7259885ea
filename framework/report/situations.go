package report

import (
	"strings"

	"github.com/kubeskew/kubeskew/framework/result"
)

// situationWords tell of each situation: as what happened, and as what was not tried.
var situationWords = map[result.Situation]struct{ happened, untried string }{
	result.Created:      {"the object was made while the tool ran", "a new object"},
	result.Existing:     {"the object was there before the tool started", "an object that is there before the tool starts"},
	result.Bystander:    {"the object did not opt in", "an object that has not opted in"},
	result.Restarted:    {"the tool started among objects that it had handled", "a restart of the tool"},
	result.Edited:       {"the object's owner changed or removed its new fields", "an edit by the object's owner"},
	result.CoManaged:    {"another field manager added fields to the object", "an edit by another field manager"},
	result.Debugged:     {"the Pod gained ephemeral containers", "a Pod that gains ephemeral containers"},
	result.Conflict:     {"the tool's first write met a conflict", "a write that meets a conflict"},
	result.OptInRemoved: {"the object's opt-in was removed", "the removal of the opt-in"},
	result.Deleted:      {"the object was deleted while the tool ran", "a deletion"},
	result.Idle:         {"the tool came back to the object later, unprompted", "an object that is left alone for a while"},
}

func describeSituation(r *result.Result) string {
	if words, known := situationWords[r.Situation]; known {
		return string(r.Situation) + ": " + words.happened
	}
	return string(r.Situation)
}

func describeUntried(situations []result.Situation) string {
	var phrases []string
	for _, situation := range situations {
		phrases = append(phrases, situationWords[situation].untried+" ("+string(situation)+")")
	}
	if len(phrases) == 0 {
		return ""
	}
	return "situations: " + strings.Join(phrases, ", ")
}

func whereTheToolWrote(situations []result.Tried) string {
	var busy, idle []result.Situation
	for _, tried := range situations {
		if tried.Wrote {
			busy = append(busy, tried.Name)
		} else {
			idle = append(idle, tried.Name)
		}
	}
	if len(busy) == 0 {
		return listing("tried, and the tool made no write: ", idle)
	}
	return listing("tried, and the tool made writes: ", busy) + listing("; tried, and it made none: ", idle)
}
