package code

import (
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/engine/value"
)

// Environment gives the value that a program finds in a variable, or value.Unknown.
type Environment func(name string) string

func unknownEnvironment(string) string { return value.Unknown }

// variableRead captures a variable's name, bare or as a string.
const variableRead = `process\.env\.(\w+)|(?:process\.env\[|os\.(?:environ\[|environ\.get\(|[gG]etenv\())("\d+")[\])]`

var (
	wholeVariable = regexp.MustCompile(`^(?:` + variableRead + `)$`)
	// plainUse is a read that cannot be assigned to: a call's first argument, a part of a sum, or all that a name is given.
	plainUse = regexp.MustCompile(`(?m)\w\(\[?(?:` + variableRead + `)(?:[,)]| ?\+[^=+])|[+=] ?(?:` + variableRead + `)(?:[);]|$| ?\+[^=+])`)
	// otherUse finds whatever else may change the environment.
	otherUse = regexp.MustCompile(`(?i)env`)
)

func (e *evaluator) fromEnvironment(read []string) string {
	name := read[1]
	if name == "" {
		name = e.evaluate(read[2])
	}
	given := e.environment(name)
	switch {
	case name == "HOME" && given == value.Unknown:
		return "~"
	case e.mayChangeEnvironment():
		return value.Unknown
	}
	return given
}

func (e *evaluator) mayChangeEnvironment() bool {
	namesIt := func(literal string) bool {
		return strings.HasSuffix(literal, "env") || strings.Contains(literal, "environ")
	}
	return otherUse.MatchString(plainUse.ReplaceAllString(e.code, "")) || slices.ContainsFunc(e.strings, namesIt)
}
