package profile

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/kubeskew/kubeskew/framework/secret"
)

// Holds says whether one value that was found at the path passes the tests.
// Scalars compare as text, so `equals: true` accepts an annotation's "true".
func (c Condition) Holds(value any) bool {
	if c.Absent || c.Equals != nil && text(c.Equals) != text(value) {
		return false
	}
	pattern, err := regexp.Compile(c.Matches)
	return err == nil && secret.Matches(pattern, text(value))
}

// text gives a string as it is, and any other value as JSON.
func text(value any) string {
	if s, isString := value.(string); isString {
		return s
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(encoded)
}
