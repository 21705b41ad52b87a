package code

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/engine/value"
	"gatekeeper/core/secret"
)

// Act is what a sign points to.
type Act int

// The acts. Those that take a path or a command carry it in Sign.Args.
const (
	RunsShell Act = iota + 1
	RunsProgram
	// RunsFile runs more code of the same language.
	RunsFile
	Deletes
	Moves
	Copies
	Writes
	Appends
	Reads
	ChangesMode
	ChangesDir
	OpensDatabase
	Imports
	// Fetches goes to an address that the code gives. Networks may go anywhere.
	Fetches
	Networks
	// RunsSQL may hand any of the program's strings to a database.
	RunsSQL
	DropsData
	// ConfiguresItself sets a framework up without the project's settings, and so without its database.
	ConfiguresItself
	Evaluates
	ReadsSecretVariable

	// opens is Reads, Writes or Appends, as a mode argument says.
	opens
	// runs is RunsShell or RunsProgram, as its arguments say.
	runs
)

// Sign is one place where code seems to act on the world.
type Sign struct {
	Act Act
	// Call is the name that the code uses.
	Call string
	Args []string
	// Dir is the folder in which a command starts, if the code names one.
	Dir string

	offset int
}

// Equal reports whether two signs say the same thing.
func (s Sign) Equal(other Sign) bool { return s.Act == other.Act && slices.Equal(s.Args, other.Args) }

// Reading is what a look through a program found.
type Reading struct {
	Signs []Sign
	// Literals are the program's strings, which may be the paths that a sign could not name.
	Literals []string
	// Arguments are the known strings that it hands to any call that could open them.
	Arguments []string
	// Opaque is set when part of the code itself, not just of a string, is not known.
	Opaque bool
}

// Has reports whether any sign points to act.
func (r Reading) Has(act Act) bool {
	return slices.ContainsFunc(r.Signs, func(s Sign) bool { return s.Act == act })
}

// Language reads the programs of one language.
type Language struct {
	Name   string
	syntax syntax
	// prepare rewrites a skeleton so that the rules need not know every spelling.
	prepare func(*skeleton)
	rules   []rule
}

// rule turns each match of a pattern into a sign. Group 1, if any, is the call's receiver or subject.
type rule struct {
	act     Act
	pattern *regexp.Regexp
	// method is set when the expression before the match is the first argument.
	method bool
}

func calls(act Act, pattern string) rule   { return rule{act, regexp.MustCompile(pattern), false} }
func methods(act Act, pattern string) rule { return rule{act, regexp.MustCompile(pattern), true} }

var startDir = regexp.MustCompile(`\bcwd\b\s*[=:]?([^,}]*)`)

const maxSigns = 2000

// Read looks through a program.
func (l *Language) Read(source string, environment Environment) Reading {
	s := l.syntax.skeleton(source)
	if l.prepare != nil {
		l.prepare(s)
	}
	e := newEvaluator(s, environment)
	reading := Reading{Literals: append([]string{}, s.strings...), Opaque: !value.Bounded(s.code)}
	for _, rule := range l.rules {
		matches := rule.pattern.FindAllStringSubmatchIndex(s.code, maxSigns)
		if len(matches) == maxSigns {
			return Reading{Signs: []Sign{{Act: Evaluates, Call: "too many calls to read"}}}
		}
		for _, match := range matches {
			if sign, ok := e.sign(rule, match); ok {
				reading.Signs = append(reading.Signs, sign)
			}
		}
	}
	e.readCalls(&reading)
	slices.SortStableFunc(reading.Signs, func(a, b Sign) int { return cmp.Compare(a.offset, b.offset) })
	return reading
}

var (
	anyCall = regexp.MustCompile(`\b(\w+)\(`)
	// nameOnly calls never show a file's content.
	nameOnly     = regexp.MustCompile(`(?i)dotenv|exist|^(?:print|log|is_?\w+|\w*stat\w*|access\w*|config|Path|join|resolve|expanduser|\w*with|includes|append|push|add|startsWith|loadEnvFile)$`)
	modeArgument = regexp.MustCompile(`^(?:\w*mode\s*=\s*)?("\d+")$`)
	pathArgument = regexp.MustCompile(`^(?:\w+\s*=\s*)?(.*)$`)
)

