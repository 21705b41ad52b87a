package programs

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gatekeeper/core/engine/value"
)

// flag is one flag as it was given. A short form that the rows resolve is written in full.
type flag struct {
	name, value string
	role        Role // empty for a switch
	// at counts the operands before it, and next is the word after it, if it did not take that.
	at   int
	next string
	// mayBeShort is set when the program takes short forms, and the rows do not list all that it could stand for.
	mayBeShort bool
}

// addFlag records one argument that starts with a dash, and returns how many more it took.
func (c *invocation) addFlag(arg string, following []string) int {
	name, attached, hasValue := strings.Cut(arg, "=")
	singleDash := inherited(c, func(row *entry) bool { return row.SingleDash })
	_, isListed := c.lookUp(name)
	switch {
	case !value.Bounded(name) && (strings.HasPrefix(name, "--") || singleDash):
		c.mayBeFlag = true
		return 0
	case strings.HasPrefix(name, "--") && !isListed:
		name = c.fullName(name, singleDash)
	case strings.HasPrefix(name, "--"), singleDash, isListed && len(name) > 2:
	default:
		name, attached, hasValue = c.addBundled(arg)
	}
	spec, isListed := c.lookUp(name)
	given := flag{name: name, value: attached, role: spec.role, at: len(c.operands)}
	given.mayBeShort = !isListed && c.shortForms() != NoShortForms && c.otherFlags() == HarmlessFlags
	taken := 0
	switch {
	case hasValue || len(following) == 0:
	case spec.role != "":
		given.value, taken = following[0], 1
	default:
		given.next = following[0]
	}
	if _, leads := c.leadingSpec(name); leads {
		c.leading = append(c.leading, given)
	} else if name != "" {
		c.flags = append(c.flags, given)
	}
	return taken
}

// addBundled records the switches in a word such as "-xvf", and returns the last flag with any value that is joined to it.
func (c *invocation) addBundled(word string) (name, attached string, hasValue bool) {
	for i, letter := range word[1:] {
		name, attached = "-"+string(letter), word[min(len(word), 1+i+utf8.RuneLen(letter)):]
		if !value.Bounded(name) {
			c.mayBeFlag = true
			return "", "", true
		}
		if spec, _ := c.lookUp(name); spec.role != "" || spec.joined || attached == "" {
			break
		}
		c.flags = append(c.flags, flag{name: name, at: len(c.operands)})
	}
	return name, attached, attached != ""
}

func (c *invocation) leadingSpec(name string) (flagSpec, bool) {
	for _, row := range c.fitting {
		if spec, ok := row.leading[name]; ok && len(c.operands) == 0 {
			return spec, true
		}
	}
	return flagSpec{}, false
}

// lookUp returns what the rows that fit so far say of a flag, and whether they list it.
func (c *invocation) lookUp(name string) (flagSpec, bool) {
	if spec, leads := c.leadingSpec(name); leads {
		return spec, true
	}
	return c.listed(name)
}

func (c *invocation) listed(name string) (flagSpec, bool) {
	for _, row := range slices.Backward(c.fitting) {
		if spec, ok := row.flags[name]; ok {
			return spec, true
		}
	}
	return flagSpec{}, slices.ContainsFunc(c.fitting, func(row fit) bool { return row.selectedBy(name) })
}

// selectedBy reports whether a flag is among those in the row's name.
func (e *entry) selectedBy(name string) bool {
	return slices.ContainsFunc(slices.Concat(e.needs...), func(spelling string) bool {
		spelling, _, _ = strings.Cut(spelling, "=")
		return spelling == name
	})
}

// isUsers reports whether the command is the business of a row from the settings.
func (c *invocation) isUsers() bool {
	best, ok := c.bestFit()
	return ok && best.isUsers
}

func (c *invocation) otherFlags() OtherFlags {
	best, ok := c.bestFit()
	if ok && best.isUsers {
		return cmp.Or(best.OtherFlags, HarmlessFlags)
	}
	return cmp.Or(inherited(c, func(row *entry) OtherFlags { return row.OtherFlags }), UnknownFlags)
}

func (c *invocation) shortForms() ShortForms {
	stated := inherited(c, func(row *entry) ShortForms { return row.ShortForms })
	if c.isUsers() {
		return cmp.Or(stated, Prefixes)
	}
	return cmp.Or(stated, NoShortForms)
}

