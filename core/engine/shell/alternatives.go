package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"gatekeeper/core/engine/value"
)

// A substitution such as $(test -d a && echo x || echo y) prints one of a few known texts. Its command is followed with each.

const mostAlternatives = 4

// alternatives are the texts of the first such substitution among a command's words.
type alternatives struct {
	of    *syntax.Stmt
	texts []value.Stream
	// turn is the index of the text that is being followed.
	turn int
}

// withEachAlternative follows a simple command once for each text, and any other statement once.
func (in *interpreter) withEachAlternative(stmt *syntax.Stmt, f frame) outcomes {
	outer := in.choice
	defer func() { in.choice = outer }()
	choice := &alternatives{}
	switch stmt.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause:
		in.choice = choice
	default:
		in.choice = nil
	}
	ends := in.redirected(stmt, f)
	for choice.turn = 1; choice.turn < len(choice.texts); choice.turn++ {
		ends = append(ends, in.redirected(stmt, f)...).merged()
	}
	return ends
}

// pick returns this turn's text, if the substitution is the one that is chosen for.
func (a *alternatives) pick(substitution []*syntax.Stmt, paths outcomes) (text value.Stream, isPicked bool) {
	if a == nil || len(substitution) == 0 || len(paths) < 2 {
		return text, false
	}
	if a.of == nil && a.turn == 0 {
		if a.texts = knownOutputs(paths); a.texts != nil {
			a.of = substitution[0]
		}
	}
	if a.of != substitution[0] {
		return text, false
	}
	return a.texts[a.turn], true
}

// knownOutputs lists the different texts that the paths print. It is nil unless they are few, and all known.
func knownOutputs(paths outcomes) []value.Stream {
	var outputs, texts []value.Stream
	for _, path := range paths {
		outputs = append(outputs, path.output.stream())
		switch last := path.output; {
		case last == nil || last.earlier == nil:
		case last.earlier.earlier == nil: // the first command may have failed, and printed nothing
			outputs = append(outputs, last.text)
		default:
			return nil
		}
	}
	for _, output := range outputs {
		if !output.IsExact() || output.HasFileContent() || !value.Known(output.String()) {
			return nil
		}
		if !slices.ContainsFunc(texts, func(other value.Stream) bool { return other.String() == output.String() }) {
			texts = append(texts, output)
		}
	}
	if len(texts) > mostAlternatives {
		return nil
	}
	return texts
}

// looksUpProgram reports whether a statement ends with `which NAME` or `command -v NAME`, which print nothing if they fail.
func looksUpProgram(stmt *syntax.Stmt, f frame) bool {
	if chain, isChain := stmt.Cmd.(*syntax.BinaryCmd); isChain {
		return chain.Op == syntax.OrStmt && !stmt.Negated && looksUpProgram(chain.X, f) && looksUpProgram(chain.Y, f)
	}
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || stmt.Negated || stmt.Background || f.functions != nil {
		return false
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	if len(words) < 2 || words[len(words)-1] == "" {
		return false
	}
	program := words[:len(words)-1]
	return slices.Equal(program, []string{"which"}) || slices.Equal(program, []string{"command", "-v"})
}

// fallback follows "A || B". Where A only looks for a program, B starts without A's output.
func (in *interpreter) fallback(c *syntax.BinaryCmd, f frame) outcomes {
	isLookUp := looksUpProgram(c.X, f)
	return in.branch(in.condition([]*syntax.Stmt{c.X}, f), failure, func(failed frame) outcomes {
		if isLookUp {
			failed.output = f.output
		}
		return in.statement(c.Y, failed)
	})
}
