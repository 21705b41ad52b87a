package powershell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gatekeeper/core/engine/powershell/syntax"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/engine/windows"
)

// eval follows a node and returns its value or its output.
func (in *interpreter) eval(n *syntax.Node) *object {
	switch n.Kind {
	case syntax.Block:
		return in.statements(n.Kids)
	case syntax.Pipeline:
		return in.pipeline(n.Kids)
	case syntax.Command, syntax.Redirected:
		return in.stage(n, nil)
	case syntax.Chain:
		return in.chain(n)
	case syntax.Assign:
		return in.assignment(n)
	case syntax.If, syntax.Ternary:
		return in.conditional(n.Kids)
	case syntax.Loop, syntax.ForEach, syntax.Switch:
		return in.loop(n)
	case syntax.Try:
		return in.try(n)
	case syntax.Function:
		in.setIn(n.Text, functionPrefix, in.block(n.Kids[0]))
		return null
	case syntax.Jump:
		printed := output(in.evalAll(n.Kids)...)
		in.exits = append(in.exits, exit{in.state(), jumps[n.Text]})
		return printed
	case syntax.Script:
		return in.block(n)
	case syntax.Word, syntax.Number:
		if digits.MatchString(n.Text) || n.Kind == syntax.Number {
			return numberWritten(n.Text)
		}
		return text(n.Text)
	case syntax.String:
		return text(n.Text)
	case syntax.Template:
		return format(n.Text, in.evalAll(n.Kids))
	case syntax.Variable, syntax.Splat:
		return in.variable(n.Text)
	case syntax.Paren, syntax.Sub:
		return in.eval(n.Kids[0])
	case syntax.Array:
		printed := in.eval(n.Kids[0])
		return lazyList(printed.elements, printed)
	case syntax.List:
		return list(in.evalAll(n.Kids)...)
	case syntax.Hash:
		return hash(in.evalAll(n.Kids))
	case syntax.Unary:
		return in.unary(n)
	case syntax.Binary:
		return in.binary(n)
	case syntax.Type:
		return &object{kind: typeKind, text: typeName(n.Text)}
	case syntax.Cast:
		return in.cast(typeName(n.Text), n.Kids[0])
	case syntax.Member:
		return in.property(ownerOf(n, in.eval(n.Kids[0])), in.eval(n.Kids[1]).String())
	case syntax.Invoke:
		all := in.evalAll(n.Kids)
		in.checkSteering(n.Kids[0])
		if n.Text == staticAccess && all[0].kind != typeKind { // it may be any type
			return in.unread(staticAccess + all[1].String())
		}
		return in.method(ownerOf(n, all[0]), all[1].String(), all[2:])
	case syntax.Index:
		return index(in.eval(n.Kids[0]), in.eval(n.Kids[1]))
	case syntax.Unread, syntax.Params, syntax.Param, syntax.Attribute, syntax.Parameter, syntax.Redirect:
	}
	return in.unread(n.Text)
}

func (in *interpreter) evalAll(nodes []*syntax.Node) []*object {
	values := make([]*object, len(nodes))
	for i, n := range nodes {
		values[i] = in.eval(n)
	}
	return values
}

var digits = regexp.MustCompile(`^(?:0|-?[1-9]\d{0,8})$`)

