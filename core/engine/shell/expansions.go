package shell

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatekeeper/core/engine/programs"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/secret"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// expansion evaluates a variable or a substitution.
func (in *interpreter) expansion(part syntax.WordPart, at place, f *frame) []piece {
	text := value.Unknown
	switch part := part.(type) {
	case *syntax.ParamExp:
		return in.parameter(part, at, f)
	case *syntax.CmdSubst:
		output := in.substitute(part.Stmts, f)
		text = strings.TrimRight(output.Candidates(), "\n")
		// Extra candidates are harmless in a list of words, but wrong as one value.
		if at != splitting && !output.IsExact() && strings.Contains(text, "\n") {
			text = output.String()
		}
	case *syntax.ProcSubst:
		text = in.processSubstitution(part, f)
	case *syntax.ArithmExp:
		in.sideEffects(part.X, f)
		text = value.Token
	default:
		in.process(*f).Unreadable("shell.unread-expansion")
	}
	if in.isZsh {
		return inert(at.pieces([]string{text}), true)
	}
	return at.pieces([]string{text})
}

func (in *interpreter) substitute(stmts []*syntax.Stmt, f *frame) value.Stream {
	in.substitutions++
	var paths outcomes
	ends, output := in.captured(*f, func(f frame) outcomes {
		paths = in.subshell(f, func(f frame) outcomes { return in.list(stmts, f) })
		return slices.Clone(paths)
	})
	f.Disk = ends.join().Disk
	if text, isPicked := in.choice.pick(stmts, paths); isPicked {
		return text
	}
	return output
}

// processSubstitution returns the name of a file that stands for the pipe.
func (in *interpreter) processSubstitution(part *syntax.ProcSubst, f *frame) string {
	if part.Op == syntax.CmdOut {
		in.fed(value.Opaque(in.stdin), func() outcomes {
			return in.subshell(*f, func(f frame) outcomes { return in.list(part.Stmts, f) })
		})
		return "/dev/null"
	}
	output := in.substitute(part.Stmts, f)
	path := "/dev/fd/" + in.FreshName()
	f.Disk = f.Disk.Put(abs.New(path), disk.Entry{Type: disk.File, Written: true, Content: output})
	return path
}

// sideEffects follows the substitutions and assignments inside a test or an arithmetic expression.
func (in *interpreter) sideEffects(node syntax.Node, f *frame) {
	if node == nil {
		return
	}
	assigned := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok && word.Lit() != "" {
			in.set(f, word.Lit(), in.withFirst(*f, word.Lit(), value.Token)...)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			// Arithmetic evaluates a variable's text, and runs what a subscript in it substitutes.
			if inner := in.literal(node, f) + f.Vars.Get(node.Lit()); strings.Contains(inner, "[$(") || strings.Contains(inner, "[`") {
				in.process(*f).Unreadable("shell.command-in-subscript")
			}
			return false
		case *syntax.BinaryArithm:
			if op := node.Op; strings.HasSuffix(op.String(), "=") && op != syntax.Eql && op != syntax.Neq && op != syntax.Leq && op != syntax.Geq {
				assigned(node.X)
			}
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				assigned(node.X)
			}
		}
		return true
	})
}

// inherited returns what can be said of a variable that the command did not set.
func (in *interpreter) inherited(name string, f frame) string {
	switch name {
	case "?", "$", "#", "-", "RANDOM", "SECONDS", "LINENO", "BASHPID", "UID", "EUID", "EPOCHSECONDS", "PIPESTATUS", "HOSTNAME":
		return value.Token
	case "!":
		return programs.LastJob
	case "PWD":
		return f.Dir.String()
	case "PATH":
		return programs.InheritedPath
	case "SHELL":
		return "/bin/" + in.variant().String()
	case "IFS":
		return " \t\n"
	case "HOME":
		if f.Host != "" {
			return "~"
		}
		return in.Space.Home.String()
	case "USER", "LOGNAME":
		return in.Space.User
	case "TMPDIR":
		if dir := os.Getenv(name); dir != "" {
			return dir
		}
	}
	if folder := in.Space.WindowsFolder(name); runtime.GOOS == "windows" && f.Host == "" && !folder.IsZero() {
		return folder.String()
	}
	if secret.IsSecretName(name) {
		return value.Secret
	}
	if f.Host == "" && pathOrCommit.MatchString(in.Space.Inherited(name)) {
		return value.Token + value.Unknown // no flag or verb; but the shell may have changed it, so no known place either
	}
	return value.Unknown
}

var pathOrCommit = regexp.MustCompile(`^(?:/\S*|[0-9a-f]{7,64})$`)