// fullName returns the listed flag that an unlisted long one stands for, or else name itself.
func (c *invocation) fullName(name string, singleDash bool) string {
	if _, isListed := c.listed(name[1:]); singleDash && isListed {
		return name[1:]
	}
	if c.shortForms() == NoShortForms {
		return name
	}
	candidates := c.longerFlags(name)
	if c.otherFlags() == HarmlessFlags {
		// The rows list only some flags, so a match among the plain ones proves nothing: --head is not --header.
		candidates = slices.DeleteFunc(candidates, func(full string) bool { return !c.isWeighty(full) })
		if len(candidates) > 0 && !slices.Contains(wholeFlags, name) {
			return slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(c.weightOf(a), c.weightOf(b)) })
		}
	} else if len(candidates) == 1 {
		return candidates[0]
	}
	return name
}

// longerFlags lists, in order, the flags that begin with name.
func (c *invocation) longerFlags(name string) []string {
	var found []string
	for _, row := range c.fitting {
		for _, full := range slices.Concat(slices.Collect(maps.Keys(row.flags)), slices.Concat(row.needs...)) {
			full, _, _ = strings.Cut(full, "=")
			if strings.HasPrefix(full, name) {
				found = append(found, full)
			}
			if negated := "--no-" + strings.TrimPrefix(full, "--"); c.shortForms() == GitForms && strings.HasPrefix(full, "--") && strings.HasPrefix(negated, name) {
				found = append(found, negated)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// weightyRoles are those with which a flag's value does harm, the gravest last.
var weightyRoles = []Role{BuildDir, Build, Format, Edit, Append, Unpack, Write, Delete, Target, Send, Executable, Filter, ShellCode}

// weightOf ranks a flag by the harm that it can do. It is zero for one that does none.
func (c *invocation) weightOf(name string) int {
	spec, _ := c.listed(name)
	selectsHarm := func(row fit) bool { return row.selectedBy(name) && (!row.passes() || row.Args != "") }
	if spec.raises != "" || slices.ContainsFunc(c.fitting, selectsHarm) {
		return len(weightyRoles) + 1
	}
	return slices.Index(weightyRoles, spec.role) + 1
}

func (c *invocation) isWeighty(name string) bool { return c.weightOf(name) > 0 }

// wholeFlags are flags in their own right in most programs, however many longer ones they begin.
var wholeFlags = strings.Fields("--force --all --files --no --delete --list --check --dry --print --log --form --data --config --remote --pre --use --ssh")

func (f flag) is(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		name, wanted, exact := strings.Cut(name, "=")
		return (name == f.name || "-"+name == f.name || f.isShortFor(name)) && (!exact || strings.EqualFold(wanted, f.value))
	})
}

func (f flag) isShortFor(full string) bool {
	return f.mayBeShort && len(f.name) > 2 && strings.HasPrefix(f.name, "--") && strings.HasPrefix(full, f.name) && !slices.Contains(wholeFlags, f.name)
}

// has reports whether any of the flags is on. A name such as "--type=secret" also names the value.
func (c *invocation) has(names ...string) bool {
	on := false
	for _, f := range c.flags {
		negated, isNegation := strings.CutPrefix(f.name, "--no-")
		switch {
		case f.is(names):
			on = f.role != "" || slices.Contains(names, f.name+"="+f.value) || !slices.Contains([]string{"false", "none", "0"}, f.value)
		case isNegation && (flag{name: "--" + negated, mayBeShort: f.mayBeShort}).is(names):
			on = false
		}
	}
	return on
}

func (c *invocation) hasRole(role Role) bool {
	return slices.ContainsFunc(c.flags, func(f flag) bool { return f.role == role })
}

// values returns what was given for any of the flags.
func (c *invocation) values(names ...string) []string { return valuesOf(c.flags, names...) }

func valuesOf(flags []flag, names ...string) []string {
	var found []string
	for _, f := range flags {
		if f.is(names) {
			found = append(found, f.value)
		}
	}
	return found
}

// value returns what was last given for any of the flags.
func (c *invocation) value(names ...string) string { return last(c.values(names...)) }