func numberWritten(written string) *object {
	if digits.MatchString(written) {
		return &object{kind: numberKind, text: written}
	}
	return someNumber()
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{(\d+)([,:][^{}]*)?\}`)

// format fills in {0}, {1} and so on.
func format(pattern string, values []*object) *object {
	if !value.Bounded(pattern) || strings.Count(pattern, "{")*len(list(values...).String()) > trace.MaxSkimmed {
		return someText(append(values, text(pattern))...)
	}
	return reworked(placeholder.ReplaceAllStringFunc(pattern, func(found string) string {
		parts := placeholder.FindStringSubmatch(found)
		at, err := strconv.Atoi(parts[1])
		switch {
		case parts[1] == "":
			return found[:1]
		case err != nil || at >= len(values):
			return derived(values...).text
		case parts[2] == "":
			return values[at].String()
		}
		return formatted(values[at], parts[2][1:]).text
	}), values...)
}

// formatted is a value in a format. A number or a date stays one word, unless the format has a path's signs in it.
func formatted(o *object, pattern string) *object {
	if (o.kind == numberKind || o.text == value.Token) && value.Known(pattern) && !strings.ContainsAny(pattern, `/\*?`) {
		return text(value.Token)
	}
	return someText(o, text(pattern))
}

func hash(pairs []*object) *object {
	fields := map[string]*object{}
	for pair := range slices.Chunk(pairs, 2) {
		if !value.Known(pair[0].text) {
			return derived(pairs...)
		}
		fields[strings.ToLower(pair[0].text)] = pair[1]
	}
	o := table(fields)
	o.spelt = nil
	for pair := range slices.Chunk(pairs, 2) {
		o.spelt = append(o.spelt, pair[0].text)
	}
	return o
}

func index(owner, key *object) *object {
	owner = owner.settled()
	at, isNumber := key.integer()
	switch {
	case owner.kind == tableKind && owner.fields[strings.ToLower(key.text)] != nil:
		return owner.fields[strings.ToLower(key.text)]
	case owner.kind != listKind:
		return derived(owner)
	case isNumber && owner.isExact() && at < len(owner.items()) && at >= -len(owner.items()):
		return owner.items()[(at+len(owner.items()))%len(owner.items())]
	}
	return owner.some()
}

const functionPrefix = "function:"

var (
	scoped = regexp.MustCompile(`^(?:(global|script)|local|private|using|variable):`)
	// steering matches the variables that change how later commands are bound or joined.
	steering = regexp.MustCompile(`^(?:psdefaultparametervalues|ofs)$`)
)

func (in *interpreter) variable(name string) *object {
	name = strings.ToLower(name)
	if env, isEnv := strings.CutPrefix(name, "env:"); isEnv {
		return text(windows.Getenv(in.Process, env))
	}
	scope := scoped.FindStringSubmatch(name)
	name = scoped.ReplaceAllString(name, "")
	switch name {
	case "psitem":
		name = "_"
	case "home": // it cannot be set
		if in.Host != "" {
			return text("~")
		}
		return text(in.Space.Home.System())
	case "null":
		return null
	case "true", "false":
		return stated(name == "true")
	case "?":
		return maybe.object()
	case "lastexitcode", "pid":
		return someNumber()
	case "pwd":
		return file(in.Dir, true)
	}
	switch known := in.vars[name]; {
	case known != nil && scope != nil && scope[1] != "":
		for _, outer := range in.scopes {
			if outer[name] != nil {
				known = either(known, outer[name])
			}
		}
		return known
	case known != nil:
		return known
	case name == "profile":
		return text(in.Space.Home.Join("Documents/PowerShell/Microsoft.PowerShell_profile.ps1").System())
	case strings.Contains(name, ":") && !strings.HasPrefix(name, functionPrefix): // ${C:\file} is the file's content
		return lines(in.Read(in.fileName(name)))
	}
	return &object{text: value.Unknown, acts: name == "host" || name == "executioncontext"}
}

// setIn sets a variable or a function whose name may start with a scope.
func (in *interpreter) setIn(name, prefix string, o *object) {
	name = strings.ToLower(name)
	scope := scoped.FindStringSubmatch(name)
	name = prefix + scoped.ReplaceAllString(name, "")
	switch {
	case strings.Contains(name[len(prefix):], ":") || steering.MatchString(name) || !value.Known(name):
		in.unread("$" + name)
	case scope != nil && scope[1] != "" && len(in.scopes) > 0:
		in.shared = append(in.shared, name)
		in.set(name, either(in.vars[name], o))
	default:
		in.set(name, o)
	}
}

func (in *interpreter) assignment(n *syntax.Node) *object {
	result := in.eval(n.Kids[1])
	switch operator := strings.TrimSuffix(n.Text, "="); operator {
	case "":
	case "??":
		result = either(in.eval(n.Kids[0]), result)
	default:
		result = in.operate(operator, in.eval(n.Kids[0]), result)
	}
	// If a computation fails the variable keeps its value, and the script goes on.
	if target := n.Kids[0]; target.Kind == syntax.Variable && result.text == value.Token {
		if old := in.vars[strings.ToLower(target.Text)]; old != nil && old.text != value.Token {
			result = either(old, result)
		}
	}
	in.assign(n.Kids[0], result)
	return result
}

func (in *interpreter) assign(target *syntax.Node, o *object) {
	switch target.Kind {
	case syntax.Variable:
		if strings.HasPrefix(strings.ToLower(target.Text), "env:") {
			in.Setenv(in.Process, target.Text[len("env:"):], o.String())
		} else {
			in.setIn(target.Text, "", o)
		}
	case syntax.Cast:
		in.assign(target.Kids[0], in.convert(typeName(target.Text), o))
	case syntax.List:
		for _, part := range target.Kids {
			in.assign(part, derived(o))
		}
	case syntax.Member, syntax.Index:
		key := in.eval(target.Kids[1]).String()
		if owner := target.Kids[0]; steering.MatchString(strings.ToLower(owner.Text)) && strings.HasSuffix(strings.ToLower(key), ":encoding") {
			return
		}
		in.checkSteering(target.Kids[0])
		in.setMember(in.eval(target.Kids[0]), key, o)
	default:
		in.unread("=")
	}
}

// checkSteering records that a variable that steers other commands may be changed in place.
func (in *interpreter) checkSteering(owner *syntax.Node) {
	if owner.Kind == syntax.Variable && steering.MatchString(scoped.ReplaceAllString(strings.ToLower(owner.Text), "")) {
		in.unread("$" + owner.Text)
	}
}
