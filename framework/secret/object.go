package secret

import (
	"encoding/base64"
	"maps"
	"regexp"
	"strings"
)

// AddObject takes note of the secrets and the names in a manifest.
func (s *Set) AddObject(object map[string]any) {
	s.Add(Values(InObject(object))...)
	s.AddNames(NamesIn(object)...)
}

// InObject lists the settings in a manifest or other data, and in the texts and commands that it holds.
func InObject(object map[string]any) []Setting { return inData("", object, false) }

// variableInPath finds the name in a key of a profile's set, such as env[name=PASSWORD].value.
var variableInPath = regexp.MustCompile(`=([\w-]+)\]\.value$`)

func inData(key string, data any, inManifest bool) (found []Setting) {
	switch data := data.(type) {
	case string:
		// An annotation, or a manifest's field named "secret", refers to a Secret.
		if strings.Contains(key, "/") || inManifest && ambiguousName.MatchString(snakeCase(key)) {
			return InText(data)
		}
		if sourceFile.MatchString(key) {
			return InFile(key, data)
		}
		if name := variableInPath.FindStringSubmatch(key); name != nil {
			key = name[1]
		}
		return InValue(key, data)
	case []any:
		var words []string
		for _, item := range data {
			if word, isText := item.(string); isText {
				words = append(words, word)
			} else {
				found = append(found, inData(key, item, inManifest)...)
			}
		}
		return append(found, InCommand(words)...)
	case map[string]any:
		return inMap(data, inManifest)
	}
	return nil
}

func inMap(object map[string]any, inManifest bool) (found []Setting) {
	kind, _ := object["kind"].(string)
	if kind == "CustomResourceDefinition" {
		return nil // it has only descriptions of settings, and thousands of them
	}
	// A profile's patch step has the kind beside what it merges.
	if merged, isPatch := object["merge"].(map[string]any); isPatch && kind != "" {
		merged = maps.Clone(merged)
		merged["kind"] = kind
		return inMap(merged, true)
	}
	for key, value := range object {
		isContent := key == "data" || key == "stringData"
		found = append(found, inData(key, value, (inManifest || kind != "") && !isContent)...)
		if content, isMap := value.(map[string]any); isMap && isContent && kind == "Secret" {
			found = append(found, inSecret(content, key == "data")...)
		}
	}
	// A container's variable, or a field in a secret store's answer.
	if value, isText := object["value"].(string); isText {
		for _, key := range []string{"name", "label"} {
			if name, isText := object[key].(string); isText {
				found = append(found, Setting{name, value})
			}
		}
	}
	return found
}

func inSecret(content map[string]any, encoded bool) (found []Setting) {
	for _, value := range content {
		text, _ := value.(string)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && encoded {
			found = append(found, Setting{certain, text}) // the file may break it into lines
			text = string(decoded)
		}
		found = append(append(found, Setting{certain, text}), InText(text)...)
	}
	return found
}

// Blank hides every value of a Secret, however short. It leaves other objects alone.
func Blank(object map[string]any) {
	for _, field := range []string{"data", "stringData"} {
		if values, isMap := object[field].(map[string]any); isMap && object["kind"] == "Secret" {
			for key := range values {
				// The server wants JSON under these keys.
				if values[key] = Marker; key == ".dockerconfigjson" || key == ".dockercfg" {
					values[key] = map[string]string{"data": "e30=", "stringData": "{}"}[field]
				}
			}
		}
	}
}
