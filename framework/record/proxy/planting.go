package proxy

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/framework/record/plant"
)

// acceptJSON asks for JSON wherever an Accept header asks for whole objects
// in a binary form. Clients decode by the answer's content type, not by their wish.
func acceptJSON(accept string) string {
	choices := strings.Split(accept, ",")
	for i, choice := range choices {
		if strings.Contains(choice, "as=PartialObjectMetadata") {
			continue
		}
		choice = strings.Replace(choice, runtime.ContentTypeProtobuf, runtime.ContentTypeJSON, 1)
		choice = strings.Replace(choice, runtime.ContentTypeCBORSequence, runtime.ContentTypeJSON, 1)
		choices[i] = strings.Replace(choice, runtime.ContentTypeCBOR, runtime.ContentTypeJSON, 1)
	}
	return strings.Join(choices, ",")
}

// plantAnswer plants in an object, the items of a list or the rows of a table.
func plantAnswer(answer []byte, planter *plant.Planter) []byte {
	var head struct{ Kind string }
	if !planter.MaySelect(answer) || json.Unmarshal(answer, &head) != nil {
		return answer
	}
	switch {
	case head.Kind == "Table":
		return editField(answer, "rows", each(func(row []byte) []byte { return editField(row, "object", planter.IntoJSON) }))
	case strings.HasSuffix(head.Kind, "List"):
		return editField(answer, "items", each(planter.IntoJSON))
	}
	return planter.IntoJSON(answer)
}

// editField edits one field of a JSON object, and leaves the others unparsed.
func editField(object []byte, name string, edit func([]byte) []byte) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil || fields[name] == nil {
		return object
	}
	edited := edit(fields[name])
	if bytes.Equal(edited, fields[name]) {
		return object
	}
	fields[name] = edited
	if joined, err := json.Marshal(fields); err == nil {
		return joined
	}
	return object
}

// each turns the edit of an item into the edit of a JSON list.
func each(edit func([]byte) []byte) func([]byte) []byte {
	return func(list []byte) []byte {
		var items []json.RawMessage
		if json.Unmarshal(list, &items) != nil {
			return list
		}
		edited := make([][]byte, len(items))
		for i, item := range items {
			edited[i] = edit(item)
		}
		return append(append([]byte("["), bytes.Join(edited, []byte(","))...), ']')
	}
}

// plantedWatch plants in a stream of watch events, one event at a time.
type plantedWatch struct {
	io.Closer
	events  *json.Decoder
	planter *plant.Planter
	unread  []byte
}

func newPlantedWatch(body io.ReadCloser, planter *plant.Planter) *plantedWatch {
	return &plantedWatch{Closer: body, events: json.NewDecoder(body), planter: planter}
}

func (w *plantedWatch) Read(buffer []byte) (int, error) {
	if len(w.unread) == 0 {
		var event json.RawMessage
		if err := w.events.Decode(&event); err != nil {
			return 0, err
		}
		if w.planter.MaySelect(event) {
			event = editField(event, "object", func(object []byte) []byte { return plantAnswer(object, w.planter) })
		}
		w.unread = append(event, '\n')
	}
	n := copy(buffer, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}
