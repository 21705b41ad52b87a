package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/workspace/abs"
)

// originOf names the simple command between two positions as the origin of what follows.
func (in *interpreter) originOf(from, to syntax.Pos, f frame) consequence.Origin {
	origin := in.origin
	if in.agentText {
		origin.Command = strings.TrimRight(in.text(from, to), "; &")
		origin.Displaced = in.piped || strings.ContainsAny(origin.Command, "$`") || f.Vars.Exported() != trace.Vars{} ||
			(f.Dir != in.startDir && f.Dir != in.Space.Project)
	}
	return origin
}

func (in *interpreter) call(c *syntax.CallExpr, f frame) outcomes {
	argv := in.fields(c.Args, &f)
	outer := in.origin
	defer func() { in.origin = outer }()
	in.origin = in.originOf(c.Pos(), c.End(), f)
	before := f.Vars
	for _, assignment := range c.Assigns {
		name := in.assign(assignment, &f)
		if len(argv) > 0 {
			f.Vars = f.Vars.Export(name)
		}
	}
	if len(argv) == 0 {
		return only(f, either)
	}
	during := f.Vars
	ends := in.run(argv, f, true)
	if len(c.Assigns) == 0 {
		return ends
	}
	// A prefix assignment lasts for the one command.
	for i, end := range ends {
		if end.Vars == during && !slices.ContainsFunc(c.Assigns, setsOthers) {
			ends[i].Vars = before
			continue
		}
		for _, assignment := range c.Assigns {
			ends[i].Vars = in.restored(ends[i].Vars, before, assignment.Name.Value)
		}
	}
	return ends
}

// setsOthers reports whether expanding an assignment's value may set a variable too, as ${B:=b} does.
func setsOthers(a *syntax.Assign) bool {
	sets := false
	syntax.Walk(a, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ArithmExp:
			sets = true
		case *syntax.ParamExp:
			sets = sets || (node.Exp != nil && strings.HasSuffix(node.Exp.Op.String(), "="))
		}
		return true
	})
	return sets
}

// restored gives a variable the value that it had in earlier.
func (in *interpreter) restored(now, earlier trace.Vars, name string) trace.Vars {
	values, ok := earlier.Array(name)
	if !ok {
		values = []string{in.inherited(name, frame{State: trace.State{Dir: abs.Unknown}})}
	}
	return now.Set(name, values...)
}

func (in *interpreter) run(argv []string, f frame, withFunctions bool) outcomes {
	if fn := f.functions.find(argv[0]); fn != nil && withFunctions {
		return in.callFunction(fn, argv, f)
	}
	if in.isZsh {
		if ends := in.zshBuiltin(argv, f); ends != nil {
			return ends
		}
	}
	if ends := in.builtin(argv, f); ends != nil {
		return ends
	}
	return in.runProgram(argv, f)
}

func (in *interpreter) runProgram(argv []string, f frame) outcomes {
	p := in.process(f)
	output := in.Programs.Run(p, argv, in.Script)
	after := f
	after.Disk = p.Disk
	after = in.print(after, output)
	switch {
	case p.MayFail:
		f.output = after.output
		return outcomes{{frame: after, status: success}, {frame: f, status: failure}}
	case p.Succeeds:
		return only(after, success)
	}
	return only(after, either)
}

type activeCall struct {
	*function
	forks    int
	locals   []string
	entry    frame
	recursed bool
}

func (in *interpreter) callFunction(fn *function, argv []string, f frame) outcomes {
	defer in.Nest()()
	at := slices.IndexFunc(in.calls, func(active *activeCall) bool { return active.function == fn })
	switch {
	case fn.body == nil:
		in.process(f).Unreadable("shell.ambiguous-function", fn.name)
		return only(f, either)
	case at >= 0 && in.forks > in.calls[at].forks:
		in.process(f).Causes(consequence.Catastrophe, "shell.starts-processes-without-end")
		return only(f, either)
	case at >= 0 && in.calls[at].recursed:
		return only(f, either)
	case at >= 0:
		// One more turn, in which nothing that can change is known, stands for all the deeper ones.
		in.calls[at].recursed, argv = true, []string{fn.name, value.Derived(argv...)}
		f = joinFrames(f, in.calls[at].entry)
	}
	active := &activeCall{function: fn, forks: in.forks, entry: f}
	source, agentText := in.source, in.agentText
	in.calls, in.source, in.agentText = append(in.calls, active), fn.source, fn.agentText
	defer func() { in.calls, in.source, in.agentText = in.calls[:len(in.calls)-1], source, agentText }()

	inner := f
	inner.args = new(append([]string{(*f.args)[0]}, argv[1:]...))
	ends := resumed(in.statement(fn.body, inner), returning)
	for i := range ends {
		ends[i].args = f.args
		for _, name := range active.locals {
			ends[i].Vars = in.restored(ends[i].Vars, f.Vars, name)
		}
	}
	return ends.merged()
}