// readCalls looks at every call, of whatever library, for the paths that it is given and for a mode that truncates one.
func (e *evaluator) readCalls(reading *Reading) {
	for _, match := range anyCall.FindAllStringSubmatchIndex(e.code, maxSigns) {
		name := e.code[match[2]:match[3]]
		args := e.argumentsAt(match[3])
		if nameOnly.MatchString(name) || strings.Contains(name, "open") || len(args) == 0 {
			continue
		}
		path := e.text(pathArgument.ReplaceAllString(args[0], "$1"))
		if !value.Known(path) {
			continue
		}
		reading.Arguments = append(reading.Arguments, path)
		if slices.ContainsFunc(args[1:], func(arg string) bool {
			mode := modeArgument.FindStringSubmatch(arg)
			return mode != nil && slices.Contains([]string{"w", "wb", "w+"}, e.text(mode[1])) && strings.Contains(path, ".")
		}) {
			reading.Signs = append(reading.Signs, Sign{Act: Writes, Call: name, Args: []string{path}, offset: match[0]})
		}
	}
	if len(e.strings) == 0 { // the strings were left in the code
		for _, quoted := range quotedWord.FindAllStringSubmatch(e.code, maxSigns) {
			reading.Arguments = append(reading.Arguments, quoted[1])
		}
	}
}

var quotedWord = regexp.MustCompile(`["']([^"'\s]+)["']`)

func (e *evaluator) sign(r rule, match []int) (Sign, bool) {
	start, end := match[0], match[1]
	subject := ""
	if len(match) > 2 && match[2] >= 0 {
		subject = e.code[match[2]:match[3]]
	}
	if strings.HasSuffix(e.code[start:end], "(") {
		end--
	}
	sign := Sign{Act: r.act, Call: strings.Trim(e.code[start:end], " \t\n.(=,;:[{"), offset: start}
	args := e.argumentsAt(end)
	if r.method {
		args = append([]string{e.receiverBefore(start)}, args...)
	}
	args = append(args, "", "")
	// Many things besides paths have methods named open and rename.
	if r.method && (r.act == Moves || r.act == opens) && !value.Bounded(e.text(args[0])) && !value.Known(e.text(args[1])) {
		return sign, false
	}
	switch r.act {
	case Fetches, Networks, RunsSQL, DropsData, ConfiguresItself, Evaluates:
	case Imports, ReadsSecretVariable:
		if _, quoted := e.literal(subject); quoted {
			subject = e.text(subject)
		}
		sign.Args = []string{subject}
		return sign, r.act == Imports || subject == "" || secret.IsSecretName(subject)
	case runs:
		sign.Act, sign.Args = e.command(sign.Call, args)
		if dir := startDir.FindStringSubmatch(strings.Join(args[1:], ",")); dir != nil {
			sign.Dir = e.text(dir[1])
		}
	case opens:
		sign.Act, sign.Args = e.openMode(args[1:]), []string{e.text(args[0])}
	case Moves, Copies:
		sign.Args = []string{e.text(args[0]), e.text(args[1])}
	default:
		sign.Args = []string{e.text(args[0])}
	}
	return sign, true
}

// receiverBefore returns the expression that ends just before a method's dot.
func (e *evaluator) receiverBefore(dot int) string {
	depth, start := 0, dot
	for ; start > max(0, dot-500); start-- {
		switch c := e.code[start-1]; {
		case c == ')' || c == ']':
			depth++
		case depth > 0 && (c == '(' || c == '['):
			depth--
		case depth == 0 && !isNameByte(c) && c != '.' && c != '"':
			return e.code[start:dot]
		}
	}
	return e.code[start:dot]
}

func isNameByte(c byte) bool {
	return c == '_' || (c|0x20 >= 'a' && c|0x20 <= 'z') || (c >= '0' && c <= '9')
}

func (e *evaluator) command(call string, args []string) (Act, []string) {
	if argv, ok := e.list(args[0]); ok && len(argv) > 0 {
		return RunsProgram, argv
	}
	if rest, ok := e.list(args[1]); ok {
		return RunsProgram, append([]string{e.text(args[0])}, rest...)
	}
	if strings.Contains(call, "spawn") && args[1] != "" && !strings.HasPrefix(args[1], "{") {
		return RunsProgram, []string{e.text(args[0]), value.Unknown}
	}
	return RunsShell, []string{e.text(args[0])}
}

func (e *evaluator) openMode(args []string) Act {
	for i, arg := range args {
		mode, named := strings.CutPrefix(strings.ReplaceAll(arg, " ", ""), "mode=")
		if arg == "" || (!named && (i > 0 || strings.Contains(arg, "="))) {
			continue
		}
		switch mode = e.text(mode); {
		case value.Known(mode) && strings.Trim(mode, "rwaxbt+") != "":
		case strings.Contains(mode, "w") || !value.Known(mode):
			return Writes
		case strings.ContainsAny(mode, "ax+"):
			return Appends
		}
	}
	return Reads
}
