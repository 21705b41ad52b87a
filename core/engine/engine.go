// Package engine is the way in to classification: a call and its setting go in,
// and its effects and consequences come out.
package engine

import (
	"cmp"
	"strings"

	"gatekeeper/core/call"
	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/assess"
	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/programs"
	"gatekeeper/core/engine/shell"
	"gatekeeper/core/engine/tools"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// Analysis is everything worked out about one call.
type Analysis struct {
	assess.Result
	Steps []effect.Step
	// Commands holds every command that the call runs, expanded, at any depth.
	Commands []string
	// Patches holds what the call gives to apply_patch.
	Patches []trace.Patch
	// EndsIn is the folder in which a shell command leaves its shell.
	EndsIn abs.Path
	// Space holds the facts that were gathered.
	Space *workspace.Space
}

// Knowledge is what a call is read with.
type Knowledge struct {
	Programs *programs.Table
	Tools    tools.Table
	// Pages says where the session's browsers are. It may be nil.
	Pages *tools.Pages
}

func analyse(known Knowledge, space *workspace.Space, dir string, c call.Call) Analysis {
	t := &trace.Trace{Space: space, OtherShell: known.otherShell}
	if act, isShell := c.Act.(call.Shell); isShell {
		t.Source = act.Command
	}
	t.Follow(disk.Real(dir), originOf(c), func(p *trace.Process) {
		// From an unknown place every file would seem to be missing, and so safe to delete.
		if _, internal := c.Act.(call.Internal); !internal && !p.Dir.IsRooted() {
			p.Causes(consequence.Unknown, "program.odd-folder", dir)
			return
		}
		if _, plain := value.Plain(dir + c.Command()); !plain {
			p.Unreadable("program.holds-noncharacters")
		}
		follow(p, known, c)
	})
	if t.IsSkimming() {
		t.Follow(abs.Root, originOf(c), scanTexts)
	}
	result := assess.Steps(space, t.Steps)
	for i, c := range result.Consequences {
		// The name that stands for the rest of a long list hides what is on it.
		result.Consequences[i].HumanOnly = c.HumanOnly || (t.CutShort && c.OnceOnly)
	}
	return Analysis{Result: result, Steps: t.Steps, Commands: t.Commands, Patches: t.Patches, EndsIn: t.EndsIn, Space: space}
}

func originOf(c call.Call) consequence.Origin {
	if _, isShell := c.Act.(call.Shell); isShell {
		return consequence.Origin{Program: "shell"}
	}
	return consequence.Origin{Program: c.Tool}
}

// scanTexts looks for what is never allowed in whatever skimming may not have reached.
func scanTexts(p *trace.Process) {
	for _, source := range append([]string{p.Source}, p.Scripts...) {
		programs.ScanUnreadable(p, source)
	}
}

func follow(p *trace.Process, known Knowledge, c call.Call) {
	reader := shell.Reader{Programs: known.Programs}
	switch act := c.Act.(type) {
	case call.Shell:
		p.Dir = p.Path(cmp.Or(p.ExpandHome(act.Dir), "."))
		if act.DirIsLost {
			p.Dir = abs.Unknown
		}
		command, _ := value.Plain(act.Command) // the call asks already if that changes it
		if act.Language == call.PowerShell {
			known.powerShell().Command(p, command)
		} else {
			p.IsZsh = act.Language == call.Zsh
			reader.Command(p, command)
		}
	case call.Patch:
		reader.Programs.Run(p, []string{"apply_patch", act.Text}, reader.Script)
	case call.Skill:
		followSkill(p, reader, act)
	case call.Several:
		for _, c.Act = range act {
			follow(p, known, c)
		}
	case call.Program:
		reader.Programs.Run(p, act.Argv, reader.Script)
	case call.Read:
		p.Read(p.ExpandHome(act.Path))
	case call.Write:
		writeOrEdit(p, p.ExpandHome(act.Path), act)
	case call.Edit:
		for _, path := range editedFiles(p, p.ExpandHome(act.Path), act) {
			edit(p, path, act.Replacements)
		}
	case call.Fetch:
		programs.Request(p, "GET", act.URL, act.Query)
	case call.Internal:
		p.Does(consequence.Read)
	case call.CloudAgent:
		p.Causes(consequence.Privilege, "program.starts-cloud-agent")
	default:
		followForeign(p, known, c)
	}
}

func edit(p *trace.Process, path string, replacements []call.Replacement) {
	if len(replacements) == 0 {
		p.Edit(path)
		return
	}
	before, isAbsent := p.Content(path), programs.WillFailOn(p, path)
	p.Store(path, effect.Write{Mode: effect.Modify, Content: value.Lazy(func() string {
		content := before.String()
		for i, r := range replacements {
			switch count := strings.Count(content, r.Old); {
			case r.Old == "", isAbsent && i == 0: // with no file, an edit fails or leaves only its own text
				content = r.New
			case count == 0 || count*len(r.New) > trace.MaxScript:
				return value.Unknown // the agent may match loosely
			case r.All:
				content = strings.ReplaceAll(content, r.Old, r.New)
			default:
				content = strings.Replace(content, r.Old, r.New, 1)
			}
		}
		return content
	}, before)})
}

// followForeign judges a tool that is not the agent's own. What it does is followed as the agent's own tools are.
func followForeign(p *trace.Process, known Knowledge, c call.Call) {
	act := func(p *trace.Process, act call.Act) { follow(p, known, call.Call{Tool: c.Tool, Act: act}) }
	tools.Reader{Table: known.Tools, Pages: known.Pages, Act: act}.Follow(p, c)
}
