package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"gatekeeper/core/engine/value"
)

// each continues every path that has not jumped.
func (in *interpreter) each(from outcomes, next func(frame) outcomes) outcomes {
	return in.branch(from, either, next)
}

// branch continues the paths that can end with the wanted status, and passes the others through.
// Code that no path reaches is still judged, since the reading of what came before may be wrong.
func (in *interpreter) branch(from outcomes, wanted status, next func(frame) outcomes) outcomes {
	var all outcomes
	reached := false
	for _, path := range from {
		if path.jump == onward && path.status&wanted != 0 {
			all, reached = append(all, next(path.frame)...), true
			path.status &^= wanted
		}
		if path.status != 0 {
			all = append(all, path)
		}
	}
	if !reached {
		next(from[0].frame)
	}
	return all.merged()
}

func (in *interpreter) list(stmts []*syntax.Stmt, f frame) outcomes {
	all := only(f, success)
	for _, stmt := range stmts {
		all = in.each(all, func(f frame) outcomes {
			ends := in.statement(stmt, f)
			// Only a sure failure is taken to stop the script, and never one inside a list.
			if _, simple := stmt.Cmd.(*syntax.CallExpr); simple && f.options.errexit && in.conditions == 0 && !stmt.Negated {
				for i := range ends {
					if ends[i].status == failure && ends[i].jump == onward {
						ends[i].jump = exiting
					}
				}
			}
			return ends
		})
	}
	return all
}

func (in *interpreter) condition(stmts []*syntax.Stmt, f frame) outcomes {
	in.conditions++
	defer func() { in.conditions-- }()
	return in.list(stmts, f)
}

// statement follows one statement. If that is past a limit, those after it are still read.
func (in *interpreter) statement(stmt *syntax.Stmt, f frame) outcomes {
	var ends outcomes
	if !in.Survive(in.loops > 0, func() { ends = in.job(stmt, f) }) {
		return only(f, either)
	}
	return ends
}

func (in *interpreter) job(stmt *syntax.Stmt, f frame) outcomes {
	in.Spend()
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		in.forks++
		defer func() { in.forks-- }()
		// The job may not have done anything yet when the next command starts.
		ends := append(in.subshell(f, func(f frame) outcomes { return in.withEachAlternative(stmt, f) }), outcome{frame: f})
		return only(ends.join(), success)
	}
	ends := in.withEachAlternative(stmt, f)
	for i := range ends {
		if stmt.Negated && ends[i].status != either {
			ends[i].status ^= either
		}
	}
	return ends
}

func (in *interpreter) command(command syntax.Command, f frame) outcomes {
	switch c := command.(type) {
	case nil:
		return only(f, success)
	case *syntax.CallExpr:
		return in.call(c, f)
	case *syntax.BinaryCmd:
		return in.binary(c, f)
	case *syntax.Block:
		defer in.Nest()()
		return in.list(c.Stmts, f)
	case *syntax.Subshell:
		return in.subshell(f, func(f frame) outcomes { return in.list(c.Stmts, f) })
	case *syntax.IfClause:
		return in.ifClause(c, f)
	case *syntax.CaseClause:
		return in.caseClause(c, f)
	case *syntax.ForClause:
		return in.forClause(c, f)
	case *syntax.WhileClause:
		return in.whileClause(c, f)
	case *syntax.FuncDecl:
		if in.isZsh {
			return in.declareZshFunction(c, f)
		}
		f.functions = &function{f.functions, c.Name.Value, c.Body, in.source, in.agentText}
		return only(f, success)
	case *syntax.DeclClause:
		return in.declare(c, f)
	case *syntax.TimeClause:
		if c.Stmt == nil {
			return only(f, success)
		}
		return in.statement(c.Stmt, f)
	case *syntax.CoprocClause:
		return in.statement(&syntax.Stmt{Cmd: &syntax.Block{Stmts: []*syntax.Stmt{c.Stmt}}, Background: true}, f)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		in.sideEffects(c, &f)
		return only(f, either)
	}
	in.process(f).Unreadable("shell.unread-syntax")
	return only(f, either)
}

// subshell runs body so that only its output and its changes to the disk outlast it.
func (in *interpreter) subshell(f frame, body func(frame) outcomes) outcomes {
	defer in.Nest()()
	ends := body(f)
	for i, end := range ends {
		ends[i] = outcome{frame: f, status: end.status}
		ends[i].Disk, ends[i].output = end.Disk, end.output
	}
	return ends.merged()
}

