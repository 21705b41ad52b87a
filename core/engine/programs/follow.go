package programs

import (
	"cmp"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/message"
	"gatekeeper/core/secret"
	"gatekeeper/core/workspace/disk"
	"gatekeeper/core/workspace/glob"
)

// follow records what the command does, as its row says, and returns its output.
func (c *invocation) follow() value.Stream {
	if c.onlyAsksForHelp() {
		c.Does(consequence.Read)
		return value.Opaque(c.Stdin) // to a filter, -h may mean something else
	}
	if c.row == nil {
		c.Origin.Program = strings.TrimSpace(c.program + " " + c.operand(0))
		return c.unrecognisedVerb()
	}
	c.Origin.Program = c.name()
	for _, f := range slices.Concat(c.leading, c.flags) {
		switch f.role {
		case Dir:
			c.Dir = c.Path(f.value)
		case Target:
			c.aimAt(f.value)
		default:
		}
	}
	c.aimByVariables()
	c.followExported()
	c.checkUnlisted()
	c.checkAddresses()
	if c.isDryRun() {
		for _, f := range c.flags {
			if f.role == ShellCode {
				c.apply(f.role, f.value)
			}
		}
		if c.row.Reader == "git" { // even a dry run starts the programs that its settings name
			openGit(c)
		}
		c.Does(consequence.Read)
		return value.Opaque()
	}
	for _, f := range c.flags {
		c.apply(f.role, f.value)
		if spec, _ := c.listed(f.name); spec.raises != "" && c.has(f.name) {
			c.causeByFlag(spec.raises, f.name)
		}
	}
	c.stateRow()
	if c.row.Reader != "" {
		return readers[c.row.Reader](c)
	}
	return c.applyOperands()
}

func (c *invocation) isDryRun() bool {
	return slices.ContainsFunc(c.fitting, func(row fit) bool { return row.DryRun != "" && c.has(strings.Fields(row.DryRun)...) })
}

// stateRow records the consequence that the row gives outright.
func (c *invocation) stateRow() {
	kind := c.row.does()
	switch {
	case kind == consequence.ProjectCode:
		c.readSecretsGiven(c.args)
		c.projectCode()
	case kind.Tier() == consequence.Granted:
		c.Does(kind)
	default:
		c.causeByRow(kind, message.Phrase(c.row.Says))
		if kind == consequence.Unknown {
			ScanUnreadable(c.Process, last(c.Origin.Via))
		}
		if kind == consequence.RemoteWrite && (c.Stdin.HasSecret() || secret.HasKey(strings.Join(c.args, " ")) || value.IsSecret(strings.Join(c.args, ""))) {
			c.Causes(consequence.Secret, "program.sends-secret", c.name())
		}
	}
}

var deleteVerbs = glob.NewSet("delete rm remove uninstall")

// causeByRow records a consequence of the whole command, naming the command in the sentence.
func (c *invocation) causeByRow(kind consequence.Kind, says message.Message) {
	command := c.name()
	if len(c.flags) == 0 { // with flags, an operand may be the value of one that no row lists
		command = strings.Join(append([]string{command}, c.operands[:min(len(c.operands), 6)]...), " ")
	}
	sentence := message.Compose("list.aside", cmp.Or(says, kind.Sentence()), message.Text(secret.Excerpt(command, 120)))
	stated := consequence.Consequence{
		Kind: kind, Sentence: c.withHost(sentence), Safer: message.Phrase(c.row.Safer), Action: c.row.Action, Reach: c.rowReach(kind),
	}
	// With no flag to widen it, a deletion is of just what it names.
	if kind == consequence.DataLoss && len(c.flags) == 0 && len(c.operands) > 0 && c.Host == "" && deleteVerbs.Match(last(c.words)) {
		stated.Action, stated.Objects = consequence.Delete, c.operands
		if len(c.words) > 1 {
			stated.Place = c.words[len(c.words)-2]
		}
	}
	c.Cause(stated)
}

func (c *invocation) causeByFlag(kind consequence.Kind, name string) {
	c.CausesAs(kind, message.Compose("list.aside", kind.Sentence(), message.Text(c.name()+" "+name)))
}

