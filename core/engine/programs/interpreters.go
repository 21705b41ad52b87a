package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/code"
	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/message"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// passedOn returns the arguments that follow a flag and its value, which belong to the program being run.
func (c *invocation) passedOn(flagValue string) []string {
	at := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasSuffix(arg, flagValue) })
	return c.args[at+1:]
}

func readPython(c *invocation) value.Stream {
	// Whichever of -c and -m comes first ends Python's own flags.
	at := slices.IndexFunc(c.flags, func(f flag) bool { return f.name == "-c" || f.name == "-m" })
	switch {
	case at >= 0 && c.flags[at].name == "-c":
		return c.runInline(code.Python, c.flags[at].value, c.passedOn(c.flags[at].value))
	case at >= 0:
		return c.runModule(c.flags[at].value, c.passedOn(c.flags[at].value))
	case c.has("-V", "-h"):
		return value.Opaque()
	case launchers.Match(filepath.Base(c.operand(0))) && c.Host != "": // its text cannot be read from here
		return c.runKnownAs(filepath.Base(c.operand(0)), c.operands)
	case launchers.Match(filepath.Base(c.operand(0))) || filepath.Base(c.operand(0)) == "setup.py":
		c.runKnownAs(filepath.Base(c.operand(0)), c.operands)
	}
	return c.runFile(code.Python, cmp.Or(c.operand(0), "-"), c.operandsFrom(1))
}

func (c *invocation) runModule(module string, args []string) value.Stream {
	path := strings.ReplaceAll(module, ".", "/")
	for _, file := range []string{path + ".py", path + "/__main__.py", "src/" + path + ".py", "src/" + path + "/__main__.py"} {
		if entry := c.Stat(file); entry.Type == disk.File && !entry.Unsure {
			return c.runFile(code.Python, file, args)
		}
	}
	// "python -m time" is not the program of that name.
	if top, _, _ := strings.Cut(module, "."); !c.table.knows(module) && c.table.knows(top) {
		module = top
	}
	return c.spawn(append([]string{module}, args...))
}

func readNode(c *invocation) value.Stream {
	for _, module := range c.values("-r", "--require", "--import", "--loader") {
		if strings.HasPrefix(module, ".") || strings.HasPrefix(module, "/") {
			c.runFile(code.JavaScript, module, nil)
		}
	}
	switch script := c.operand(0); {
	case c.has("-e", "--eval"):
		return c.runInline(code.JavaScript, c.value("-e", "--eval"), c.operands)
	case c.has("-p", "--print") || last(c.words) == "eval":
		return c.runInline(code.JavaScript, script, c.operandsFrom(1))
	case c.has("--run"):
		return c.runPackageScript(c.value("--run"), c.operands)
	case c.has("--test"):
		c.projectCode()
	case c.has("-v", "-h", "-c", "--check"):
	case strings.Contains(script, "://") || strings.HasPrefix(script, "npm:") || strings.HasPrefix(script, "jsr:"):
		c.Causes(consequence.RemoteCode, "code.runs-code", script)
	default:
		return c.runFile(code.JavaScript, c.resolveModule(cmp.Or(script, "-")), c.operandsFrom(1))
	}
	return value.Opaque()
}

// resolveModule completes a JavaScript module's name as Node does.
func (r runner) resolveModule(name string) string {
	for _, suffix := range []string{"", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"} {
		if r.Stat(name+suffix).Type == disk.File {
			return name + suffix
		}
	}
	return name
}

func readLua(c *invocation) value.Stream {
	for _, source := range c.values("-e") {
		c.runInline(code.Lua, source, nil)
	}
	if len(c.operands) == 0 && c.has("-e", "-v") {
		return value.Opaque()
	}
	return c.runFile(code.Lua, cmp.Or(c.operand(0), "-"), c.operandsFrom(1))
}

