package diff

import (
	"encoding/json"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

const unpaired = -1

func (c *comparison) lists(path fieldpath.Path, before, after []any) {
	keys := c.keys(path)
	partners, taken := pairByIdentity(keys, before, after)
	if keys == nil {
		c.pairByLikeness(path, before, after, partners, taken)
	}

	ordered, furthest, winners := orderMatters(path, keys), unpaired, inForce(path, keys, before, after)
	for i, item := range before {
		itemPath := append(path, fieldpath.ItemStep(keys, item, i))
		partner := partners[i]
		if partner == unpaired {
			c.add(Removed, itemPath, item, nil)
			continue
		}
		if ordered && partner < furthest {
			c.add(Moved, itemPath, int64(i), int64(partner))
		}
		furthest = max(furthest, partner)
		if winners != nil {
			if winner, once := winners[identity(keys, item)]; once {
				taken[partner], partner = false, winner
				taken[winner] = true
			}
		}
		c.values(itemPath, item, after[partner])
	}
	for i, item := range after {
		if !taken[i] {
			c.add(Added, append(path, fieldpath.ItemStep(keys, item, i)), nil, item)
		}
	}
}

// pairByIdentity pairs items with equal keys or, in an atomic list, equal content.
func pairByIdentity(keys []string, before, after []any) (partners []int, taken []bool) {
	positions := map[string][]int{}
	for i, item := range after {
		id := identity(keys, item)
		positions[id] = append(positions[id], i)
	}
	partners, taken = make([]int, len(before)), make([]bool, len(after))
	furthest := unpaired
	for i, item := range before {
		id := identity(keys, item)
		free := positions[id]
		if len(free) == 0 {
			partners[i] = unpaired
			continue
		}
		// Among equal items, the first that keeps the order.
		pick, _ := slices.BinarySearch(free, furthest)
		pick %= len(free)
		partners[i], taken[free[pick]] = free[pick], true
		furthest = max(furthest, free[pick])
		if pick == 0 {
			positions[id] = free[1:]
		} else {
			positions[id] = slices.Delete(free, pick, pick+1)
		}
	}
	return partners, taken
}

func identity(keys []string, item any) string {
	if step := fieldpath.ItemStep(keys, item, 0); step.Kind == fieldpath.KeyStep {
		return fieldpath.Path{step}.String()
	}
	// What was decoded from JSON or YAML can be encoded.
	content, _ := json.Marshal(item)
	return string(content)
}

// likenessReach bounds the search for a changed item's partner, so that a long list costs linear time.
const likenessReach = 64

// pairByLikeness pairs what is left of an atomic list, so that a field lost
// inside an item is named, and a field added to one is no loss.
func (c *comparison) pairByLikeness(path fieldpath.Path, before, after []any, partners []int, taken []bool) {
	next := 0
	for i, item := range before {
		if partners[i] == unpaired {
			partners[i] = c.likest(append(path, fieldpath.Index(i)), item, after, next, taken)
		}
		if partners[i] != unpaired {
			taken[partners[i]] = true
			next = partners[i] + 1
		}
		if isSet(path) {
			next = max(0, next-likenessReach/2)
		}
	}
}

// likest finds the unpaired item, from next on, that is most like item.
func (c *comparison) likest(path fieldpath.Path, item any, after []any, next int, taken []bool) int {
	if _, isMap := item.(map[string]any); !isMap {
		if next < len(after) && !taken[next] {
			return next
		}
		return unpaired
	}
	best, leastHarm := unpaired, len(fieldpath.Leaves(fieldpath.Match{Path: path, Value: item}, c.keys))
	for candidate := next; candidate < min(len(after), next+likenessReach); candidate++ {
		if taken[candidate] {
			continue
		}
		trial := comparison{keys: c.keys}
		trial.values(path, item, after[candidate])
		harm := 0
		for _, change := range trial.changes {
			if change.Type != Added {
				harm += len(change.Leaves(c.keys))
			}
		}
		if harm < leastHarm {
			best, leastHarm = candidate, harm
		}
	}
	return best
}
