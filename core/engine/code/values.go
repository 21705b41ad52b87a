package code

import (
	"regexp"
	"strings"

	"gatekeeper/core/engine/value"
)

// TempPath stands for a file or folder that the code made with its language's temp-file library.
const TempPath = "/tmp/tmp.made-by-code"

var (
	identifier = regexp.MustCompile(`^(?:self\.)?[A-Za-z_]\w*$`)
	// sameValue matches what can follow a path without changing where it points.
	sameValue  = regexp.MustCompile(`\.(?:name|resolve\(\)|absolute\(\)|expanduser\(\)|as_posix\(\))$`)
	joinsPaths = regexp.MustCompile(`^(?:(?:os\.)?path\.(?:join|resolve|abspath|realpath|normpath|expanduser)|require\("\d+"\)\.(?:join|resolve)` +
		`|(?:pathlib\.)?Path|filepath\.Join|str|join|resolve)\(`)
	makesTemp = regexp.MustCompile(`^(?:await )?(?:tempfile\.\w+|os\.(?:MkdirTemp|CreateTemp|TempDir)|(?:\w+\.)*(?:mkdtemp|mkdtempSync|tmpdir)|require\("\d+"\)\.tmpdir)\(`)
	homeDir   = regexp.MustCompile(`^(?:(?:pathlib\.)?Path\.home\(\)|(?:os\.|require\("\d+"\)\.)?homedir\(\)|os\.UserHomeDir\(\))$`)
	workDir   = regexp.MustCompile(`^(?:os\.getcwd|(?:pathlib\.)?Path\.cwd|process\.cwd)\(\)$`)
	binding   = regexp.MustCompile(`(?m)(?:^|[;{:]|\b(?:const|let|var))[ \t]*((?:self\.)?\w+)[ \t]*(\+?=)[ \t]*([^=\n;][^\n;]*)` +
		`|\bwith[ \t]+([^\n]+?)[ \t]+as[ \t]+(\w+)[ \t]*:|\bfor[ \t(]+(?:const |let |var )?([\w, ]+?)[ \t]+(?:in|of)\b`)
)

// evaluator works out the strings that expressions stand for.
type evaluator struct {
	*skeleton
	bindings    map[string][]string
	budget      int
	environment Environment
}

func newEvaluator(s *skeleton, environment Environment) *evaluator {
	e := &evaluator{skeleton: s, bindings: map[string][]string{}, environment: environment}
	for _, match := range binding.FindAllStringSubmatch(s.code, -1) {
		switch {
		case match[2] == "=":
			e.bindings[match[1]] = append(e.bindings[match[1]], strings.TrimSpace(match[3]))
		case match[5] != "":
			e.bindings[match[5]] = append(e.bindings[match[5]], match[4])
		default:
			for name := range strings.SplitSeq(match[1]+match[6], ",") {
				e.bindings[strings.TrimSpace(name)] = append(e.bindings[strings.TrimSpace(name)], "?")
			}
		}
	}
	return e
}

// text returns the string that an expression stands for, with marks for what is not known.
func (e *evaluator) text(expression string) string {
	e.budget = 200
	return e.evaluate(expression)
}

func (e *evaluator) evaluate(expression string) string {
	if e.budget--; e.budget < 0 {
		return value.Unknown
	}
	expression = sameValue.ReplaceAllString(strings.TrimSpace(expression), "")
	if index, ok := e.literal(expression); ok {
		text := e.strings[index]
		for _, inner := range e.embedded[index] {
			text = strings.Replace(text, value.Unknown, "\x00"+strings.ReplaceAll(e.evaluate(inner), value.Unknown, "\x01"), 1)
		}
		return strings.NewReplacer("\x00", "", "\x01", value.Unknown).Replace(text)
	}
	if parts := splitOutside(expression, '+'); len(parts) > 1 {
		return strings.Join(e.all(parts), "")
	}
	if parts := splitOutside(expression, '/'); len(parts) > 1 {
		return joinPaths(e.all(parts))
	}
	open := strings.LastIndexByte(joinsPaths.FindString(expression), '(')
	switch {
	case open >= 0 && closing(expression, open) == len(expression)-1:
		return joinPaths(e.all(splitOutside(expression[open+1:len(expression)-1], ',')))
	case strings.HasPrefix(expression, "(") && closing(expression, 0) == len(expression)-1:
		return e.evaluate(expression[1 : len(expression)-1])
	case makesTemp.MatchString(expression):
		return TempPath
	case homeDir.MatchString(expression):
		return "~"
	case workDir.MatchString(expression):
		return "."
	case wholeVariable.MatchString(expression):
		return e.fromEnvironment(wholeVariable.FindStringSubmatch(expression))
	case identifier.MatchString(expression):
		return e.variable(expression)
	}
	return value.Unknown
}

// variable is known only if every binding of the name gives the same string.
func (e *evaluator) variable(name string) string {
	result := value.Unknown
	for i, expression := range e.bindings[name] {
		text := e.evaluate(expression)
		if i > 0 && text != result {
			return value.Unknown
		}
		result = text
	}
	return result
}

func (e *evaluator) all(expressions []string) []string {
	texts := make([]string, len(expressions))
	for i, expression := range expressions {
		texts[i] = e.evaluate(expression)
	}
	return texts
}

// list returns the strings in a list literal, or in a variable that is bound to one once.
func (e *evaluator) list(expression string) ([]string, bool) {
	if bound := e.bindings[expression]; len(bound) == 1 && !strings.Contains(e.code, expression+".") {
		expression = bound[0]
	}
	if !strings.HasPrefix(expression, "[") || closing(expression, 0) != len(expression)-1 {
		return nil, false
	}
	var texts []string
	for _, element := range splitOutside(expression[1:len(expression)-1], ',') {
		if element == "sys.executable" {
			texts = append(texts, "python3")
		} else {
			texts = append(texts, e.text(element))
		}
	}
	return texts, true
}

func joinPaths(parts []string) string {
	joined := "."
	for i, part := range parts {
		if i == 0 || strings.HasPrefix(part, "/") {
			joined = part
		} else {
			joined += "/" + part
		}
	}
	return joined
}