func (c *invocation) applyOperands() value.Stream {
	if len(c.operands) == 0 {
		switch {
		case slices.Contains(c.row.roles, Format):
			c.apply(Format, ".")
		case slices.Contains(c.row.roles, Package) && c.row.Does != consequence.Dependency && !c.hasRole(Requirements):
			c.restore(c.Dir)
		}
	}
	inner := c.runner
	for i, operand := range c.operands {
		switch role := c.row.roleOf(i, len(c.operands)); role {
		case Host:
			inner = c.in(c.Elsewhere(operand))
		case Machine:
			inner = c.on(operand)
		case Command:
			return inner.spawnWithAssignments(c.operands[i:])
		case ShellCode:
			return inner.spawnShell(strings.Join(c.operands[i:], " "))
		default:
			c.apply(role, operand)
			if list, isList := strings.CutPrefix(operand, "@"); isList { // of more arguments, which an error message repeats
				c.readSecretsAmong([]string{list})
			}
		}
	}
	return c.output()
}

// input is what a filter works on: the files that it read, or else its standard input.
func (c *invocation) input() value.Stream {
	if len(c.inputs) == 0 {
		return c.Stdin
	}
	return value.Concat(c.inputs...)
}

func (c *invocation) output() value.Stream {
	switch c.row.Prints {
	case SomeLines:
		if len(c.inputs) <= 1 && !c.has("-c", "--bytes", "--count") {
			return c.input().SomeLines()
		}
	case OneWord:
		c.HidInput = len(c.inputs) == 0
		return value.Text(value.Token + "\n")
	case Names:
		return value.Text("./" + value.Unknown + "\n")
	case Download:
		return value.Text(value.Downloaded)
	case Environment:
		return value.Text(value.Secret)
	}
	// An operand may be the value of a flag that is not listed, which leaves the standard input to be read.
	return value.Opaque(c.input(), c.Stdin)
}

// apply records what the program does with one argument.
func (c *invocation) apply(role Role, arg string) {
	if arg == "" || (arg == "-" && role != Read && role != Send) {
		return
	}
	switch role {
	case Read:
		c.inputs = append(c.inputs, c.Read(arg))
	case Tree:
		c.inputs = append(c.inputs, c.Access(arg, effect.Read{Tree: true}))
	case Send:
		c.Access(arg, effect.Read{Tree: true, Sent: true})
	case Write:
		c.Write(arg, c.output())
	case Append:
		c.Append(arg, c.output())
	case Edit, Format:
		c.Edit(strings.TrimSuffix(arg, "/..."))
	case Touch:
		c.Touch(arg)
	case MakeDir:
		c.MakeDir(arg)
	case Delete:
		c.Delete(arg, true)
	case Build:
		c.build(arg)
	case BuildDir:
		c.buildInto(arg)
	case Package:
		c.install(arg)
	case Requirements:
		c.restoreFrom(arg)
	case ShellCode:
		c.spawnShell(arg)
	case Executable:
		c.runFromHere(arg)
	case Filter:
		c.spawnShell(arg+` "$@"`, value.Unknown)
	case Unpack:
		c.unpackUnseen(arg, c.output())
	case Source:
		if !c.has("-c", "-S", "-E", "-fsyntax-only") { // these make nothing that can run
			c.judgeSource(arg)
		}
	case Task:
		c.judgeTask(arg)
	case Target:
		c.aimAt(arg)
	case Text, Address, Dir, SQL, SQLFile, Host, Machine, Command, Rest, "":
	}
}

// runFromHere follows a program's file that is not looked for on the PATH.
func (c *invocation) runFromHere(name string) {
	if !strings.Contains(name, "/") {
		name = "./" + name
	}
	c.spawn([]string{name})
}

func (c *invocation) build(name string) {
	if c.Stat(name).Type == disk.Dir || strings.HasSuffix(name, "/") {
		c.buildInto(name)
		return
	}
	c.Store(name, effect.Write{Content: value.Opaque(), Built: true})
}

func (c *invocation) buildInto(name string) {
	c.MakeDir(name)
	c.Store(name, effect.Write{Mode: effect.Attributes, Built: true})
}

// spawnWithAssignments follows a command that may start with NAME=value words, as after env or sudo.
func (r runner) spawnWithAssignments(argv []string) value.Stream {
	child := r.Child()
	defer r.Reap(child)
	for ; len(argv) > 0; argv = argv[1:] {
		name, setting, assigns := strings.Cut(argv[0], "=")
		if !assigns || strings.Contains(name, "/") {
			break
		}
		r.table.Setenv(child, name, setting, r.shell)
		child.Vars = child.Vars.Set(name, setting).Export(name)
	}
	return r.in(child).spawn(argv)
}
