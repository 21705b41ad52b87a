package programs

import (
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/code"
	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/message"
	"gatekeeper/core/secret"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/disk"
)

// mostCandidates is how many of a program's strings are tried as paths.
const mostCandidates = 200

// followSigns turns what a look through code found into effects. subject names the code,
// and args are what the command gives it.
func (r runner) followSigns(subject message.Message, reading code.Reading, args []string) {
	// Any library may open a path that it is handed.
	r.readSecretsAmong(reading.Arguments)
	for _, sign := range reading.Signs {
		switch sign.Act {
		case code.RunsShell, code.RunsProgram:
			r.followCommand(subject, sign)
		case code.Fetches, code.Networks:
			if sign.Act == code.Networks || !reading.StaysOnThisMachine() {
				r.UnreadableAs(message.Compose("code.runs-uses-network", subject, message.Text(sign.Call)))
			}
		case code.RunsSQL, code.DropsData:
			r.followQuery(subject, sign, reading)
		case code.Evaluates:
			r.UnreadableAs(message.Compose("code.runs-runs-code-cannot", subject, message.Text(sign.Call)))
		case code.ReadsSecretVariable:
			r.CausesAs(consequence.Secret, message.Compose("code.reads-environment-secrets", subject))
		case code.Imports, code.RunsFile, code.ConfiguresItself:
		case code.ChangesDir:
			r.Dir = r.Path(r.ExpandHome(sign.Args[0]))
		case code.OpensDatabase:
			for _, literal := range reading.Literals {
				if batch := code.ReadSQL(literal); batch.Impact == code.Destroys && strings.Contains(literal, " ") {
					r.changeDatabaseFile(r.ExpandHome(sign.Args[0]), batch)
				}
			}
		default:
			r.followFileSign(subject, sign, reading, args)
		}
	}
}

// followQuery covers code that destroys data in a database, whichever library or module of the project's it uses.
func (r runner) followQuery(subject message.Message, sign code.Sign, reading code.Reading) {
	if reading.IsInMemory() || reading.Has(code.OpensDatabase) {
		return
	}
	destroys := func(literal string) bool {
		return strings.Contains(literal, " ") && code.ReadSQL(literal).Impact == code.Destroys
	}
	what := sign.Call
	if sign.Act == code.RunsSQL {
		at := slices.IndexFunc(reading.Literals[:min(len(reading.Literals), mostCandidates)], destroys)
		if at < 0 {
			return
		}
		what = secret.Excerpt(reading.Literals[at], 80)
	}
	r.Cause(consequence.Consequence{
		Kind: consequence.DataLoss, OnceOnly: true, Sentence: message.Compose("code.destroys-data", subject, message.Text(what)),
	})
}

func (r runner) followCommand(subject message.Message, sign code.Sign) {
	child := r.Child()
	defer r.Reap(child)
	if child.Stdin = value.Opaque(); sign.Dir != "" {
		child.Dir = r.Path(r.ExpandHome(sign.Dir))
	}
	switch {
	case value.KnownPrefix(sign.Args[0]) == "":
		r.UnreadableAs(message.Compose("code.runs-starts-command-cannot", subject, message.Text(sign.Call)))
	case sign.Act == code.RunsShell:
		r.in(child).spawnShell(sign.Args[0])
	default:
		r.in(child).spawn(sign.Args)
	}
}

func (r runner) followFileSign(subject message.Message, sign code.Sign, reading code.Reading, args []string) {
	name := r.ExpandHome(sign.Args[0])
	if !value.Bounded(name) && !isCodesTemp(value.KnownPrefix(name)) && sign.Act != code.Moves && sign.Act != code.Copies {
		r.followUnnamed(subject, sign, reading, args)
		return
	}
	if isCodesTemp(name) {
		name = code.TempPath
	}
	switch sign.Act {
	case code.Deletes:
		r.Delete(name, true)
	case code.Moves, code.Copies:
		target := r.ExpandHome(sign.Args[1])
		if isCodesTemp(target) {
			target = code.TempPath
		}
		if sign.Act == code.Moves {
			r.Move(name, r.Destination(name, target))
		} else if r.Stat(name).Type == disk.Dir { // libraries merge a tree into the target itself
			r.Copy(name, target, true, false)
		} else {
			r.Copy(name, r.Destination(name, target), true, false)
		}
	case code.Writes:
		// Reading a file and writing it back is how scripts make a targeted edit.
		if slices.ContainsFunc(reading.Signs, code.Sign{Act: code.Reads, Args: sign.Args}.Equal) {
			r.Edit(name)
		} else {
			r.Write(name, value.Opaque())
		}
	case code.Appends:
		r.Edit(name)
	case code.ChangesMode:
		r.Store(name, effect.Write{Mode: effect.Attributes})
	default:
		r.Read(name)
	}
}

// followUnnamed handles a file that the code names by computation. Any path among its
// literals and arguments may be the one.
func (r runner) followUnnamed(subject message.Message, sign code.Sign, reading code.Reading, args []string) {
	if sign.Act == code.Deletes {
		r.UnreadableAs(message.Compose("code.runs-deletes-files-cannot", subject, message.Text(sign.Call)))
		return
	}
	if reading.Literals == nil && sign.Act != code.Reads && len(args) == 0 {
		r.Write(sign.Args[0], value.Opaque())
	}
	if prefix := value.KnownPrefix(r.ExpandHome(sign.Args[0])); sign.Act != code.Reads && r.leavesProject(prefix) {
		r.Write(prefix+value.Unknown, value.Opaque())
	}
	candidates := slices.Concat(args, reading.Literals[:min(len(reading.Literals), mostCandidates)])
	for _, name := range candidates {
		name = r.ExpandHome(name)
		if len(name) < 2 || strings.Contains(name, "\n") || !value.Known(name) || (r.Stat(name).Type != disk.File && !r.leavesProject(name)) {
			continue
		}
		switch {
		case sign.Act == code.Reads:
			r.Read(name)
		case slices.ContainsFunc(reading.Signs, code.Sign{Act: code.Reads, Args: []string{name}}.Equal):
		case sign.Act == code.Writes && !reading.Has(code.Reads):
			r.Write(name, value.Opaque())
		default:
			r.Edit(name)
		}
	}
}

// leavesProject reports whether text is a path into a real folder outside the project,
// and not something like the route "/api/users".
func (r runner) leavesProject(text string) bool {
	parts := splitAt(text, "/")
	switch {
	case len(parts) == 0 || r.Space.ZoneOf(r.Path(text+"x")) != workspace.Outside:
		return false
	case text[0] == '/':
		return r.Stat("/"+parts[0]).Type == disk.Dir && len(parts) > 1
	}
	return parts[0] == ".." && len(parts) > 1
}

func isCodesTemp(name string) bool {
	return name == code.TempPath || strings.HasPrefix(name, code.TempPath+"/")
}
