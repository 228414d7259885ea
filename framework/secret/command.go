package secret

import (
	"regexp"
	"strings"
)

// fromLiteral gives kubectl create secret a KEY=VALUE.
const fromLiteral = "--from-literal"

var (
	bareFlag = regexp.MustCompile(`^--?[A-Za-z][\w.-]*$`)
	// assigning matches the start of --NAME=VALUE, NAME=VALUE and --set=NAME=VALUE.
	assigning = regexp.MustCompile(`^([\w.-]+)=`)
)

// InCommand lists the settings in a program's arguments.
func InCommand(arguments []string) (found []Setting) {
	makesSecret := strings.Contains(strings.Join(arguments, " "), "secret generic ")
	for i, argument := range arguments {
		isLiteral := strings.HasPrefix(argument, fromLiteral+"=") || i > 0 && arguments[i-1] == fromLiteral
		if _, value, _ := strings.Cut(strings.TrimPrefix(argument, fromLiteral+"="), "="); makesSecret && isLiteral {
			found = append(found, Setting{certain, value})
		}
		if i > 0 && bareFlag.MatchString(arguments[i-1]) && !strings.HasPrefix(argument, "-") {
			found = append(found, ofFlag(arguments[i-1], argument))
		}
		for rest := argument; assigning.MatchString(rest); {
			var name string
			name, rest, _ = strings.Cut(rest, "=")
			found = append(found, ofFlag(name, rest))
		}
		found = append(found, InText(argument)...)
	}
	return found
}

// ofFlag knows curl's --user NAME:PASSWORD too.
func ofFlag(name, value string) Setting {
	_, password, found := strings.Cut(value, ":")
	if found && (name == "-u" || name == "--user") && !strings.ContainsAny(password, ":/") {
		return Setting{"password", password}
	}
	return Setting{name, value}
}