// captured runs body and takes what it prints on each path.
func (in *interpreter) captured(f frame, body func(frame) outcomes) (outcomes, value.Stream) {
	capturing, earlier := in.capturing, f.output
	defer func() { in.capturing = capturing }()
	in.capturing, f.output = true, nil
	ends := body(f)
	output := ends[0].output.stream()
	for _, end := range ends {
		if end.output != ends[0].output {
			output = value.Opaque(output, end.output.stream())
		}
	}
	for i := range ends {
		ends[i].output = earlier
	}
	return ends.merged(), output
}

// fed runs body with its input coming from the call itself.
func (in *interpreter) fed(input value.Stream, body func() outcomes) outcomes {
	stdin, piped, line := in.stdin, in.piped, in.line
	defer func() { in.stdin, in.piped, in.line = stdin, piped, line }()
	in.stdin, in.piped, in.line = input, true, nil
	return body()
}

func (in *interpreter) binary(c *syntax.BinaryCmd, f frame) outcomes {
	right := func(f frame) outcomes { return in.statement(c.Y, f) }
	switch c.Op {
	case syntax.AndStmt:
		return in.branch(in.condition([]*syntax.Stmt{c.X}, f), success, right)
	case syntax.OrStmt:
		return in.fallback(c, f)
	default:
	}
	in.forks++
	defer func() { in.forks-- }()
	// Pipelines nest to the left, so only the last stage counts as a level of nesting.
	firstStep := len(in.Steps)
	left, output := in.captured(f, func(f frame) outcomes { return in.statement(c.X, f) })
	if in.isZsh && len(c.X.Redirs) > 0 && output.IsNothing() { // what is redirected goes down the pipe as well
		output = value.Opaque()
	}
	f.Disk = left.join().Disk
	ends := in.fed(output, func() outcomes {
		isPlain := func() bool { return onlyRuns(c.X, linePickers, f) && onlyRuns(c.Y, summarisers, f) }
		return in.summarised(firstStep, isPlain, func() outcomes {
			if in.isZsh { // the last stage runs in the shell itself
				return right(f)
			}
			return in.subshell(f, right)
		})
	})
	for i := range ends {
		ends[i].status |= failure // pipefail may be on
	}
	return ends
}

func (in *interpreter) ifClause(c *syntax.IfClause, f frame) outcomes {
	defer in.Nest()()
	var all outcomes
	for pending := only(f, failure); c != nil; c = c.Else {
		tested := in.each(pending, func(f frame) outcomes { return in.condition(c.Cond, f) })
		var taken outcomes
		pending = nil
		for _, path := range tested {
			if path.jump != onward || path.status&success != 0 {
				taken = append(taken, outcome{path.frame, success, path.jump})
			}
			if path.jump == onward && path.status&failure != 0 {
				pending = append(pending, outcome{frame: path.frame, status: success})
			}
		}
		if taken == nil {
			in.list(c.Then, tested[0].frame)
		} else {
			all = append(all, in.each(taken, func(f frame) outcomes { return in.list(c.Then, f) })...)
		}
		if pending == nil {
			if c.Else != nil {
				in.ifClause(c.Else, tested[0].frame)
			}
			break
		}
		if c.Else == nil {
			all = append(all, pending...)
		}
	}
	return all.merged()
}

// caseClause skips the arms that a known word cannot match, so a script's other subcommands do not count.
func (in *interpreter) caseClause(c *syntax.CaseClause, f frame) outcomes {
	defer in.Nest()()
	subject := in.literal(c.Word, &f)
	var all outcomes
	fallsThrough := false
	for _, item := range c.Items {
		matches, unsure := false, !value.Known(subject) || fallsThrough || f.options.caseMayFold
		for _, word := range item.Patterns {
			glob := in.pattern(word, &f)
			unsure = unsure || !value.Known(glob) || slices.ContainsFunc(word.Parts, isExtGlob)
			matches = matches || matchesGlob(glob, subject)
		}
		unsure = unsure && !slices.ContainsFunc(item.Patterns, func(word *syntax.Word) bool { return word.Lit() == "*" })
		if !matches && !unsure {
			continue
		}
		ends := in.list(item.Stmts, f)
		all = append(all, ends...)
		fallsThrough = item.Op != syntax.Break
		if fallsThrough {
			f = joinFrames(f, ends.join())
		} else if !unsure {
			return all.merged()
		}
	}
	return append(all, outcome{frame: f, status: success}).merged()
}
