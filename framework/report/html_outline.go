package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/replay"
)

// An outline finds the line of a field in JSON that has one value on each line, as a saved request has.
// A value is named by the index of its first line. In any other text, it finds nothing.
type outline struct {
	lines []string
	// ends has the last line of the value that starts on each line.
	ends []int
	// operations are those of a JSON patch.
	operations []replay.Operation
}

// topValue is the whole document.
const topValue = 0

func newOutline(text string) *outline {
	o := &outline{lines: strings.Split(strings.TrimRight(text, "\r\n"), "\n")}
	o.ends = make([]int, len(o.lines))
	var open []int
	for i, line := range o.lines {
		o.ends[i] = i
		line = strings.TrimSpace(line)
		opens := strings.HasSuffix(line, "{") || strings.HasSuffix(line, "[")
		closes := strings.HasPrefix(line, "}") || strings.HasPrefix(line, "]")
		if opens {
			open = append(open, i)
		} else if closes && len(open) > 0 {
			o.ends[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
	}
	if o.isList(topValue) {
		o.operations = replay.Operations([]byte(text))
	}
	return o
}

// children are the fields of an object, or the items of a list.
func (o *outline) children(parent int) (children []int) {
	for child := parent + 1; child < o.ends[parent]; child = o.ends[child] + 1 {
		children = append(children, child)
	}
	return children
}

// ancestors are the objects and lists around a line, from the outermost.
func (o *outline) ancestors(line int) (ancestors []int) {
	for at := 0; at < line; {
		if o.ends[at] < line {
			at = o.ends[at] + 1
		} else {
			ancestors = append(ancestors, at)
			at++
		}
	}
	return ancestors
}

// read gives a field's name, and the text of its value on that line. An item of a list has no name.
func (o *outline) read(line int) (name, value string) {
	value = strings.TrimSuffix(strings.TrimSpace(o.lines[line]), ",")
	quoted, _ := strconv.QuotedPrefix(value)
	if rest, isField := strings.CutPrefix(value, quoted+": "); isField {
		return unquote(quoted), rest
	}
	return "", value
}

func unquote(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}

func (o *outline) isList(line int) bool {
	_, value := o.read(line)
	return strings.HasPrefix(value, "[")
}

func (o *outline) isNull(line int) bool {
	_, value := o.read(line)
	return value == "null"
}

// fields gives an object's fields as text, of which only the strings and numbers are whole.
func (o *outline) fields(object int) map[string]any {
	fields := map[string]any{}
	for _, child := range o.children(object) {
		name, value := o.read(child)
		fields[name] = unquote(value)
	}
	return fields
}

// selects says that a step chooses an item of a list.
func (o *outline) selects(step fieldpath.Step, item, index int) bool {
	fields := o.fields(item)
	if fields["protocol"] == nil {
		// A port's path has the protocol that the server fills in.
		fields["protocol"] = "TCP"
	}
	return step.Selects(fields, index)
}

// child is the last that a step chooses, since of two variables with one name the last is in force.
func (o *outline) child(parent int, step fieldpath.Step) (line int, found bool) {
	isField := step.Kind == fieldpath.FieldStep
	if isField == o.isList(parent) {
		return 0, false
	}
	for index, child := range slices.Backward(o.children(parent)) {
		var isChosen bool
		if isField {
			name, _ := o.read(child)
			isChosen = name == step.Name
		} else {
			isChosen = o.selects(step, child, index)
		}
		if isChosen {
			return child, true
		}
	}
	return 0, false
}

// follow goes down a path as far as the text has it, and returns the steps that are left.
func (o *outline) follow(from int, path fieldpath.Path) (line int, rest fieldpath.Path) {
	for i, step := range path {
		child, found := o.child(from, step)
		if !found {
			return from, path[i:]
		}
		from = child
	}
	return from, nil
}