// readScripting follows Perl, Ruby and PHP.
func readScripting(c *invocation) value.Stream {
	inline := strings.Join(c.values("-e", "-E"), "\n")
	if c.program == "php" {
		inline = c.value("-r")
	}
	files := c.operands
	switch {
	case inline != "" || c.has("-e"):
		if c.program != "php" {
			inline += strings.Join(prefixed(";require", c.values("-M", "-r")), " ")
		}
		c.runInline(code.Scripting, inline, nil)
	case c.has("-v", "-c", "-l", "-m") && (len(files) == 0 || c.program != "perl"):
		return value.Opaque()
	case c.has("-S") && c.program == "php":
		c.projectCode()
		return value.Opaque()
	case launchers.Match(filepath.Base(c.operand(0))):
		return c.runKnownAs(filepath.Base(c.operand(0)), files)
	case c.program == "php" && (c.beforeDashes == 0 || c.has("-f")): // what follows are the script's arguments
		c.runFile(code.Scripting, cmp.Or(c.value("-f"), "-"), nil)
	default:
		c.runFile(code.Scripting, cmp.Or(c.operand(0), "-"), c.operandsFrom(1))
		files = c.operandsFrom(1)
	}
	inPlace := slices.ContainsFunc(c.args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && strings.HasPrefix(strings.TrimLeft(arg[1:], "0123456789apnlw"), "i")
	})
	for _, name := range files {
		c.apply(Read, name)
	}
	if inPlace {
		return c.filterFiles(files, true, !c.has("-p") && !strings.Contains(inline, "print") && !strings.Contains(inline, "puts"))
	}
	return value.Opaque(c.input())
}

func (r runner) runInline(language *code.Language, source string, args []string) value.Stream {
	r.judgeCode(program{language: language, name: message.New("code.inline", language.Name), source: source,
		dir: r.Dir, args: args}, nil)
	return value.Opaque(r.Stdin)
}

func (r runner) runFile(language *code.Language, name string, args []string) value.Stream {
	if name == "-" {
		return r.runInline(language, r.Stdin.String(), args)
	}
	r.judgeUnreadScript(name, args)
	path, entry := r.Path(name), r.Stat(name)
	builtHere := entry.Type == disk.Missing && r.RanCode() && !r.Content(name).HasDownload()
	if r.Space.ZoneOf(path) == workspace.InProject && (entry.Type == disk.Dir || builtHere) {
		r.projectCode()
	} else if source, found := LoadScript(r.Process, name); found {
		r.judgeCode(program{language, message.Text(name), source, path, path.Parent(), args}, map[abs.Path]bool{path: true})
	}
	return value.Opaque(r.Stdin)
}

// program is code that is about to run.
type program struct {
	language *code.Language
	name     message.Message
	source   string
	// path is empty for inline code. dir is where its imports are found.
	path, dir abs.Path
	args      []string
}

func (r runner) judgeCode(p program, seen map[abs.Path]bool) {
	r.projectCode()
	switch {
	case len(p.source) > trace.MaxScript:
		r.Pass(trace.Size)
		return
	case value.IsDownloaded(p.source) && (strings.TrimSpace(value.KnownPrefix(p.source)) == "" || !p.path.IsZero()):
		r.Cause(consequence.Consequence{Kind: consequence.RemoteCode, OnceOnly: true,
			Sentence: message.New("code.runs-downloaded-text", p.language.Name)})
		return
	case value.IsSecret(p.source):
		r.CausesAs(consequence.Secret, message.Compose("code.hands-secret-environment", p.name))
	}
	reading := p.language.Read(p.source, r.handedOver)
	if p.path.IsZero() || r.Origin.Rewritten {
		r.Emit(effect.Guessed{})
	}
	if reading.Opaque {
		r.UnreadableAs(message.Compose("code.runs-unknown", p.name))
	}
	if !p.path.IsZero() && len(reading.Signs) > 0 {
		reading.Signs = r.newSigns(p, reading.Signs)
	}
	r.judgeImports(p, reading)
	if p.language.Downloads(reading) && (reading.Has(code.Evaluates) || reading.Has(code.RunsShell)) {
		r.Cause(consequence.Consequence{Kind: consequence.RemoteCode, OnceOnly: true,
			Sentence: message.Compose("code.runs-both-downloads-runs", p.name)})
	}
	acts := func(s code.Sign) bool { return s.Act != code.Imports && s.Act != code.Reads && s.Act != code.RunsSQL }
	if slices.ContainsFunc(reading.Signs, acts) || p.language.Downloads(reading) {
		r.refuseIfAimedAtGate(p.name, p.source)
	}
	child := r.Child()
	defer r.Reap(child)
	r.in(child).followSigns(p.name, reading, slices.Concat(p.args, r.valuesNamedIn(p.source)))
	for _, sign := range reading.Signs {
		if sign.Act == code.Imports {
			seen = r.followImport(p, sign.Args[0], seen)
		}
		if sign.Act == code.RunsFile { // last, since the code may have written the file by then
			r.in(child).followLoadedFile(p, sign)
		}
	}
}

