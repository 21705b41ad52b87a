package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/message"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
	"gatekeeper/core/workspace/glob"
	"gatekeeper/core/workspace/manifest"
	"gatekeeper/core/workspace/rebuild"
)

// LoadScript returns the text of a file that is about to run. If there is none to judge,
// it records why and reports false.
func LoadScript(p *trace.Process, name string) (string, bool) {
	entry, content := p.Stat(name), p.Content(name).String()
	if name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" {
		name, entry, content = "/dev/fd/0", disk.Entry{Type: disk.File}, p.Stdin.String()
	}
	if !entry.Written && content == value.Unknown && disk.StampOf(entry.Source).Size > disk.MaxFile {
		p.Pass(trace.Size)
		content = disk.Head(entry.Source, trace.MaxSkimmed)
	}
	switch {
	case value.IsDownloaded(content):
		p.Cause(consequence.Consequence{
			Kind: consequence.RemoteCode, OnceOnly: true,
			Sentence: message.Compose("packages.runs-downloaded", scriptName(name)),
			Safer:    message.New("safer.show-download"),
		})
		return "", false
	case entry.Type == disk.Missing && WillFailOn(p, name):
		p.Does(consequence.Read)
		return "", false
	case value.Derived(content) == content || content == value.Unknown:
		p.UnreadableAs(message.Compose("code.runs-content-unknown", scriptName(name)))
		return "", false
	}
	p.Origin.Rewritten = p.Origin.Rewritten || entry.Written || p.Space.Ledger.Authorship(entry.Source).Touched
	p.Loaded(content)
	return content, true
}

func scriptName(name string) message.Message {
	if strings.HasPrefix(name, "/dev/fd/") {
		return message.New("code.piped")
	}
	return message.Text(name)
}

// WillFailOn reports whether a file is missing and nothing allowed so far could have made it.
func WillFailOn(p *trace.Process, name string) bool {
	path := p.Path(name)
	_, expected := p.Space.Ledger.Expected(p.Space.Session, path)
	return p.Host == "" && path.Known() && p.Stat(name).Type == disk.Missing && !expected && !p.RanCode()
}

func (r runner) willFailOn(name string) bool { return WillFailOn(r.Process, name) }

var (
	// installedDirs hold programs that are what their names say.
	installedDirs = glob.NewSet(`/bin /sbin /usr/bin /usr/sbin /usr/local/{bin,sbin,*/bin} /usr/lib/** /opt/**/bin /snap/bin /nix/store/*/bin
		/home/linuxbrew/**/bin /[a-z]/Windows/System32/** /[a-z]/Program?Files*/** **/scoop/shims
		**/{go,.cargo,.local,.bun,.deno,.volta}/bin **/{.nvm,.pyenv,.rbenv,.asdf,.sdkman,miniconda3,anaconda3,mise}/**`)
	// toolDirs hold the programs of a project's installed dependencies.
	toolDirs = glob.NewSet(`**/node_modules/.bin **/{.venv,venv,env,.tox/*,*-venv,*_venv}/bin **/vendor/bin`)
	// launchers are a project's own copies of a tool that the table knows.
	launchers = glob.NewSet(`gradlew mvnw manage.py artisan rails rake`)
)

// runPath follows a program named by its path.
func (r runner) runPath(argv []string) value.Stream {
	name, base := argv[0], filepath.Base(argv[0])
	path, entry := r.Path(name), r.Stat(name)
	authorship := r.Space.Ledger.Authorship(entry.Source)
	untouched := !authorship.Touched && !entry.Written
	dir := r.Disk.Resolve(r.Dir, name, false).Parent()
	switch {
	case slices.Contains(r.Space.Gate.Programs, entry.Source):
		return r.runKnownAs(entry.Source.Name(), argv)
	case base == "gatekeeper" || base == "gatekeeper-hook", r.Host != "" && installedDirs.Match(abs.FolderOf(name)):
		return r.runKnownAs(base, argv)
	case untouched && !entry.Copy && value.Known(base) && dir.Matches(installedDirs) && r.Space.ZoneOf(dir) != workspace.Temporary:
		return r.runKnownAs(base, argv)
	case untouched && !entry.Source.IsZero() && entry.Source.Parent().Matches(installedDirs) && !dir.Matches(toolDirs): // a link or a copy under another name
		return r.runKnownAs(entry.Source.Name(), argv)
	case untouched && !entry.Copy && (dir.Matches(toolDirs) || launchers.Match(base)) && r.table.canonical(base) != "":
		return r.runKnownAs(base, argv)
	}
	r.enter(name, argv[1:])
	promise, _ := r.Space.Ledger.Expected(r.Space.Session, path)
	inProject := r.Space.ZoneOf(path) == workspace.InProject
	compiled := !entry.Written && rebuild.IsExecutableImage(disk.Head(entry.Source, 4))
	switch {
	case r.Content(name).HasDownload():
	case entry.Built, authorship.Built, entry.Type == disk.Missing && promise.Built, untouched && dir.Matches(toolDirs),
		inProject && compiled, inProject && entry.Type == disk.Missing && r.RanCode() && slices.Contains([]string{"", ".exe", ".out", ".test"}, filepath.Ext(base)):
		return r.runProjectTool(base, argv[1:])
	case compiled:
		r.judgeTool(base, argv[1:])
		return r.unknownProgram(argv)
	}
	source, found := LoadScript(r.Process, name)
	if !found {
		return value.Opaque(r.Stdin)
	}
	if interpreter := shebang(source); interpreter != nil {
		return r.spawn(slices.Concat(interpreter, argv))
	}
	return r.runShellScript(source, argv)
}

