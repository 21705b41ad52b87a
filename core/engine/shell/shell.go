// Package shell reads Bash and zsh statically. It follows every path that a command could take,
// without running anything, and hands each program that it reaches to the program table.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/programs"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/workspace/abs"
)

// Reader reads shell commands.
type Reader struct{ Programs *programs.Table }

// Command follows the command line of a tool call.
func (r Reader) Command(p *trace.Process, source string) {
	in := r.interpreter(p)
	in.agentText = true
	if p.Space.RootOf(p.Dir).IsZero() {
		in.startDir = p.Space.Project
	}
	in.script(p, source, []string{"bash"})
}

// Script follows a script in a shell of its own and returns what it prints. args start at $0.
func (r Reader) Script(p *trace.Process, source string, args []string) value.Stream {
	in := r.interpreter(p)
	in.capturing = true
	return in.script(p, source, args)
}

// interpreter is one shell process. Its fields follow the nesting of the source;
// what differs between the paths through it is in a frame.
type interpreter struct {
	Reader
	*trace.Trace

	isZsh  bool
	source string
	// agentText is set while source is the call's own command line.
	agentText bool
	origin    consequence.Origin
	startDir  abs.Path

	stdin value.Stream
	piped bool
	// line is what the next read takes, while a loop over known input is unrolled.
	line *string
	// capturing is set when output goes to a pipe, a file or a substitution, not to the agent.
	capturing bool
	// conditions counts the enclosing tests, in which set -e does not apply.
	conditions int
	// substitutions counts those that have been followed.
	substitutions int
	// choice is that of the innermost statement. With none, a substitution gives one text that allows for every path.
	choice *alternatives
	// loops counts the enclosing loops.
	loops int
	// forks counts the enclosing pipelines and background jobs.
	forks int
	calls []*activeCall
	traps []string
}

func (r Reader) interpreter(p *trace.Process) *interpreter {
	return &interpreter{Reader: r, Trace: p.Trace, isZsh: p.IsZsh, origin: p.Origin, startDir: p.Dir, stdin: p.Stdin, piped: p.Piped}
}

func (in *interpreter) script(p *trace.Process, source string, args []string) value.Stream {
	start := frame{State: p.State, args: &args}
	start.Vars = start.Vars.Exported()
	ends := in.evaluate(source, start)
	isCommandLine := in.agentText
	in.agentText = false
	for _, trap := range in.traps {
		ends = in.each(resumed(ends, exiting), func(f frame) outcomes { return in.evaluate(trap, f) })
	}
	end := ends.join()
	p.Disk = end.Disk
	if isCommandLine {
		p.EndsIn = end.Dir
	}
	return end.output.stream()
}

// evaluate parses source and follows it in the current shell.
func (in *interpreter) evaluate(source string, f frame) outcomes {
	defer in.Nest()()
	file := in.parse(source, f)
	if file == nil {
		return only(f, either)
	}
	outer := in.source
	defer func() { in.source = outer }()
	in.source = source
	return in.list(file.Stmts, f)
}

// evaluateInner is evaluate for text that a builtin computed or loaded.
func (in *interpreter) evaluateInner(p *trace.Process, source string, f frame) outcomes {
	agentText, origin := in.agentText, in.origin
	defer func() { in.agentText, in.origin = agentText, origin }()
	in.agentText, in.origin = false, p.Origin
	return in.evaluate(source, f)
}

// parse returns nil for source that cannot be parsed, after recording why.
func (in *interpreter) parse(source string, f frame) *syntax.File {
	p := in.process(f)
	if len(source) > trace.MaxScript {
		p.Pass(trace.Size)
	}
	switch {
	case len(source) > trace.MaxSkimmed:
		return nil
	case !value.Bounded(source):
		p.RunsText(source)
	case strings.ContainsRune(source, 0):
		p.Unreadable("shell.holds-nul")
	}
	if !value.Bounded(source) && strings.Trim(value.Show(source), "… \n") == "" {
		return nil
	}
	// To Bash a carriage return is part of a word, but the parser would take it for a space.
	file, err := syntax.NewParser(syntax.Variant(in.variant())).Parse(strings.NewReader(strings.ReplaceAll(source, "\r", carriageReturn)), "")
	if err == nil {
		return file
	}
	if strings.Contains(err.Error(), "nest") { // the parser has a limit of its own
		p.Pass(trace.Nesting)
	}
	p.Unreadable("shell.unparsed", err.Error())
	programs.ScanUnreadable(p, source)
	// Bash runs the lines before a syntax error, so those still count.
	file = &syntax.File{}
	for stmt, err := range syntax.NewParser(syntax.Variant(in.variant())).StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			break
		}
		file.Stmts = append(file.Stmts, stmt)
	}
	return file
}

// carriageReturn stands in for "\r" while parsing. It is as long, so offsets hold.
const carriageReturn = "\x1e"

func (in *interpreter) process(f frame) *trace.Process {
	return &trace.Process{Trace: in.Trace, State: f.State, Stdin: in.stdin, Piped: in.piped, Origin: in.origin}
}

// text returns a node as it was written.
func (in *interpreter) text(from, to syntax.Pos) string {
	if int(to.Offset()) > len(in.source) || from.Offset() > to.Offset() {
		return ""
	}
	return in.source[from.Offset():to.Offset()]
}