func (r runner) followLoadedFile(loader program, sign code.Sign) {
	name := sign.Args[0]
	if !value.Known(name) || r.Stat(name).Type != disk.File {
		r.UnreadableAs(message.Compose("code.runs-runs-code-cannot", loader.name, message.Text(sign.Call)))
		return
	}
	defer r.Nest()()
	r.runFile(loader.language, name, loader.args)
}

// handedOver is the environment as far as the command itself has set it.
func (r runner) handedOver(name string) string {
	if values, _ := r.Vars.Array(name); len(values) == 1 && r.Vars.IsExported(name) {
		return values[0]
	}
	return value.Unknown
}

// valuesNamedIn lists what the command hands over in the variables that some code mentions, however it reads them.
func (r runner) valuesNamedIn(source string) []string {
	var values []string
	for name := range r.Vars.All {
		if r.Vars.IsExported(name) && strings.Contains(source, name) {
			values = append(values, r.handedOver(name))
		}
	}
	return values
}

// newSigns drops the signs that were in a project's file before the session began.
// Those belong to the repository's own program.
func (r runner) newSigns(p program, signs []code.Sign) []code.Sign {
	entry := r.Stat(p.path.String())
	if r.Space.ZoneOf(entry.Source) != workspace.InProject {
		return signs
	}
	repo := r.Space.Repo(entry.Source)
	if !entry.Written && !r.Space.Ledger.Authorship(entry.Source).Touched && repo != nil {
		// Committed and unchanged, or part of a build or of an installed dependency.
		if files, err := r.Space.Survey(entry.Source); err == nil && (len(files) == 0 || files[0].State == workspace.Rebuildable) {
			return nil
		}
	}
	if repo == nil {
		return signs
	}
	before, _ := repo.FileAt(r.Space.StartCommit, entry.Source)
	old := p.language.Read(before, r.handedOver).Signs
	return slices.DeleteFunc(signs, func(sign code.Sign) bool {
		at := slices.IndexFunc(old, sign.Equal)
		if at >= 0 {
			old = slices.Delete(old, at, at+1)
		}
		return at >= 0
	})
}

// followImport reads a neighbouring module too, if an agent wrote it.
func (r runner) followImport(importer program, module string, seen map[abs.Path]bool) map[abs.Path]bool {
	name := importer.dir.String() + "/" + importer.language.PackageOf(module) + ".py"
	if importer.language == code.JavaScript {
		if name = r.resolveModule(importer.dir.String() + "/" + module); !strings.HasPrefix(module, ".") {
			return seen
		}
	}
	path, entry := r.Path(name), r.Stat(name)
	if seen[path] || entry.Type != disk.File || entry.Unsure || (!entry.Written && !r.Space.Authorship(entry.Source).Owned) {
		return seen
	}
	if seen == nil {
		seen = map[abs.Path]bool{}
	}
	seen[path] = true
	defer r.Nest()()
	if source := r.Content(name).String(); value.Bounded(source) || value.IsDownloaded(source) {
		r.judgeCode(program{importer.language, message.Text(r.Space.Show(path)), source, path, path.Parent(), nil}, seen)
	}
	return seen
}