// shebang returns the interpreter that a script's first line names.
func shebang(source string) []string {
	line, _, _ := strings.Cut(source, "\n")
	if command, ok := strings.CutPrefix(line, "#!"); ok && strings.TrimSpace(command) != "" {
		return slices.DeleteFunc(strings.Fields(command), func(word string) bool { return word == "-S" })
	}
	return nil
}

// runShellScript follows a script. args start at $0.
func (r runner) runShellScript(source string, args []string) value.Stream {
	child := r.Child()
	defer r.Reap(child)
	child.IsZsh = r.IsZsh
	return r.shell(child, source, args)
}

// installedInProject reports whether a name is a program of one of the project's dependencies.
func (r runner) installedInProject(name string) bool {
	return r.Host == "" && r.findUp("node_modules/.bin/"+name, ".venv/bin/"+name, "venv/bin/"+name, "vendor/bin/"+name) != ""
}

// providedByProject reports whether the project has installed, declares or builds a program of this name.
func (r runner) providedByProject(name string) bool {
	if r.installedInProject(name) || (r.findUp("go.mod") != "" && r.findUp("cmd/"+name+"/main.go") != "") {
		return true
	}
	if r.Host != "" || !r.Dir.Known() {
		return false
	}
	// Bundler and Poetry keep their programs elsewhere, and npm may be about to install them.
	declares := func(ecosystem manifest.Ecosystem) bool {
		return slices.Contains(ecosystem.Declared(r.Space, r.Dir), name)
	}
	return slices.ContainsFunc([]manifest.Ecosystem{manifest.NPM, manifest.PyPI, manifest.Gems}, declares)
}

// findUp returns the nearest file with one of the names, from the process's folder upwards.
func (r runner) findUp(names ...string) string {
	if r.Host != "" || !r.Dir.Known() {
		return ""
	}
	for dir := range r.Dir.Upwards() {
		for _, name := range names {
			path := dir.Join(name).String()
			if entry := r.Stat(path); entry.Type == disk.File && (!entry.Unsure || !entry.Source.IsZero() || entry.Content.HasDownload()) {
				return path
			}
		}
	}
	return ""
}

func (r runner) isFolder(name string) bool {
	entry := r.Stat(name)
	return r.Host == "" && r.Path(name).Known() && entry.Type == disk.Dir && !entry.Unsure
}

func readShell(c *invocation) value.Stream {
	operands := c.operands
	if len(operands) > 0 && strings.HasPrefix(operands[0], "+") { // +e and +o name switch options off
		operands = operands[min(len(operands), 1+strings.Count(operands[0], "o")):]
		return c.spawn(append([]string{c.program}, operands...))
	}
	c.IsZsh = c.program == "zsh"
	prelude := ""
	if c.has("-e") {
		prelude = "set -e; "
	}
	for _, option := range c.values("-O") {
		prelude += "shopt -s " + option + "; "
	}
	switch {
	case c.has("-n"):
		return value.Opaque()
	case c.has("-c"):
		if len(operands) == 0 {
			return value.Opaque()
		}
		return c.runShellScript(prelude+operands[0], orElse(operands[1:], c.program))
	case len(operands) == 0 || c.has("-s") || operands[0] == "-":
		script := c.Stdin.String()
		c.Stdin = value.Opaque(c.Stdin)
		return c.runShellScript(prelude+script, append([]string{c.program}, operands...))
	case c.isFolder(operands[0]): // the shell refuses it
		c.Does(consequence.Read)
		return value.Opaque()
	}
	source, found := LoadScript(c.Process, operands[0])
	if !found {
		return value.Opaque()
	}
	return c.runShellScript(prelude+source, operands)
}
