// Package schemas holds the JSON schemas that editors and other programs read.
package schemas

import _ "embed"

// Profile is the schema of a profile. A rule's errorMessage is shown by editors and by kubeskew alike.
//
//go:embed profile.json
var Profile string
